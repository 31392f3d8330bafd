"""Says what each key of a sweep does, where there are several."""

import math
import statistics
from collections.abc import Iterator

from tare_analysis.curves import Sweep
from tare_analysis.factors import Factor
from tare_analysis.results import Results
from tare_analysis.wording import join_with_and
from tare_model.benchmark import Better


def describe_effect(results: Results, sweep: Sweep, key: str) -> str:
    """Compare the key's worst value with its best, over all the other keys and curves. It is empty if unsure."""
    metric, logs = results.metric(sweep.benchmark, sweep.metric), dict[str, dict[str, float]]()
    for point in sweep.points:
        logs.setdefault(results.cases[point.row.case].point[key], {})[point.row.case] = math.log(point.level.typical)
    ranked = sorted(logs, key=lambda value: statistics.fmean(logs[value].values()))
    best, worst = (ranked[-1], ranked[0]) if metric.better == Better.HIGHER else (ranked[0], ranked[-1])
    weights = {case: sign / len(logs[value]) for value, sign in ((worst, 1), (best, -1)) for case in logs[value]}
    # The two are picked from the data, so every pair counts.
    pairs = max(1, math.comb(len(logs), 2))
    interval = results.contrast(sweep.benchmark, sweep.metric, weights).estimate.interval(pairs)
    if best == worst or not interval.high < 100:
        return ""
    factor = Factor.of(interval, metric)
    return f"{key}={worst} {'takes' if factor.is_time else 'is'} {factor.against(f'{key}={best}')}"


def is_whole(results: Results, sweep: Sweep) -> bool:
    """With a point missing or wrong, the averages would be over different things."""
    return all(
        row.n and level.typical > 0 and not (results.has_failed(*row.key[:2]) or results.is_emulated(row.case))
        for _, row, level in sweep.points
    ) and all(len(curve.points) == len(sweep.values) for curve in sweep.curves)


def describe_effects(results: Results, sweep: Sweep) -> Iterator[str]:
    if not (sweep.keys[1:] and is_whole(results, sweep)):
        return
    effects = {key: describe_effect(results, sweep, key) for key in sweep.keys}
    if sure := list(filter(None, effects.values())):
        unsure = [key for key, text in effects.items() if not text]
        rest = [f"{join_with_and(unsure)} {'make' if unsure[1:] else 'makes'} no sure difference"] if unsure else []
        yield f"On average, {', and '.join([*sure, *rest])}."
