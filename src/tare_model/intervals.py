"""An estimate, its interval in percent of a reference, and the one rule by which every verdict is given."""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from tare_model.statistics import NO_PILOT, ByRound, Pilot, t_quantile


class Verdict(StrEnum):
    """The words of summary.csv. Causes, claims and the gate have words of their own for a `Position`."""

    BASELINE = "baseline"
    SLOWER = "slower"
    FASTER = "faster"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"
    EMULATED = "emulated"
    FAILED = "failed"
    SKIPPED = "skipped"
    UNFINISHED = "unfinished"


class Position(Enum):
    """Where a whole interval lies in relation to a range."""

    BELOW = auto()
    WITHIN = auto()
    ABOVE = auto()
    # It reaches across an end of the range, or there is no interval.
    OPEN = auto()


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

    def position(self, low: float = -math.inf, high: float = math.inf) -> Position:
        # Floating point must not move an end that equals a limit beyond it.
        low, high = low - 1e-9, high + 1e-9
        if self.high < low or self.low > high:
            return Position.BELOW if self.high < low else Position.ABOVE
        return Position.WITHIN if low <= self.low and self.high <= high else Position.OPEN

    def verdict(self, margin: float, least: float = math.inf) -> Verdict:
        """A sure difference of over `least` percent is named even if it lies within the margin."""
        side = {Position.BELOW: Verdict.SLOWER, Position.ABOVE: Verdict.FASTER}.get(self.position(100, 100))
        is_small = self.position(100 - margin, 100 + margin) == Position.WITHIN
        if is_small and not (side and abs(self.relative - 100) > least):
            return Verdict.EQUIVALENT
        return side or Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class Estimate:
    """A mean of logarithms, with its standard error and that error's degrees of freedom."""

    mean: float = math.nan
    error: float = math.nan
    freedom: float = 0
    # How far the tool's rounding may have moved the mean.
    rounding: float = 0

    @classmethod
    def of(cls, logs: ByRound, pilot: Pilot = NO_PILOT) -> "Estimate":
        if not logs:
            return cls()
        mean = math.fsum(logs.values()) / len(logs)
        return cls(mean, *pilot.standard_error(logs)) if len(logs) > 1 else cls(mean)

    def plus(self, other: "Estimate", weight: float = 1) -> "Estimate":
        """For independent estimates, with Welch and Satterthwaite's degrees of freedom. The weight is 1 or -1."""
        mean = self.mean + weight * other.mean
        if not (self.freedom and other.freedom):
            return Estimate(mean)
        error = math.hypot(self.error, other.error)
        freedom = 1 / sum((one.error / error) ** 4 / one.freedom for one in (self, other)) if error else 1
        return Estimate(mean, error, freedom, self.rounding + other.rounding)

    def minus(self, other: "Estimate") -> "Estimate":
        return self.plus(other, -1)

    def half_width(self, comparisons: int = 1) -> float:
        """With several comparisons, Bonferroni's rule makes all their intervals hold together 95 times in 100."""
        half = t_quantile(self.freedom, 0.025 / max(1, comparisons)) * self.error if self.freedom else math.nan
        # Rounding keeps the order of values. So it can make a tie of a difference, but no difference of a tie.
        return half + self.rounding if abs(self.mean) <= max(half, self.rounding / 4) else half

    def interval(self, comparisons: int = 1) -> Interval:
        return Interval.around(self.mean, self.half_width(comparisons))
