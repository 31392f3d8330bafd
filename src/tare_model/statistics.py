"""The little statistics that the runner needs while it decides about more rounds. It cannot import SciPy."""

import bisect
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# The quantile costs more to work out with each degree of freedom, and falls by only 0.1% beyond this many.
MOST_FREEDOM = 1000
MOST_ROUNDS = 100_000
# Two rounds can agree to the last digit by chance, so their deviation counts as at least this share.
LEAST_DEVIATION_OF_TWO = 0.005
# A verdict counts as safe once the half-width is this share of the margin, or this share of the distance.
# To stop at the first verdict that chance offers would give too many false ones.
SAFE_SHARE_OF_MARGIN, SAFE_SHARE_OF_DISTANCE = 0.75, 0.7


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


def find_rounding_error(values: Sequence[float], steps: Sequence[float]) -> float:
    """Return how far rounding to these steps may have moved the values' mean. Values that scatter even it out."""
    scatter = standard_deviation(values) if len(values) > 1 else 0
    return max(0, math.fsum(steps) / len(steps) / 2 - scatter)


def have_ratios(*series: Mapping[int, float]) -> bool:
    return all(value > 0 for values in series for value in values.values())


def find_typical_size(*means: float) -> float:
    """Return what a difference is a share of, where a value of zero or below leaves no ratio."""
    return max(abs(mean) for mean in means) or 1e-100


@dataclass(frozen=True)
class Spread:
    """The standard deviation of so many rounds."""

    count: int
    deviation: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        return cls(len(values), standard_deviation(values) if len(values) > 1 else 0)

    @property
    def half_width(self) -> float:
        """That of one round, at 95%."""
        return t_95(min(self.count - 1, MOST_FREEDOM)) * self.deviation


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

    def choose_error(self, whole: Spread, first: Spread) -> tuple[float, int]:
        """Return the standard error of the mean with its degrees of freedom, from all the rounds and the pilot's."""
        deviation, freedom = whole.deviation, whole.count - 1
        if whole.count == 2:
            deviation = max(deviation, LEAST_DEVIATION_OF_TWO)
        elif first.count > 1 and not self.bounds_spread:
            freedom = first.count - 1
        elif first.count > 1 and first.half_width > whole.half_width:
            deviation, freedom = first.deviation, first.count - 1
        return deviation / math.sqrt(whole.count), freedom

    def standard_error(self, logs: Mapping[int, float]) -> tuple[float, int]:
        """Return it for the mean of two or more rounds' values, with its degrees of freedom."""
        first = [log for number, log in logs.items() if number <= self.rounds]
        return self.choose_error(Spread.of(list(logs.values())), Spread.of(first))

    def count_rounds_needed(self, mean: float, error: float, freedom: float, rounds: int, margin: float) -> int:
        """Return how many more rounds would give a safe verdict, if the mean and the spread stay as they are."""
        distance, room = abs(mean), math.log1p(margin / 100)
        # The interval must either leave out the reference or fit within the margin.
        enough = min(max(distance, room - distance), SAFE_SHARE_OF_MARGIN * room)
        enough = max(enough, SAFE_SHARE_OF_DISTANCE * distance)

        def is_enough(more: int) -> bool:
            # After a pilot, the interval keeps the pilot's degrees of freedom.
            later = max(1, round(freedom + (0 if self.rounds else more)))
            return t_95(min(later, MOST_FREEDOM)) * error * math.sqrt(rounds / (rounds + more)) <= enough

        return bisect.bisect_left(range(MOST_ROUNDS), True, key=is_enough)

    def half_width(self, logs: Mapping[int, float]) -> float:
        error, freedom = self.standard_error(logs)
        return t_95(freedom) * error


NO_PILOT = Pilot()
