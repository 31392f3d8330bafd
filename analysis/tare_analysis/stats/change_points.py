"""Finds the steps and slides in series of estimates, with a bound on false changes over all the series together.

The changes are placed by least squares, and their number is chosen by F tests of one fit against a larger one, as in
Bai and Perron, "Estimating and testing linear models with multiple structural changes", 1998. Bonferroni's rule over
the series and the possible places gives the critical values. docs/guides/history.md has the measured error rates.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from tare_analysis.stats.intervals import Estimate
from tare_analysis.stats.level_fits import Fit, Search
from tare_analysis.stats.scatter import NO_PRIOR, Prior, estimate_prior, expected_variances

FALSE_CHANGE_RATE = 0.05
# With fewer points, none is left over to show how much runs differ by chance.
FEWEST_POINTS = 3
# Each further move that a test adds at once gets this share of the false changes of the one before.
FURTHER_SHARE = 0.1
# Within a slide, a move of this many times its usual pace is a step of its own.
STEEP = 4
# A shift beside another, and below this share of it, is part of that one's shape.
BEND = 0.1
# A move smaller than this is an error of rounding.
LEAST_MOVE = 1e-8


@dataclass(frozen=True)
class Shift:
    """A move between two levels. `first` is the first point off the old level, and `last` the first on the new."""

    first: int
    last: int
    size: float

    def is_bend_of(self, other: "Shift") -> bool:
        """Return whether it only rounds off a corner of a far larger shift."""
        touches = self.last + 1 == other.first or other.last + 1 == self.first
        return touches and abs(self.size) < BEND * abs(other.size)


@dataclass(frozen=True)
class Course:
    # The fitted value at each point.
    levels: Sequence[float]

    @property
    def shifts(self) -> list[Shift]:
        """Neighbouring moves in one direction are one shift, since a slide that bends takes several to fit."""
        shifts = [
            Shift(places[0], places[-1], self.levels[places[-1]] - self.levels[places[0] - 1])
            for places in self.group_moves()
        ]
        return [shift for shift in shifts if not any(map(shift.is_bend_of, shifts))]

    def group_moves(self) -> Iterator[list[int]]:
        moves = dict(enumerate(np.diff(self.levels), 1))
        directions = {place: np.sign(move) if abs(move) > LEAST_MOVE else 0 for place, move in moves.items()}
        for direction, group in itertools.groupby(moves, directions.get):
            if direction:
                sizes = {place: abs(moves[place]) for place in group}
                limit = STEEP * np.median(list(sizes.values()))
                is_steep = {place: size > limit for place, size in sizes.items()}
                yield from (list(places) for _, places in itertools.groupby(sizes, is_steep.get))


def is_better(small: Fit, large: Fit, rate: float, prior: Prior) -> bool:
    added = small.freedom - large.freedom
    scatter, freedom = prior.moderate(large.residual / large.freedom, large.freedom)
    # A scatter below 1 would say that the runs agree better than their own rounds allow.
    statistic = max(small.residual - large.residual, 0) / added / max(scatter, 1)
    choices = max(math.exp(large.log_choices - small.log_choices), len(large.levels) - 1)
    share = (1 - FURTHER_SHARE) * FURTHER_SHARE ** (added - 1)
    return bool(fdtrc(added, freedom, statistic) * choices < rate * share)


def choose_fit(fits: Sequence[Fit], rate: float, prior: Prior) -> Fit:
    """A test may add several moves at once, since one explains a dip that recovers little better than none."""
    chosen = fits[0]
    for fit in fits[1:]:
        if is_better(chosen, fit, rate, prior):
            chosen = fit
    return chosen


def find_courses(series: Sequence[Sequence[Estimate]]) -> list[Course]:
    """Return each series' course. If all are steady, any has a shift at most 5 times in 100."""
    rate = FALSE_CHANGE_RATE / max(1, sum(len(points) >= FEWEST_POINTS for points in series))
    # Only a series with intervals has a scatter that can be set beside another's.
    searched = [
        (
            Search(np.array([point.mean for point in points]), expected_variances(points)).list_fits(),
            any(point.freedom and point.error for point in points),
        )
        for points in series
    ]
    alone = [choose_fit(fits, rate, NO_PRIOR) for fits, has_intervals in searched if has_intervals]
    prior = estimate_prior([(fit.residual / fit.freedom, fit.freedom) for fit in alone if fit.freedom and fit.residual])
    return [Course(choose_fit(fits, rate, prior if known else NO_PRIOR).levels) for fits, known in searched]
