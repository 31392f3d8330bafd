"""Performance relative to native, with its interval and verdict."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


class Verdict(StrEnum):
    BASELINE = "baseline"
    SLOWER = "slower"
    FASTER = "faster"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"
    EMULATED = "emulated"
    FAILED = "failed"
    SKIPPED = "skipped"
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Interval:
    """In percent of native. What the rounds cannot give is NaN."""

    relative: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def verdict(self, margin: float) -> Verdict:
        if self.low >= 100 - margin and self.high <= 100 + margin:
            return Verdict.EQUIVALENT
        if self.high < 100:
            return Verdict.SLOWER
        return Verdict.FASTER if self.low > 100 else Verdict.INCONCLUSIVE


def paired_interval(values: ArrayLike, native: ArrayLike, better: str) -> Interval:
    """A 95% t interval on the log ratios of the same rounds. Below 100 is worse for rates and times alike."""
    logs = np.log(np.divide(values, native) if better == "higher" else np.divide(native, values))
    if len(logs) == 0:
        return Interval()
    centre = logs.mean()
    half = stdtrit(len(logs) - 1, 0.975) * logs.std(ddof=1) / math.sqrt(len(logs)) if len(logs) > 1 else math.nan
    return Interval(*(100 * math.exp(min(point, 700)) for point in (centre, centre - half, centre + half)))


def outliers(values: ArrayLike) -> list[bool]:
    """By Iglewicz and Hoaglin's modified z-score above 3.5, and at least 10% from the median."""
    logs = np.log(values)
    distance = np.abs(logs - np.median(logs))
    return [bool(len(logs) >= 4 and one > max(3.5 * np.median(distance) / 0.6745, math.log(1.1))) for one in distance]
