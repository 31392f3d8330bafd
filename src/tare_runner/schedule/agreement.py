"""Decides whether slices disagree with whole runs beyond chance. docs/reference/method.md has the reasoning."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tare_model.contrast import Contrast, Term
from tare_model.entries import Sample
from tare_model.sizing import is_mostly
from tare_model.statistics import standard_deviation, t_tail

# Each kind of audit may be wrong in this share of runs, however often it looks. Together that is one in twenty.
CHANCE_OF_COLD_START, CHANCE_OF_DRIFT, CHANCE_OF_DISAGREEMENT = 0.02, 0.01, 0.02
LEAST_ROUNDS = 3
# Any first run in a container takes about this many seconds longer, which no stopwatch around it would show.
UNSEEN_SECONDS = 0.002
# A figure that is off by less than this share is not worth measuring again.
UNSEEN_SHARE = 0.003


def is_beyond_chance(difference: float, groups: Sequence[Sequence[float]], chance: float) -> bool:
    """Test a difference of the groups' means, or one group's mean, with the freedom of the smallest group."""
    error = math.sqrt(sum(standard_deviation(group) ** 2 / len(group) for group in groups))
    return not error or 2 * t_tail(abs(difference) / error, min(map(len, groups)) - 1) < chance


def is_large_enough(extra_seconds: float, sample: Sample, margin: float) -> bool:
    return extra_seconds > max(UNSEEN_SECONDS, margin / 100 * sample.seconds / sample.slices)


def always_works_more_at_first(samples: Sequence[Sample], margin: float, chance: float) -> bool:
    """CPU time is steadier than the clock on a busy machine, so it shows an overlay's cold caches in a few rounds."""
    is_always = all(is_large_enough(sample.cold_cpu_seconds, sample, margin) for sample in samples)
    return is_always and math.prod(1 / sample.slices for sample in samples) <= chance


def mostly_takes_longer_at_first(samples: Sequence[Sample], margin: float, chance: float) -> bool:
    """Only the clock shows work that a sandbox does for the command. A stall may hide that in some rounds."""
    is_cold = [is_large_enough(sample.cold_seconds, sample, margin) for sample in samples]
    count, cold_count = len(samples), sum(is_cold)
    by_chance = math.comb(count, cold_count) / min(sample.slices for sample in samples) ** cold_count
    # Over all counts, these shares add up to one.
    return is_mostly(is_cold) and by_chance <= chance / (count * (count + 1))


def find_cold_start(samples: Sequence[Sample], margin: float) -> str | None:
    """Return a case on which a launch's first run costs the most. By chance, any of its runs is as likely to."""
    cases = dict.fromkeys(sample.case for sample in samples)
    signs = (always_works_more_at_first, mostly_takes_longer_at_first)
    for case in cases:
        own = [sample for sample in samples if sample.case == case]
        if any(sign(own, margin, CHANCE_OF_COLD_START / len(signs) / len(cases)) for sign in signs):
            return case
    return None


def find_drift(samples: Sequence[Sample], margin: float) -> tuple[str, str] | None:
    """Return a case and a metric in which a launch's first run, the only fresh one, differs from its last."""
    logs: dict[tuple[str, str], list[float]] = {}
    for sample in samples:
        for metric, (first, last) in sample.ends.items():
            is_unseen = metric == "time" and abs(first - last) * sample.values[metric] < UNSEEN_SECONDS
            logs.setdefault((sample.case, metric), []).append(0 if is_unseen else math.log(first / last))
    for figure, values in logs.items():
        if (count := len(values)) < LEAST_ROUNDS or abs(mean := statistics.fmean(values)) <= math.log1p(margin / 100):
            continue
        # Over all counts from three on, these shares add up to one.
        if is_beyond_chance(mean, [values], CHANCE_OF_DRIFT * 2 / (count * (count - 1)) / len(logs)):
            return figure
    return None


def list_log_ratios(samples: Sequence[Sample], case: str, reference: str) -> dict[str, list[float]]:
    """By metric, a ratio for each round. Of a user's command the first run counts, which is like a whole run."""
    values: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for sample in samples:
        for metric, value in sample.values.items():
            values[metric, sample.case][sample.round] = value * sample.ends.get(metric, [1])[0]
    metrics = dict.fromkeys(metric for metric, _ in values)
    contrasts = {name: Contrast([Term(1, values[name, case]), Term(-1, values[name, reference])]) for name in metrics}
    return {name: list(contrast.logs.values()) for name, contrast in contrasts.items()}


def find_disagreement(
    sliced: Mapping[str, Sequence[float]], whole: Mapping[str, Sequence[float]], margin: float, number: int
) -> str | None:
    """Return a metric whose log ratios differ between the two forms. This is the run's `number`th such audit."""
    # Over all numbers from one on, these shares add up to one.
    chance = CHANCE_OF_DISAGREEMENT / (number * (number + 1)) / max(1, len(whole))
    for metric, logs in whole.items():
        if min(map(len, groups := [logs, sliced.get(metric, [])])) < LEAST_ROUNDS:
            continue
        difference = statistics.fmean(logs) - statistics.fmean(sliced[metric])
        if abs(difference) > math.log1p(margin / 100) and is_beyond_chance(difference, groups, chance):
            return metric
    return None


def has_rare_stalls(contrast: Contrast) -> bool:
    """Return whether the mean of the rounds' ratios parts from the ratio of their totals by more than its own error.

    It does when a stall comes in only some rounds, since a logarithm gives the long ones too little weight.
    """
    if not (contrast.has_ratio and contrast.estimate.freedom):
        return False
    rounds, terms = contrast.batches[0]
    pooled = sum(term.weight * math.log(statistics.fmean(term.values[n] for n in rounds)) for term in terms)
    return abs(contrast.sign * pooled - contrast.estimate.mean) > max(contrast.estimate.error, UNSEEN_SHARE)
