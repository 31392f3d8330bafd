"""The mean of a case's figures, which shows a loss that they share even when each alone is too noisy."""

import math
from collections import Counter
from collections.abc import Sequence

from tare_analysis.gate.matching import Match
from tare_analysis.gate.sides import Side
from tare_model.intervals import Estimate
from tare_model.statistics import ByRound

FEWEST_FIGURES = 3
# A figure with fewer degrees of freedom than this, beside others that have more, would leave the mean with as few.
FEWEST_DEGREES = 3


def group_by_case(matches: Sequence[Match]) -> list[list[tuple[Side, Side]]]:
    """Return the old and new side of each figure that has an interval in both runs, by host and case."""
    groups: dict[tuple[str, str, bool], list[tuple[float, Side, Side]]] = {}
    # The mean is one of logarithms, which must be of values in one unit.
    for match in (match for match in matches if not match.side.size and match.side.factor == 1):
        if match.old and match.new and (freedom := min(estimate.freedom for estimate in match.estimates)):
            key = match.new.results.host, match.new.key[0], match.new.absolute
            groups.setdefault(key, []).append((freedom, match.old, match.new))
    kept = []
    for group in groups.values():
        enough = min(FEWEST_DEGREES, max(freedom for freedom, _, _ in group))
        kept.append([(old, new) for freedom, old, new in group if freedom >= enough])
    return [group for group in kept if len(group) >= FEWEST_FIGURES]


def estimate_weighted_mean(series: Sequence[ByRound], weights: Sequence[float]) -> Estimate:
    """Return the weighted sum of the series' means. They may differ in their rounds, and be correlated within one.

    The error is the jackknife's, which leaves out one round of all the series at a time.
    """
    means = [math.fsum(logs.values()) / len(logs) for logs in series]
    shifts: dict[int, float] = {}
    for logs, weight, mean in zip(series, weights, means, strict=True):
        for number, log in logs.items():
            shifts[number] = shifts.get(number, 0) + weight * (log - mean) / math.sqrt(len(logs) * (len(logs) - 1))
    total = math.fsum(weight * mean for weight, mean in zip(weights, means, strict=True))
    return Estimate(total, math.hypot(*shifts.values()), min(map(len, series)) - 1)


def estimate_shared(sides: Sequence[Side]) -> Estimate:
    """Weigh each benchmark equally, since the metrics of one often say the same."""
    results, case = sides[0].results, sides[0].case
    metrics = Counter(side.key[1] for side in sides)
    weights = [1 / (len(metrics) * metrics[side.key[1]]) for side in sides]

    def estimate_level(name: str) -> Estimate:
        return estimate_weighted_mean([results.level((name, *side.key[1:])).logs for side in sides], weights)

    if results.is_unpaired(case.name) and not sides[0].absolute:
        return estimate_level(case.name).minus(estimate_level(case.reference))
    return estimate_weighted_mean([side.contrast.logs for side in sides], weights)
