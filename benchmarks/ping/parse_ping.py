"""The statistics of iputils', BusyBox's and BSD's ping."""

import re
from collections import Counter

from tare_runner.parsers import NUMBER, Metrics, ParseError, Reading, ending, only_match

STATISTICS = rf"^[ \t]*\d+ packets transmitted, .*? {NUMBER}% packet loss"


def parse(text: str) -> Metrics:
    if not (loss := only_match(STATISTICS, text)):
        raise ParseError(f"ping did not finish, or not in the C locale: there are no statistics. {ending(text)}")
    metrics = {"packet_loss": float(loss[1])}
    if times := only_match(r"^[ \t]*(?:rtt|round-trip) (\S+) = (\S+) ms", text):
        pairs = zip(times[1].split("/"), times[2].split("/"), strict=True)
        # BSD's ping gives one reply a deviation of nan.
        known = ((name, value) for name, value in pairs if name != "stddev" or "nan" not in value)
        metrics |= {f"rtt_{name}": Reading(value, step=0.001) for name, value in known}
    elif metrics["packet_loss"] < 100:
        raise ParseError("ping had replies but printed no round-trip times, as with packets too small to hold a time")
    return metrics


def warnings(text: str) -> list[str]:
    if not (line := only_match(STATISTICS, text)):
        return []
    signs = {
        "ping lost packets, and the times are only of those that came back": float(line[1]) > 0,
        "ping had duplicate replies, which count in its times": re.search(r"[1-9]\d* duplicates", line[0]),
        "ping had errors or corrupted replies": re.search(r"[1-9]\d* (errors|corrupted)", line[0]),
        "the clock was set back while ping ran": "time of day goes back" in text,
    }
    return [warning for warning, is_there in signs.items() if is_there]


def distributions(text: str) -> dict[str, list[tuple[float, int]]]:
    """Each reply's own time, to the three digits that ping prints. A duplicate is no round trip."""
    times = Counter(map(float, re.findall(rf"^(?:\S+ )?\d+ bytes from .* time={NUMBER} ms$", text, re.MULTILINE)))
    return {"rtt_avg": sorted(times.items())} if times else {}
