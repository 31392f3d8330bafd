"""One row for each platform and metric, whether or not it has a value."""

import math
from typing import NamedTuple

import pandas as pd

from tare_analysis.results import Results
from tare_analysis.stats.intervals import Interval, Verdict
from tare_model.platform import NATIVE

KEY = ["platform", "benchmark", "metric"]


class Row(NamedTuple):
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


def rows_of(summary: pd.DataFrame) -> list[Row]:
    return list(map(Row._make, summary.itertuples(index=False)))


def by_metric(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    found: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        found.setdefault((row.benchmark, row.metric), []).append(row)
    return found


def summarise(results: Results) -> pd.DataFrame:
    request = results.request
    # "failed" sorts before "skipped", and wins.
    status = {key: rows["status"].min() for key, rows in results.problems.groupby(KEY)}
    table = []
    for benchmark, metric, definition in results.metrics():
        for platform in request.platforms:
            key = platform, benchmark, metric
            own = results.series.get(key, {})
            if not own and results.header.imported:
                # A table need not hold every metric for every platform.
                continue
            if not own:
                interval, verdict = Interval(), Verdict(status.get(key, Verdict.UNFINISHED))
            elif platform == NATIVE:
                interval, verdict = Interval(100), Verdict.BASELINE
            else:
                interval = results.estimate(*key).interval()
                verdict = interval.verdict(request.margin)
            if own and results.is_emulated(platform):
                verdict = Verdict.EMULATED
            mean = math.fsum(own.values()) / len(own) if own else math.nan
            figures = (mean, interval.relative, interval.low, interval.high)
            table.append(
                Row(results.host, str(platform), benchmark, metric, definition.unit, len(own), *figures, verdict.value)
            )
    return pd.DataFrame(table, columns=Row._fields)
