"""The summary has one row for each platform and metric, whether or not it has a value."""

import math
from typing import NamedTuple

import pandas as pd

from tare_analysis.differences import estimate_contrast
from tare_analysis.results import Key, Results
from tare_analysis.stats.intervals import Interval, Verdict
from tare_analysis.units import is_speed

WORDS_WITHOUT_SPEED: dict[str, str] = {Verdict.SLOWER: "worse", Verdict.FASTER: "better"}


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
    without: str = ""

    @property
    def key(self) -> Key:
        return self.platform, self.benchmark, self.metric

    @property
    def interval(self) -> Interval:
        return Interval(self.relative, self.ci_low, self.ci_high)

    @property
    def verdict_in_words(self) -> str:
        """The verdict as a reader is told it. Memory is not "slower" for being more."""
        return self.verdict if is_speed(self.unit) else WORDS_WITHOUT_SPEED.get(self.verdict, self.verdict)


def rows_of(summary: pd.DataFrame) -> list[Row]:
    return list(map(Row._make, summary.itertuples(index=False)))


def group_by_metric(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row.benchmark, row.metric), []).append(row)
    return groups


def judge(results: Results, key: Key) -> tuple[Interval, Verdict]:
    """Return the interval and the verdict of a figure that has values."""
    platform, benchmark, _ = key
    if platform == results.reference:
        interval, verdict = Interval(100), Verdict.BASELINE
    else:
        interval = estimate_contrast(results, key).interval()
        verdict = interval.verdict(results.request.margin)
        interval = interval if results.has_ratio(*key) else Interval()
    if results.is_emulated(platform):
        return interval, Verdict.EMULATED
    if verdict == Verdict.EQUIVALENT and results.may_hide_cost(platform, benchmark):
        return interval, Verdict.INCONCLUSIVE
    return interval, verdict


def list_rows(results: Results) -> list[Row]:
    # "failed" sorts before "skipped", and wins.
    grouped = results.problems.groupby(["platform", "benchmark", "metric"])
    statuses = {key: problems["status"].min() for key, problems in grouped}
    rows, missing = [], results.journal.missing_mechanisms
    for benchmark, name, metric in results.metrics():
        for platform in results.request.platforms:
            key = str(platform), benchmark, name
            if values := results.series.get(key, {}):
                mean = math.fsum(values.values()) / len(values)
                interval, verdict = judge(results, key)
            elif results.header.imported:
                # A table need not hold every metric for every platform.
                continue
            else:
                mean, interval, verdict = math.nan, Interval(), Verdict(statuses.get(key, Verdict.UNFINISHED))
            figures = mean, interval.relative, interval.low, interval.high
            context = str(results.reference), ", ".join(missing.get(platform, []))
            rows.append(Row(results.host, *key, metric.unit, len(values), *figures, verdict.value, *context))
    return rows


def summarise(results: Results) -> pd.DataFrame:
    return pd.DataFrame(list_rows(results), columns=Row._fields)
