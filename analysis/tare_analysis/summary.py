"""The summary has one row for each case and metric, whether or not it has a value."""

import math
from typing import NamedTuple

import pandas as pd

from tare_analysis.results import Results
from tare_analysis.units import is_speed
from tare_model.intervals import Interval, Verdict
from tare_model.measured import Key
from tare_model.platform import CONTROL

WORDS_WITHOUT_SPEED: dict[str, str] = {Verdict.SLOWER: "worse", Verdict.FASTER: "better"}
# Between two workloads, a sure difference of over this many percent is named, even within the margin.
LEAST_BETWEEN_WORKLOADS = 1


class Level(NamedTuple):
    """A figure in its own unit, with its 95% interval."""

    typical: float
    low: float
    high: float


class Row(NamedTuple):
    """Its fields are the columns of summary.csv."""

    host: str
    platform: str
    benchmark: str
    metric: str
    unit: str
    n: int
    mean: float
    relative: float
    ci_low: float
    ci_high: float
    verdict: str
    reference: str
    # The mechanisms of its engine's stock configuration that the platform ran without.
    without: str
    case: str

    @property
    def key(self) -> Key:
        return self.case, self.benchmark, self.metric

    @property
    def is_reference(self) -> bool:
        return self.case == self.reference

    @property
    def is_control(self) -> bool:
        return self.platform == CONTROL

    @property
    def interval(self) -> Interval:
        return Interval(self.relative, self.ci_low, self.ci_high)

    @property
    def verdict_in_words(self) -> str:
        """The verdict as a reader is told it. Memory is not "slower" for being more."""
        return self.verdict if is_speed(self.unit) else WORDS_WITHOUT_SPEED.get(self.verdict, self.verdict)


def group_by_metric(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row.benchmark, row.metric), []).append(row)
    return groups


def estimate_level(results: Results, key: Key) -> Level:
    """Return the one value that is shown of a figure: its reference's value at its ratio, so that the three agree.

    If both have the same rounds, that is its geometric mean. With a value of zero or below, it is the plain mean.
    """
    own, case = Level(*results.level(key).level_in_unit()), results.cases[key[0]]
    if case.is_reference or not (contrast := results.compare(key)).logs:
        return own
    base = estimate_level(results, (case.reference, *key[1:]))
    typical = base.typical * math.exp(contrast.sign * contrast.ratio.mean)
    if math.isclose(typical, own.typical) or not results.level((case.reference, *key[1:])).has_ratio:
        return own
    # Its error is at most the sum of the two errors.
    spread = base.high / base.typical * math.exp(min(contrast.ratio.half_width(), 700))
    return Level(typical, typical / spread, typical * spread)


def judge(results: Results, key: Key) -> tuple[Interval, Verdict]:
    """Return the interval and the verdict of a figure that has values."""
    case, contrast = results.cases[key[0]], results.compare(key)
    if case.is_reference:
        interval, verdict = Interval(100), Verdict.BASELINE
    else:
        least = math.inf if case.workload == results.cases[case.reference].workload else LEAST_BETWEEN_WORKLOADS
        interval = contrast.ratio.interval()
        verdict = contrast.estimate.interval().verdict(results.request.stop.margin, least)
    if results.is_emulated(case.name):
        return interval, Verdict.EMULATED
    if verdict == Verdict.EQUIVALENT and results.may_hide_cost(*key[:2]):
        return interval, Verdict.INCONCLUSIVE
    return interval, verdict


def list_rows(results: Results) -> list[Row]:
    # "failed" sorts before "skipped", and wins.
    grouped = results.problems.groupby(["case", "benchmark", "metric"])
    statuses = {key: problems["status"].min() for key, problems in grouped}
    rows, missing = [], results.journal.missing_mechanisms
    for benchmark, name, metric in results.metrics():
        for case in (case for case in results.cases.values() if case.runs(benchmark)):
            key = case.name, benchmark, name
            if values := results.series.get(key, {}):
                mean = math.fsum(values.values()) / len(values)
                interval, verdict = judge(results, key)
            elif results.header.imported:
                # A table need not hold every metric for every platform.
                continue
            else:
                mean, interval, verdict = math.nan, Interval(), Verdict(statuses.get(key, Verdict.UNFINISHED))
            names = results.host, str(case.platform), benchmark, name, metric.unit
            context = verdict.value, case.reference, ", ".join(missing.get(case.name, [])), case.name
            rows.append(
                Row._make([*names, len(values), mean, interval.relative, interval.low, interval.high, *context])
            )
    return rows


def tabulate_cases(results: Results) -> pd.DataFrame:
    rows = [
        {"case": name, "platform": str(case.platform), "reference": case.reference}
        | {"workload": case.workload, "neighbour": case.neighbour}
        for name, case in results.cases.items()
    ]
    # A key that is called like one of those columns must not take its place.
    return pd.DataFrame([row | case.point | row for case, row in zip(results.cases.values(), rows, strict=True)])


def summarise(results: Results) -> pd.DataFrame:
    return pd.DataFrame(list_rows(results), columns=Row._fields)
