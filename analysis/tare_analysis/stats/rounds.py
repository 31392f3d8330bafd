"""What a number of rounds can show: how rare a stall they may miss, and how many would settle an open figure."""

import bisect
import math

from tare_analysis.stats.intervals import Estimate, t_quantile

MOST_ROUNDS = 100_000


def rarest_stall_seen(trials: int) -> float:
    """Return the lowest rate at which a stall shows in that many trials, 95 times in 100."""
    return 1 - math.pow(0.05, 1 / trials)


def rounds_to_settle(estimate: Estimate, rounds: int, margin: float) -> int:
    """Return the rounds in all that would give a verdict, if the mean and the spread stay as they are."""
    spread = estimate.error * math.sqrt(rounds)
    # The interval must either leave out zero or fit within the margin, and the easier of the two will do.
    room = min(math.log1p(margin / 100) - estimate.mean, estimate.mean - math.log1p(-min(margin, 99) / 100))
    half_width = max(abs(estimate.mean), room)

    def is_settled(count: int) -> bool:
        # An interval that rests on the pilot's spread keeps the pilot's degrees of freedom.
        freedom = estimate.freedom if estimate.freedom < rounds - 1 else count - 1
        return t_quantile(freedom) * spread / math.sqrt(count) <= half_width

    counts = range(rounds + 1, max(MOST_ROUNDS, rounds + 1) + 1)
    return counts[min(bisect.bisect_left(counts, True, key=is_settled), len(counts) - 1)]
