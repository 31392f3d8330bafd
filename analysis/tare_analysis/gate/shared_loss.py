"""The mean of a platform's figures, which shows a loss that they share even when each alone is too noisy."""

from collections import Counter
from collections.abc import Sequence

from tare_analysis.gate.matching import Match
from tare_analysis.gate.sides import Side
from tare_analysis.stats.intervals import Estimate

FEWEST_FIGURES = 3
# A figure with fewer degrees of freedom than this, beside others that have more, would leave the mean with as few.
FEWEST_DEGREES = 3


def group_by_platform(matches: Sequence[Match]) -> list[list[tuple[Side, Side]]]:
    """Return the old and new side of each figure that has an interval in both runs, by host and platform."""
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


def estimate_shared(sides: Sequence[Side]) -> Estimate:
    """Weigh each benchmark equally, since the metrics of one often say the same."""
    results, platform = sides[0].results, sides[0].key[0]
    metrics = Counter(side.key[1] for side in sides)
    weights = [1 / (len(metrics) * metrics[side.key[1]]) for side in sides]

    def estimate_level(name: str) -> Estimate:
        return Estimate.of_weighted_mean([results.levels(name, *side.key[1:]) for side in sides], weights)

    if sides[0].absolute:
        return estimate_level(platform)
    if results.is_unpaired(platform):
        return estimate_level(platform).minus(estimate_level(results.reference))
    return Estimate.of_weighted_mean([results.logs(*side.key) for side in sides], weights)
