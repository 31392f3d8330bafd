"""Adds the slices of one round up to its total work over its total time. Nothing is trimmed."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tare_model.benchmark import Better, Fixed, Metric
from tare_runner.measure import Measurement, Trial, score
from tare_runner.parsers import percentiles


def total(values: Sequence[float], seconds: Sequence[float], metric: Metric, fixed: Fixed) -> float:
    """Return one metric's value over all the slices, given each slice's value and length."""
    # A time is of one unit of work, so its plain mean is the total time over the total work.
    if metric.better == Better.LOWER:
        return math.fsum(values) / len(values)
    # With equal work, a rate says how long its slice took. The tool's own clock leaves out the tool's start.
    if fixed == Fixed.WORK:
        return len(values) / math.fsum(1 / value for value in values)
    return math.fsum(value * length for value, length in zip(values, seconds, strict=True)) / math.fsum(seconds)


def merge_extras(slices: Sequence[Measurement]) -> dict[str, Any]:
    """Pool the single latencies of all the slices. The rest describes the work, which is the same in each."""
    pooled: dict[str, Counter[float]] = {}
    for each in slices:
        for metric, pairs in each.extras.get("distributions", {}).items():
            pooled.setdefault(metric, Counter()).update(dict(pairs))
    distributions = {metric: sorted(counts.items()) for metric, counts in pooled.items()}
    warnings = list(dict.fromkeys(text for each in slices for text in each.extras.get("warnings", [])))
    merged = {"distributions": distributions, "warnings": warnings}
    return slices[0].extras | {name: value for name, value in merged.items() if value}


def add_up_slices(trial: Trial, seconds: Sequence[float]) -> Measurement:
    """A metric that one slice lacks has no value, since the others would flatter it."""
    benchmark = trial.benchmark
    assert benchmark.definition.slices
    fixed = benchmark.definition.slices.fixed
    slices = []
    for output, length in zip(trial.outputs, seconds, strict=True):
        slices.append(score(benchmark, output, length))
        # The round has no value now, and each further slice might take as long to refuse.
        if not slices[-1].values:
            break
    values = {
        name: total([each.values[name] for each in slices], seconds, metric, fixed)
        for name, metric in benchmark.metrics.items()
        if all(name in each.values for each in slices)
    }
    cause = next((each.cause for each in slices if each.cause), "")
    extras = merge_extras(slices) if values else {}
    # A mean of the slices' percentiles would hide a stall that only one of them had.
    pooled = percentiles(extras.get("distributions", {}).get("p50", []))
    values |= {name: value for name, value in pooled.items() if name in values}
    return Measurement(trial.join_outputs(), trial.seconds, values, cause, extras, completed=True, slices=len(slices))
