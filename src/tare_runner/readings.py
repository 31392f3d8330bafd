"""Reads the number that a user's pattern has found, with the unit that stands beside it."""

import re

from tare_model.units import MULTIPLIER, Kind, UnitError, find_seconds, parse_unit, scale, with_binary_prefix
from tare_runner.conversion import BinaryReading, LooseReading, find_factor_between
from tare_runner.parsers import ParseError, Reading

DIGITS = r"(?:\d+(?:\.(?P<decimals>\d+))?|\.(?P<fraction>\d+))"
WORD = r"[^\W\d_]+"
NUMBER = re.compile(rf"(?P<number>[-+\u2212]?{DIGITS}(?:[eE](?P<exponent>[-+]?\d{{1,3}}))?)")
UNIT = re.compile(rf"(?P<gap>[ \t]*)(?P<unit>%|(?:(?:{MULTIPLIER}) )?{WORD}(?:(?:/| per ){WORD})?|/{WORD})")
# A unit may follow a spread, as in 850 ± 10 ms, or stand in brackets. There, min is rather the opposite of max.
BEFORE_UNIT = re.compile(r"[ \t]*(?:(?:±|\+/?-)[ \t]*[\d.]++(?![ \t]*%)|[\[(](?!min[\])])(?=[^\s\])]+[\])]))[ \t]*")
# 1m30.5s, as bash and Go print it, 1min 30s, and 1 minute and 5 seconds.
LARGER_PART = r"\d+ ?(?:(?:day|hour|minute)s?,?(?: and)?|d|h|min|m) ?"
DURATION = re.compile(rf"(?:{LARGER_PART})+{DIGITS} ?(?:(?:hour|minute|second)s?|min|ms|m|s)(?![a-z])")
# 0:01.25 or 1:02:03, as GNU time prints it. 12:30 alone may be hours or minutes.
CLOCK = re.compile(r"\d+:\d\d(?::\d\d|(?=\.\d))(?:\.(?P<decimals>\d+))?")
# After a space and before a number, these are the next number's label, as in "avg 3 min 1".
LABEL = re.compile(r"[ \t]+(?:min|[^\W\ds])(?:[:=]| +\d)|[ \t]+\w+=")
LARGEST = 1e100


def find_last_digit(found: re.Match[str]) -> float:
    parts = found.groupdict()
    exponent = int(parts.get("exponent") or 0) - len(parts["decimals"] or parts.get("fraction") or "")
    return float(f"1e{exponent}")


def read_duration(text: str) -> tuple[Reading, int] | None:
    """Return a time that is written in several parts, and the length of its text."""
    if found := CLOCK.match(text):
        parts = [(number, 60.0**place) for place, number in enumerate(reversed(found[0].split(":")))][::-1]
    elif found := DURATION.match(text):
        parts = [(number, find_seconds(unit) or 60) for number, unit in re.findall(r"([\d.]+) ?([a-z]+)", found[0])]
    else:
        return None
    seconds = sum(scale(float(number), size) for number, size in parts)
    return Reading(seconds, "s", find_last_digit(found) * parts[-1][1]), found.end()


def find_unit(text: str, held: int) -> tuple[str, int]:
    """Return the unit with which the text begins, and its end. The pattern's group holds that many of its letters."""
    if not (found := UNIT.match(text)):
        return "", 0
    name, unit = found["unit"], parse_unit(found["unit"])
    if unit.kind == Kind.COUNT and not unit.is_rate and " " in name:
        # In "1.2k stars", only the k is a unit.
        name = name.partition(" ")[0]
    is_apart = found["gap"] and held <= found.start("unit")
    if is_apart and (not unit.is_known or name == "b" or LABEL.match(text)):
        return "", 0
    return name, found.end() if held >= found.end() else found.start("unit") + len(name)


def read_quantity(text: str, held: int) -> tuple[Reading, int] | None:
    if not (found := NUMBER.match(text)):
        return None
    end = found.end()
    # A whole number may end with a point.
    end += text[end:held] == "."
    unit, length = find_unit(text[end:], held - end)
    if between := BEFORE_UNIT.match(text, end):
        unit = find_unit(f" {text[between.end() :]}", 0)[0]
    is_loose = held <= end and re.match(r"[ \t]+\w{3,}:?[ \t]+\d", text[end:])
    number = float(found["number"].replace("\u2212", "-"))
    return (LooseReading if is_loose else Reading)(number, unit, find_last_digit(found)), end + length


def begins_inside_number(match: re.Match[str], before: str) -> bool:
    """A pattern such as .*(\\d+) leaves out the first digits, and \\D*(\\d+) the sign."""
    lost_sign = re.search(r"(?:^|[\s=:(])[-\u2212]$", before) and not re.search(r"-\??\(", match.re.pattern)
    return bool(lost_sign or re.search(r"\d\.?$|(?<![\w.])0*[1-9]\d*(?:h|m|min ?)$", before))


def goes_on(match: re.Match[str], text: str, end: int) -> bool:
    """A pattern that stops at a comma, or inside a number, would give a part of it."""
    marks = ".," if match.end() > match.end(1) else ".,:"
    return bool(re.match(rf"[{marks}]?\d" if text[end - 1].isdigit() else r"\d", text[end:]))


def to_number(match: re.Match[str], what: str) -> Reading:
    """Return what the pattern's one group has found. The group may hold the unit too, or stop before it."""
    group = match[1] or ""
    # A group such as (\S+) also takes the mark that ends an item of a list.
    start, held = match.start(1) + len(group) - len(group.lstrip()), len(group.strip().rstrip(",;)"))
    before, text = match.string[max(0, start - 20) : start], match.string[start : start + 200].partition("\n")[0]
    found = read_duration(text) or read_quantity(text, held)
    if not found or not 0 < held <= found[1] or begins_inside_number(match, before) or goes_on(match, text, found[1]):
        around = (match[0] + match.string[match.end() : match.end() + 8].partition("\n")[0])[-200:]
        raise ParseError(f"{what} found '{group:.100}' in '{around}', which is not the whole of a plain number")
    reading = found[0]
    if abs(reading) > LARGEST:
        raise ParseError(f"{what} found '{group:.100}', which is too large to be a measurement")
    if before.rstrip().endswith("Transfer/sec:"):
        return BinaryReading(reading, with_binary_prefix(reading.unit), reading.step)
    return reading


def in_one_unit(readings: list[Reading], what: str) -> list[Reading]:
    """Return them all in the unit of the first that has one."""
    unit = next((reading.unit for reading in readings if reading.unit), "")
    if all(reading.unit == unit for reading in readings):
        return readings
    try:
        factors = [find_factor_between(reading, unit) for reading in readings]
    except UnitError as error:
        raise ParseError(f"{what} found numbers in different units: {error}") from None
    return [
        Reading(scale(reading, factor), unit, scale(reading.step, factor))
        for reading, factor in zip(readings, factors, strict=True)
    ]
