"""Combines the slices of one round into its values, as each metric says. Nothing is trimmed."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from tare_model.benchmark import Combine, Fixed, Metric
from tare_model.combining import choose_combine, find_histogram, find_rank
from tare_model.rounding import find_rounding_error
from tare_runner.measure import Trial
from tare_runner.parsers import percentile
from tare_runner.scoring import Measurement, score


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    # Equal values must stay equal to the last digit, or a tie between platforms could not be seen.
    if len(set(values)) == 1:
        return values[0]
    return math.fsum(value * weight for value, weight in zip(values, weights, strict=True)) / math.fsum(weights)


def total_rate(rates: Sequence[float], seconds: Sequence[float], fixed: Fixed) -> float:
    """Return the total work over the total time, given each slice's rate and length."""
    # With equal work, a rate says how long its slice took. The tool's own clock leaves out the tool's start.
    if fixed == Fixed.WORK and min(rates) > 0:
        return len(rates) / math.fsum(1 / rate for rate in rates)
    return weighted_mean(rates, seconds)


def merge_extras(slices: Sequence[Measurement]) -> dict[str, Any]:
    """Pool the single latencies of all the slices. The rest describes the work, which is the same in each."""
    pooled: dict[str, Counter[float]] = {}
    for each in slices:
        for metric, pairs in each.extras.get("distributions", {}).items():
            pooled.setdefault(metric, Counter()).update(dict(pairs))
    distributions = {metric: sorted(counts.items()) for metric, counts in pooled.items()}
    warnings = list(dict.fromkeys(text for each in slices for text in each.extras.get("warnings", [])))
    units = {name: unit for each in slices for name, unit in each.extras.get("units", {}).items()}
    merged = {"distributions": distributions, "warnings": warnings, "units": units}
    return slices[0].extras | {name: value for name, value in merged.items() if value}


def combine(
    name: str, metric: Metric, slices: Sequence[Measurement], fixed: Fixed, extras: dict[str, Any]
) -> tuple[float, float]:
    """Return a metric's value over all the slices, and the step that it moves in. `extras` are the merged ones."""
    values = [each.values[name] for each in slices]
    steps = [each.extras.get("steps", {}).get(name, 0) for each in slices]
    histograms = extras.get("distributions", {})
    how = choose_combine(name, metric, histograms, extras.get("units", {}).get(name, ""))
    if how == Combine.PERCENTILE:
        # The first is the run that a fresh start gives.
        return values[0], steps[0]
    if how == Combine.HISTOGRAM:
        pooled = histograms[find_histogram(name, metric, histograms)]
        return percentile(pooled, find_rank(name, metric) or 0), min(steps)
    step = 2 * find_rounding_error(values, steps)
    if how == Combine.RATE:
        return total_rate(values, [each.stopwatch_seconds or each.seconds for each in slices], fixed), step
    # A time with a histogram is the mean of its single values, and a slice may have more of them than another.
    counts = [sum(count for _, count in each.extras.get("distributions", {}).get(name, [])) for each in slices]
    return weighted_mean(values, counts if how == Combine.TIME and all(counts) else [1] * len(values)), step


def describe_ends(slices: Sequence[Measurement], values: Mapping[str, float]) -> dict[str, list[float]]:
    """Return the first slice and the last as shares of each value, which hold in any unit."""
    ends = {name: [slices[0].values[name], slices[-1].values[name]] for name in values}
    return {name: [end / values[name] for end in pair] for name, pair in ends.items() if min(*pair, values[name]) > 0}


def find_excess_of_first(first: float, *later: float) -> float:
    return max(0, first - max(later))


def add_up_slices(trial: Trial, seconds: Sequence[float]) -> Measurement:
    """A metric that one slice lacks has no value, since the others would flatter it."""
    benchmark = trial.benchmark
    if not benchmark.turns:
        return score(benchmark, trial.outputs[0], trial.seconds)
    assert benchmark.definition.slices
    fixed = benchmark.definition.slices.fixed
    slices = []
    first_units: dict[str, str] = {}
    for output, length in zip(trial.outputs, seconds, strict=True):
        slices.append(score(benchmark, output, length).in_units(benchmark, first_units))
        # The round has no value now, and each further slice might take as long to refuse.
        if not slices[-1].values:
            break
    names = [name for name in benchmark.metrics if all(name in each.values for each in slices)]
    extras = merge_extras(slices) if names else {}
    totals = {name: combine(name, benchmark.metrics[name], slices, fixed, extras) for name in names}
    values = {name: value for name, (value, _) in totals.items()}
    if "steps" in extras or any(step for _, step in totals.values()):
        extras["steps"] = {name: step for name, (_, step) in totals.items() if step}
    cause = next((each.cause for each in slices if each.cause), "")
    is_first_fresh = benchmark.definition.is_users_command and not (benchmark.is_warm or trial.has_quota)
    if is_first_fresh and len(slices) > 1 and values:
        extras |= {
            "ends": describe_ends(slices, values),
            "cold_seconds": find_excess_of_first(*(each.stopwatch_seconds for each in slices)),
            "cold_cpu_seconds": find_excess_of_first(*(each.cpu_seconds for each in slices)),
        }
    output = trial.join_outputs()
    return Measurement(output, trial.seconds, values, cause, extras=extras, completed=True, slices=len(slices))
