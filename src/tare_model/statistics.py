"""The little statistics that the runner and the report share. The runner works on boards that have no SciPy."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# Something measured or worked out, by round.
ByRound = Mapping[int, float]
# Two rounds can agree to the last digit by chance, so their deviation counts as at least this share.
LEAST_DEVIATION_OF_TWO = 0.005


def regularized_beta(x: float, a: float, b: float) -> float:
    """Evaluate the continued fraction of Abramowitz and Stegun, 26.5.8, from its far end."""
    if x > (a + 1) / (a + b + 2):
        return 1 - regularized_beta(1 - x, b, a)
    fraction = 1.0
    for m in range(60, -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        fraction = 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / (1 + even / fraction)
    return (
        math.pow(x, a)
        * math.pow(1 - x, b)
        * math.exp(math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b))
        / fraction
    )


def t_tail(t: float, freedom: float) -> float:
    """Return the chance that Student's variable is above t, which is not negative."""
    return regularized_beta(freedom / (freedom + t * t), freedom / 2, 0.5) / 2


@functools.cache
def t_quantile(freedom: float, tail: float = 0.025) -> float:
    """Return the t that has this chance above it, by Newton's method. From below, that never overshoots."""
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(freedom * math.pi)
    t, step = 1.0, math.inf
    while step > 1e-9 * t:
        t += (step := (t_tail(t, freedom) - tail) / scale * (1 + t * t / freedom) ** ((freedom + 1) / 2))
    return t


def standard_deviation(values: Sequence[float]) -> float:
    mean = math.fsum(values) / len(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


def have_ratios(*series: ByRound) -> bool:
    return all(value > 0 for values in series for value in values.values())


@dataclass(frozen=True)
class Pilot:
    """The first rounds of a run whose own noise decided how many followed, and how an interval allows for that.

    Such a run tends to stop when its noise happens to look small, so the ordinary interval would be too narrow.
    """

    # With none, the number of rounds was fixed, and the interval is the ordinary one.
    rounds: int = 0
    # If so, the interval is never narrower than that of Stein, "A two-sample test for a linear hypothesis whose power
    # is independent of the variance", 1945. If not, it only keeps the pilot's degrees of freedom.
    bounds_spread: bool = False

    def standard_error(self, values: ByRound) -> tuple[float, int]:
        """Return it for the mean of two or more rounds' values, with its degrees of freedom."""
        first = [value for number, value in values.items() if number <= self.rounds]
        deviation, freedom = standard_deviation(list(values.values())), len(values) - 1
        if len(values) == 2:
            deviation = max(deviation, LEAST_DEVIATION_OF_TWO)
        elif len(first) > 1 and not self.bounds_spread:
            freedom = len(first) - 1
        elif len(first) > 1:
            spreads = (deviation, freedom), (standard_deviation(first), len(first) - 1)
            deviation, freedom = max(spreads, key=lambda spread: spread[0] * t_quantile(spread[1]))
        return deviation / math.sqrt(len(values)), freedom


NO_PILOT = Pilot()
