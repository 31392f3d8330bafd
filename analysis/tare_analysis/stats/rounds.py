"""What a number of rounds can show: how rare a stall they may miss."""

import math


def rarest_stall_seen(trials: int) -> float:
    """Return the lowest rate at which a stall shows in that many trials, 95 times in 100."""
    return 1 - math.pow(0.05, 1 / trials)
