"""Reads a unit as people and tools spell it, and converts between two of them."""

import functools
import re
from dataclasses import dataclass, replace
from enum import Enum, auto

SECONDS_IN = {
    r"ps(?:ecs?)?": 1e-12,
    r"ns(?:ecs?)?|nano(?:s|secs?|seconds?)": 1e-9,
    r"[u\u00b5\u03bc]s(?:ecs?)?|micro(?:s|secs?|seconds?)": 1e-6,
    r"ms(?:ecs?)?|milli(?:s|secs?|seconds?)": 1e-3,
    r"s|secs?|seconds?": 1,
    r"min(?:ute)?s?": 60,
    r"h|hrs?|hours?": 3600,
    r"d|days?": 86400,
}
POWERS = {"k": 1, "m": 2, "g": 3, "t": 4, "thousand": 1, "million": 2, "billion": 3}
# A small m is left out, since it may stand for milli, minutes or millions.
MULTIPLIER = r"[kKMGT]i?|thousand|million|billion"
SIZE = r"(?:(?P<prefix>[kmgt])(?P<binary>i)?)?(?P<name>bytes?|bits?|b)"
# Things that are counted with a prefix, as in kreq or Mops, and the abbreviations that end in "per second".
COUNTED = r"req|reqs|ops?|io|msgs?|flop"
PER_SECOND = r"[rqtfpe]ps|iops|flops|hz|w?ips"


class Kind(Enum):
    TIME = auto()
    BYTES = auto()
    BITS = auto()
    # A small b alone, as in Mb, is written for both.
    BYTES_OR_BITS = auto()
    PERCENT = auto()
    # A number of anything else.
    COUNT = auto()


SIZES = (Kind.BYTES, Kind.BITS, Kind.BYTES_OR_BITS)


class UnitError(ValueError):
    """Its text says why a number in one unit cannot be given in another."""


@dataclass(frozen=True)
class Unit:
    kind: Kind = Kind.COUNT
    # What a count is of, such as "req".
    name: str = ""
    # The length of a unit of time.
    seconds: float = 1
    # Its prefix stands for kilo to this power.
    power: int = 0
    kilo: int = 1000
    # For a rate, the seconds below its slash.
    per_seconds: float = 0

    @property
    def size(self) -> float:
        return float(self.seconds * self.kilo**self.power)

    @property
    def is_rate(self) -> bool:
        return bool(self.per_seconds)

    @property
    def is_time(self) -> bool:
        return self.kind == Kind.TIME and not self.is_rate

    @property
    def is_known(self) -> bool:
        """Whether it is more than a word, so that other units can be converted to it."""
        return self.kind != Kind.COUNT or self.is_rate or bool(self.power)

    @property
    def is_multiplier(self) -> bool:
        """Whether it is a prefix alone, as in 1.2k."""
        return self.kind == Kind.COUNT and bool(self.power) and not (self.name or self.is_rate)


def find_seconds(word: str) -> float:
    return next((size for spelling, size in SECONDS_IN.items() if re.fullmatch(spelling, word, re.IGNORECASE)), 0)


def parse_numerator(text: str) -> Unit:
    if seconds := find_seconds(text):
        return Unit(Kind.TIME, seconds=seconds)
    if text in ("%", "percent"):
        return Unit(Kind.PERCENT)
    if size := re.fullmatch(rf"{SIZE}(?P<rate>ps)?", text.replace(" ", ""), re.IGNORECASE):
        kind = Kind.BYTES_OR_BITS if size["name"] == "b" else Kind.BITS if "it" in size["name"].lower() else Kind.BYTES
        kind = Kind.BITS if size["rate"] and size["name"] == "b" else kind
        power, kilo = POWERS.get((size["prefix"] or "").lower(), 0), 1024 if size["binary"] else 1000
        return Unit(kind, power=power, kilo=kilo, per_seconds=bool(size["rate"]))
    if re.fullmatch(PER_SECOND, text, re.IGNORECASE):
        return Unit(name=text, per_seconds=1)
    if prefixed := re.fullmatch(rf"({MULTIPLIER})( \S+|(?i:{COUNTED}|{PER_SECOND}))?", text):
        power, kilo = POWERS[prefixed[1].lower().removesuffix("i")], 1024 if prefixed[1].endswith("i") else 1000
        return replace(parse_numerator((prefixed[2] or "").strip()), power=power, kilo=kilo)
    return Unit(name=text)


@functools.lru_cache(maxsize=1000)
def parse_unit(text: str) -> Unit:
    """Any text is a unit. One that is not known is a count of what it names."""
    above, _, below = f" {text}".replace(" per ", "/").partition("/")
    unit = parse_numerator(above.strip().removesuffix("."))
    return replace(unit, per_seconds=find_seconds(below.strip().removesuffix(".")) or unit.per_seconds)


def with_binary_prefix(text: str) -> str:
    """Return MiB for MB, for a tool that is known to mean that."""
    return re.sub(r"^([kKMGT])B", lambda found: f"{found[1].upper()}iB", text)


def find_factor(source_text: str, target_text: str) -> float:
    """Return what turns a number in one unit into a number in the other. The unit 3.4MB may stand for 3.4 MB/s."""
    if source_text == target_text:
        return 1
    source, target = parse_unit(source_text), parse_unit(target_text)
    if Kind.TIME in (source.kind, target.kind):
        # Beside a time, m can only be minutes.
        source, target = (parse_unit("min") if unit.name == "m" else unit for unit in (source, target))
    if target.kind in SIZES and source.kind == Kind.COUNT and source.power and not source.name:
        if target.kind != Kind.BITS and not target.power and source.kilo == 1000:
            raise UnitError(f"{source_text} may be a power of 1000 or of 1024. Say which with a unit such as kB or KiB")
        source = replace(source, kind=target.kind, kilo=max(source.kilo, target.kilo))
    kinds = {source.kind, target.kind}
    is_same_kind = len(kinds) == 1 or (Kind.BYTES_OR_BITS in kinds and kinds <= set(SIZES))
    # One or two letters that are not known may be a prefix, as in 1.2m.
    is_unclear = source.name != target.name and source.name.isalpha() and len(source.name) < 3 and not source.is_known
    if not is_same_kind or is_unclear:
        raise UnitError(f"{source_text} cannot be converted to {target_text}")
    per_seconds = target.per_seconds / source.per_seconds if source.is_rate and target.is_rate else 1
    return source.size / target.size * per_seconds


def scale(value: float, factor: float) -> float:
    """Multiply, and drop the last digits, so that 85 µs is 0.085 ms and not 0.08499999999999999."""
    return value if factor == 1 else float(f"{value * factor:.13g}")
