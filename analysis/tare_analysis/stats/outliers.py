"""Finds the values that lie far from their fellows."""

import math

import numpy as np
from numpy.typing import ArrayLike


def outliers(values: ArrayLike) -> list[bool]:
    """By Iglewicz and Hoaglin's modified z-score above 3.5, and at least 10% from the median."""
    numbers = np.asarray(values, dtype=float)
    # With zero among them, they count as shares of their median. If most are zero, any other would stand out.
    if numbers.min() <= 0 and not np.median(numbers):
        return [False] * len(numbers)
    logs = np.log(numbers) if numbers.min() > 0 else numbers / np.median(numbers)
    distance = np.abs(logs - np.median(logs))
    limit = max(3.5 * float(np.median(distance)) / 0.6745, math.log(1.1))
    return [bool(len(logs) >= 4 and one > limit) for one in distance]
