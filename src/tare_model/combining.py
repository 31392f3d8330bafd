"""Says how a metric's slices combine where its definition does not, from its unit and its name."""

import re
from collections.abc import Collection

from tare_model.benchmark import Combine, Metric
from tare_model.units import parse_unit

# The part of a name that says which percentile it is, as in read_p99, p999 or p99.9.
RANK = re.compile(r"(?<![a-z0-9])(?:p(?P<digits>\d\d[._]?\d*)|(?P<word>median|max|min))(?![a-z0-9])", re.IGNORECASE)
RANKS_OF_WORDS = {"min": 0, "median": 50, "max": 100}


def find_rank(name: str, metric: Metric) -> float | None:
    """Return which percentile the metric is, if it is one."""
    if metric.percentile or not (found := RANK.search(name)):
        return metric.percentile or None
    if found["word"]:
        return RANKS_OF_WORDS[found["word"].lower()]
    digits = re.sub(r"\D", "", found["digits"])
    return 100 if digits == "100" else float(f"{digits[:2]}.{digits[2:]}")


def remove_rank(name: str) -> str:
    return RANK.sub("", name).strip("_-")


def find_histogram(name: str, metric: Metric, histograms: Collection[str]) -> str:
    """Return the histogram that holds a percentile's single values, or nothing.

    That of read_p99 may be called read or read_p50. That of plain p99 may be called anything, if it is the only one.
    """
    if (own := metric.histogram or name) in histograms:
        return own
    fitting = [each for each in histograms if remove_rank(each) == remove_rank(name)]
    if not fitting and len(histograms) == 1 and not remove_rank(name):
        fitting = list(histograms)
    return fitting[0] if fitting and not metric.histogram else ""


def choose_combine(name: str, metric: Metric, histograms: Collection[str] = (), printed_unit: str = "") -> Combine:
    has_rank = find_rank(name, metric) is not None
    if metric.combine == Combine.HISTOGRAM or (has_rank and not metric.combine):
        return Combine.HISTOGRAM if has_rank and find_histogram(name, metric, histograms) else Combine.PERCENTILE
    if metric.combine:
        return metric.combine
    units = parse_unit(metric.unit), parse_unit(printed_unit)
    if any(unit.is_rate for unit in units):
        return Combine.RATE
    return Combine.TIME if any(unit.is_time for unit in units) else Combine.PLAIN
