"""Performance relative to a reference, with its interval and verdict."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from tare_model.statistics import NO_PILOT, Pilot

# Something measured or worked out, by round.
Series = Mapping[int, float]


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
    """In percent of the reference. What the rounds cannot give is NaN."""

    relative: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def around(cls, centre: float, half: float) -> "Interval":
        """From a logarithm and its half width."""
        return cls(*(100 * math.exp(min(point, 700)) for point in (centre, centre - half, centre + half)))

    @classmethod
    def of_share(cls, centre: float, half: float) -> "Interval":
        """From a change as a share of the reference, and its half width."""
        return cls(*(100 * (1 + point) for point in (centre, centre - half, centre + half)))

    def verdict(self, margin: float) -> Verdict:
        if self.low >= 100 - margin and self.high <= 100 + margin:
            return Verdict.EQUIVALENT
        if self.high < 100:
            return Verdict.SLOWER
        return Verdict.FASTER if self.low > 100 else Verdict.INCONCLUSIVE


@functools.cache
def t_quantile(freedom: float, tail: float = 0.025) -> float:
    return float(stdtrit(freedom, 1 - tail))


@dataclass(frozen=True)
class Estimate:
    """A mean of logarithms, with its standard error and that error's degrees of freedom."""

    mean: float = math.nan
    error: float = math.nan
    freedom: float = 0
    # How far the tool's rounding may have moved the mean.
    rounding: float = 0

    @classmethod
    def of(cls, logs: Series, pilot: Pilot = NO_PILOT) -> "Estimate":
        if not logs:
            return cls()
        mean = math.fsum(logs.values()) / len(logs)
        return cls(mean, *pilot.standard_error(logs)) if len(logs) > 1 else cls(mean)

    @classmethod
    def of_weighted_mean(cls, series: Sequence[Series], weights: Sequence[float]) -> "Estimate":
        """Return the weighted sum of the series' means. They may differ in their rounds, and be correlated within one.

        The error is the jackknife's, which leaves out one round of all the series at a time.
        """
        means = [math.fsum(logs.values()) / len(logs) for logs in series]
        shifts: dict[int, float] = {}
        for logs, weight, mean in zip(series, weights, means, strict=True):
            for number, log in logs.items():
                shift = weight * (log - mean) / math.sqrt(len(logs) * (len(logs) - 1))
                shifts[number] = shifts.get(number, 0) + shift
        total = math.fsum(weight * mean for weight, mean in zip(weights, means, strict=True))
        return cls(total, math.hypot(*shifts.values()), min(map(len, series)) - 1)

    def minus(self, other: "Estimate") -> "Estimate":
        """For independent estimates, with Welch and Satterthwaite's degrees of freedom."""
        if not (self.freedom and other.freedom):
            return Estimate(self.mean - other.mean)
        error = math.hypot(self.error, other.error)
        freedom = 1 / sum((one.error / error) ** 4 / one.freedom for one in (self, other)) if error else 1
        return Estimate(self.mean - other.mean, error, freedom, self.rounding + other.rounding)

    def half_width(self, tail: float = 0.025) -> float:
        half = t_quantile(self.freedom, tail) * self.error if self.freedom else math.nan
        # Rounding keeps the order of values. So it can make a tie of a difference, but no difference of a tie.
        return half + self.rounding if abs(self.mean) <= max(half, self.rounding / 4) else half

    def interval(self) -> Interval:
        return Interval.around(self.mean, self.half_width())


def log_ratios(values: Series, native: Series, better: str) -> dict[int, float]:
    """For the rounds that both have. Below zero is worse for rates and times alike."""
    sign = 1 if better == "higher" else -1
    return {n: sign * (math.log(value) - math.log(native[n])) for n, value in values.items() if n in native}


def paired_interval(values: ArrayLike, native: ArrayLike, better: str) -> Interval:
    """A 95% t interval on the log ratios of the same rounds."""
    own, base = (dict(enumerate(np.asarray(one, dtype=float).tolist(), 1)) for one in (values, native))
    return Estimate.of(log_ratios(own, base, better)).interval()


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
