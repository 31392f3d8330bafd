"""Splits a cost into points. A cost is how much longer the same work takes, in percent of the reference's time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tare_analysis.factors import Factor, is_score
from tare_analysis.results import Results
from tare_analysis.units import is_speed
from tare_model.benchmark import Metric
from tare_model.intervals import Estimate


@dataclass(frozen=True)
class Points:
    """What the rounds cannot give is NaN."""

    size: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.size)

    def as_factor(self, metric: Metric) -> Factor:
        """Return a whole cost as every other view has it."""
        sign = -1 if is_score(metric) else 1
        low, high = sorted(1 + sign * end / 100 for end in (self.low, self.high))
        return Factor(1 + sign * self.size / 100, low, high, is_speed(metric.unit))

    def stands_out(self, margin: float) -> bool:
        """Return whether it is surely not zero, and may be larger than the margin."""
        return (self.low > 0 and self.high > margin) or (self.high < 0 and self.low < -margin)


@dataclass(frozen=True)
class Costs:
    """The costs of one metric on the cases of a run."""

    results: Results
    benchmark: str
    metric: str

    @property
    def sign(self) -> int:
        """It is 1 for a score, whose cost is how much lower it is."""
        return 1 if is_score(self.results.metric(self.benchmark, self.metric)) else -1

    def from_log(self, log: float) -> float:
        return -self.sign * 100 * math.expm1(min(self.sign * log, 700))

    def of(self, case: str) -> Points:
        """Return a case's cost, with the interval that the summary gives it."""
        estimate = self.results.compare((case, self.benchmark, self.metric)).ratio
        mean, half = estimate.mean, estimate.half_width()
        return Points(*map(self.from_log, (mean, mean + half, mean - half)))

    def combine(self, added: Sequence[str], subtracted: Sequence[str], comparisons: int = 1) -> Points:
        """Return the sum of some cases' costs less that of others, over the rounds that all of them have.

        Each round's share of the error is taken along the tangent (the delta method), so the pairing is kept.
        """
        terms = [
            (weight, self.results.compare((case, self.benchmark, self.metric)).logs)
            for weight, cases in ((1, added), (-1, subtracted))
            for case in cases
        ]
        by_round = dict.fromkeys(sorted(set.intersection(*(set(logs) for _, logs in terms))), 0.0)
        for weight, logs in terms if by_round else []:
            mean = math.fsum(logs[number] for number in by_round) / len(by_round)
            cost = self.from_log(mean)
            slope = self.sign * cost - 100
            for number in by_round:
                by_round[number] += weight * (cost + slope * (logs[number] - mean))
        estimate = Estimate.of(by_round, self.results.measured.pilot)
        size, half = estimate.mean, estimate.half_width(comparisons)
        return Points(size, size - half, size + half)
