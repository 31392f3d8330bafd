"""The statistics of iputils', BusyBox's and BSD's ping."""

import re
from collections import Counter

from tare_runner.parsers import NUMBER, Metrics, ParseError, only_match


def parse(text: str) -> Metrics:
    loss = only_match(rf"^\s*\d+ packets transmitted, .*? {NUMBER}% packet loss", text)
    if not loss:
        raise ParseError("ping did not finish, or not in the C locale: there are no statistics")
    metrics = {"packet_loss": float(loss[1])}
    times = only_match(r"^\s*(?:rtt|round-trip) (\S+) = (\S+) ms", text)
    if times:
        metrics |= {
            f"rtt_{name}": float(value) for name, value in zip(times[1].split("/"), times[2].split("/"), strict=True)
        }
    elif metrics["packet_loss"] < 100:
        raise ParseError("ping had replies but printed no round-trip times")
    return metrics


def distributions(text: str) -> dict[str, list[tuple[float, int]]]:
    """Each reply's own time, to the three digits that ping prints. A duplicate is no round trip."""
    times = Counter(map(float, re.findall(rf"^\d+ bytes from .* time={NUMBER} ms$", text, re.MULTILINE)))
    return {"rtt_avg": sorted(times.items())} if times else {}
