"""One row for each platform and metric, whether or not it has a value."""

import math

import pandas as pd

from tare_analysis.intervals import Interval, Verdict, paired_interval
from tare_analysis.results import Results, host_name
from tare_runner.plan import BASELINE

COLUMNS = ["host", "platform", "benchmark", "metric", "unit", "n", "mean", "relative", "ci_low", "ci_high", "verdict"]
KEY = ["platform", "benchmark", "metric"]


def summarise(results: Results) -> pd.DataFrame:
    request = results.request
    rounds = {key: dict(zip(rows["round"], rows["value"], strict=True)) for key, rows in results.samples.groupby(KEY)}
    # "failed" sorts before "skipped", and wins.
    status = {key: rows["status"].min() for key, rows in results.problems.groupby(KEY)}
    table = []
    for benchmark, metric, definition in results.metrics():
        native = rounds.get((BASELINE, benchmark, metric), {})
        for platform in request["platforms"]:
            own = rounds.get((platform, benchmark, metric), {})
            if not own:
                interval, verdict = Interval(), Verdict(status.get((platform, benchmark, metric), Verdict.UNFINISHED))
            elif platform == BASELINE:
                interval, verdict = Interval(100), Verdict.BASELINE
            else:
                paired = [number for number in own if number in native]
                interval = paired_interval([own[n] for n in paired], [native[n] for n in paired], definition["better"])
                verdict = interval.verdict(request["margin"])
            if own and results.emulated(platform):
                verdict = Verdict.EMULATED
            mean = math.fsum(own.values()) / len(own) if own else math.nan
            figures = (len(own), mean, interval.relative, interval.low, interval.high)
            table.append(
                (host_name(results.header), platform, benchmark, metric, definition["unit"], *figures, verdict.value)
            )
    return pd.DataFrame(table, columns=COLUMNS)
