"""Compares a figure that has no ratio, since one of its values is zero or below, by its differences."""

import math
import statistics
from dataclasses import dataclass, replace

from tare_analysis.results import Key, Results
from tare_analysis.stats.intervals import Estimate, Series
from tare_model.statistics import NO_PILOT, Pilot, find_typical_size


def estimate_shares(values: Series, size: float, pilot: Pilot = NO_PILOT) -> Estimate:
    estimate = Estimate.of({number: value / size for number, value in values.items()}, pilot)
    # Nothing but zeros is no agreement by chance.
    return estimate if any(values.values()) or not estimate.freedom else replace(estimate, error=0)


@dataclass(frozen=True)
class Difference:
    """A platform's values less the reference's, in the rounds that both have."""

    results: Results
    key: Key

    @property
    def sides(self) -> tuple[Series, Series]:
        platform, benchmark, metric = self.key
        own, other = (
            self.results.series.get((each, benchmark, metric), {}) for each in (platform, self.results.reference)
        )
        if self.results.is_unpaired(platform):
            return own, other
        rounds = [number for number in own if number in other]
        return {number: own[number] for number in rounds}, {number: other[number] for number in rounds}

    @property
    def means(self) -> list[float]:
        return [statistics.fmean(values.values()) for values in self.sides if values]

    @property
    def size(self) -> float:
        return find_typical_size(0, *self.means)

    def estimate(self, size: float) -> Estimate:
        """Return it as a share of that size, and above zero if it is for the better. Then it reads like a log ratio."""
        (own, other), results = self.sides, self.results
        signed_size = size * results.sign(*self.key[1:])
        if results.is_unpaired(self.key[0]):
            estimate = estimate_shares(own, signed_size).minus(estimate_shares(other, signed_size))
        else:
            gaps = {number: value - other[number] for number, value in own.items()}
            estimate = estimate_shares(gaps, signed_size, results.request.pilot)
        return replace(estimate, rounding=sum(results.rounding_errors(*self.key)) / size)

    def in_unit(self) -> tuple[float, float, float]:
        """Return how much more the platform has, with the ends of its 95% interval."""
        estimate = self.estimate(self.size)
        mean, half = estimate.mean * self.size * self.results.sign(*self.key[1:]), estimate.half_width() * self.size
        return mean, mean - half, mean + half


def estimate_contrast(results: Results, key: Key) -> Estimate:
    """Return what a figure's verdict rests on: its ratio if it has one, and otherwise its difference."""
    if results.has_ratio(*key):
        return results.estimate(*key)
    difference = Difference(results, key)
    return difference.estimate(difference.size)


def count_pairs(results: Results, key: Key) -> int:
    return len(Difference(results, key).sides[0])


def has_interval(results: Results, key: Key) -> bool:
    return key[0] != results.reference and not math.isnan(estimate_contrast(results, key).half_width())
