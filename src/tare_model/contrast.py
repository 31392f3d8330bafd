"""Weights over cases, in one metric. Every ratio that Tare gives, from a figure to a claim, is such a contrast."""

import functools
import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from tare_model import rounding
from tare_model.intervals import Estimate, Interval
from tare_model.statistics import NO_PILOT, ByRound, Pilot, have_ratios


@dataclass(frozen=True)
class Term:
    """One case's part in a contrast."""

    weight: float
    values: ByRound
    # What each value was rounded to, where that is known.
    steps: ByRound = field(default_factory=dict)
    # Terms with the same text here took turns, and are paired by round. Others share only the rounds' numbers.
    batch: str = ""


@dataclass(frozen=True)
class Contrast:
    """A case against its reference has the weights 1 and -1. A weight of 1 alone gives the case's own level."""

    terms: Sequence[Term]
    # It is 1 if higher is better, and otherwise -1. So an estimate is above zero if it is for the better.
    sign: int = 1
    pilot: Pilot = NO_PILOT
    # The values are times, which a clock may have counted in ticks.
    is_time: bool = False
    # Its verdict rests on the difference even if there is a ratio.
    prefers_difference: bool = False

    @functools.cached_property
    def has_ratio(self) -> bool:
        """With a value of zero or below, the differences are judged instead."""
        return have_ratios(*(term.values for term in self.terms))

    @property
    def is_judged_by_ratio(self) -> bool:
        return self.has_ratio and not self.prefers_difference

    @functools.cached_property
    def batches(self) -> list[tuple[list[int], list[Term]]]:
        """Each batch's terms, after the rounds that all of them have."""
        names = dict.fromkeys(term.batch for term in self.terms)
        groups = ([term for term in self.terms if term.batch == name] for name in names)
        return [([n for n in terms[0].values if all(n in term.values for term in terms)], terms) for terms in groups]

    @property
    def rounds(self) -> int:
        return len(self.batches[0][0])

    @functools.cached_property
    def size(self) -> float:
        """What a difference is a share of: the largest of the cases' means."""
        paired = ([term.values[n] for n in rounds] for rounds, terms in self.batches for term in terms if rounds)
        return max((abs(statistics.fmean(values)) for values in paired), default=0) or 1e-100

    def add_up(self, level: Callable[[float], float]) -> list[dict[int, float]]:
        """Return, for each batch and round, the weighted sum of the values' levels."""
        return [
            {n: self.sign * math.fsum(term.weight * level(term.values[n]) for term in terms) for n in rounds}
            for rounds, terms in self.batches
        ]

    @functools.cached_property
    def logs(self) -> dict[int, float]:
        """The logarithm of each round's ratio, if there is one. A batch after the first counts with its mean."""
        first, *others = self.add_up(math.log) if self.has_ratio else [{}]
        offset = sum(Estimate.of(sums).mean for sums in others)
        return {number: log + offset for number, log in first.items()} if all(others) else {}

    def estimate_sum(self, level: Callable[[float], float]) -> Estimate:
        estimates = []
        for sums in (batches := self.add_up(level)):
            estimate = Estimate.of(sums, NO_PILOT if batches[1:] else self.pilot)
            # Nothing but zeros is no agreement by chance.
            is_zero = estimate.freedom and not self.has_ratio and not any(sums.values())
            estimates.append(replace(estimate, error=0) if is_zero else estimate)
        return functools.reduce(Estimate.plus, estimates)

    def list_rounding_errors(self) -> list[float]:
        """Return how far rounding may have moved each term, in the metric's unit."""
        terms, tick = self.terms, 0.0
        if self.is_time and len(terms) == 2:
            tick = rounding.find_hidden_step(terms[0].values, terms[1].values, max(terms[0].steps.values(), default=0))
        return [abs(term.weight) * rounding.find_error(term.values, term.steps, tick) for term in terms]

    def estimate_share(self, size: float) -> Estimate:
        """Return the difference as a share of that size, which then reads like the logarithm of a ratio."""
        return replace(self.estimate_sum(lambda value: value / size), rounding=sum(self.list_rounding_errors()) / size)

    @functools.cached_property
    def ratio(self) -> Estimate:
        """The logarithm of the ratio, or nothing but NaN if there is none."""
        if not (estimate := self.estimate_sum(math.log) if self.has_ratio else Estimate()).freedom:
            return estimate
        errors = zip(self.list_rounding_errors(), self.terms, strict=True)
        return replace(estimate, rounding=sum(error / statistics.fmean(term.values.values()) for error, term in errors))

    @functools.cached_property
    def estimate(self) -> Estimate:
        """What its verdict rests on: the ratio, or else the difference."""
        return self.ratio if self.is_judged_by_ratio else self.estimate_share(self.size)

    def difference_in_unit(self) -> tuple[float, float, float]:
        """Return the weighted sum of the means, with the ends of its 95% interval."""
        estimate = self.estimate_share(self.size)
        mean, half = estimate.mean * self.size * self.sign, estimate.half_width() * self.size
        return mean, mean - half, mean + half

    def level_in_unit(self) -> tuple[float, float, float]:
        """Return one case's geometric mean and its 95% interval. With a value of zero or below, the mean is plain."""
        if not self.has_ratio:
            return self.difference_in_unit()
        found = Interval.around(self.sign * self.ratio.mean, self.ratio.half_width())
        return found.relative / 100, found.low / 100, found.high / 100
