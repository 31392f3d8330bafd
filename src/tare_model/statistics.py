"""The little statistics that the runner needs while it decides about more rounds. It cannot import SciPy."""

import functools
import math
from collections.abc import Sequence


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
