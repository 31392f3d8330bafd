"""The little statistics that the runner needs while it decides about more rounds. It cannot import SciPy."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


def t_coverage(t: float, freedom: int) -> float:
    """Return the chance that Student's variable lies within t of zero: Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total


@functools.cache
def t_95(freedom: int) -> float:
    """Return the half-width of a 95% t interval, in standard errors."""
    low, high = 1.9, 13.0
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if t_coverage(middle, freedom) < 0.95 else (low, middle)
    return high


def standard_deviation(values: Sequence[float]) -> float:
    mean = math.fsum(values) / len(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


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

    def standard_error(self, logs: Mapping[int, float]) -> tuple[float, int]:
        """Return it for the mean of two or more rounds' values, with its degrees of freedom."""
        whole, first = list(logs.values()), [log for number, log in logs.items() if number <= self.rounds]
        spread, freedom = standard_deviation(whole), len(whole) - 1
        if len(first) > 1 and not self.bounds_spread:
            freedom = len(first) - 1
        elif len(first) > 1 and t_95(len(first) - 1) * standard_deviation(first) > t_95(freedom) * spread:
            spread, freedom = standard_deviation(first), len(first) - 1
        return spread / math.sqrt(len(whole)), freedom

    def half_width(self, logs: Mapping[int, float]) -> float:
        error, freedom = self.standard_error(logs)
        return t_95(freedom) * error


NO_PILOT = Pilot()
