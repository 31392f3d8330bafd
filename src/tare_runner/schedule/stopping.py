"""Decides, after each round of `run --precision`, which benchmarks need another. docs/results.md has the reasoning."""

import functools
import math
from collections import Counter
from collections.abc import Mapping

from tare_runner.journal import Entry
from tare_runner.plan import BASELINE, Request


def t_coverage(t: float, freedom: int) -> float:
    """The chance that Student's variable lies within t of zero: Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total


@functools.cache
def t_95(freedom: int) -> float:
    """SciPy has this, but the runner has only the standard library."""
    low, high = 1.9, 13.0
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if t_coverage(middle, freedom) < 0.95 else (low, middle)
    return high


def deviation(values: list[float]) -> float:
    mean = math.fsum(values) / len(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


def half_width(logs: Mapping[int, float], pilot: int) -> float:
    """Of log ratios by round: the wider of the ordinary t interval and Stein's, whose deviation is the pilot's."""
    stages = ([log for number, log in logs.items() if number <= pilot], list(logs.values()))
    widths = (t_95(len(stage) - 1) * deviation(stage) for stage in stages if len(stage) > 1)
    return max(widths) / math.sqrt(len(logs))


def wanting(request: Request, entries: list[Entry]) -> list[str]:
    """The benchmarks with an interval that is still too wide. Only spreads are looked at, never the figures."""
    assert request.precision
    values: dict[tuple[str, str, str], dict[int, float]] = {}
    for entry in entries:
        if entry["type"] == "sample":
            for metric, value in entry["values"].items():
                values.setdefault((entry["benchmark"], metric, entry["platform"]), {})[entry["round"]] = value
    wide = set()
    extended = Counter(name for entry in entries if entry["type"] == "extension" for name in entry["benchmarks"])
    for (benchmark, metric, platform), own in values.items():
        native = values.get((benchmark, metric, BASELINE), {})
        logs = {number: math.log(value / native[number]) for number, value in own.items() if number in native}
        # More rounds would not help what mostly fails.
        if platform == BASELINE or len(logs) < max(2, (request.rounds + extended[benchmark]) / 2):
            continue
        if half_width(logs, request.rounds) > math.log1p(request.precision / 100):
            wide.add(benchmark)
    return [name for name in request.benchmarks if name in wide]
