"""Finds the steps and slides in series of estimates, with a bound on false changes over all the series together.

The changes are placed by least squares, and their number is chosen by F tests of one fit against a larger one, as in
Bai and Perron, "Estimating and testing linear models with multiple structural changes", 1998. Bonferroni's rule over
the series and the possible places gives the critical values. docs/figures.md has the measured error rates.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import fdtrc

from tare_analysis.stats.level_fits import Fit, Search
from tare_analysis.stats.scatter import NO_PRIOR, Prior, estimate_prior, expected_variances
from tare_analysis.stats.stray_runs import find_stray_runs
from tare_model.intervals import Estimate

FALSE_CHANGE_RATE = 0.05
# Chance gives a stray run in this share of the histories.
STRAY_RATE = 0.002
# With fewer points, none is left over to show how much runs differ by chance.
FEWEST_POINTS = 3
# Each further move that a test adds at once gets this share of the false changes of the one before.
FURTHER_SHARE = 0.1
# But a test of many moves keeps this share over the square of their number, or a long staircase would pass for a slide.
LEAST_SHARE = 0.01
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
    # The fitted value at each point but the stray ones, by its place.
    fitted: dict[int, float]
    # By its place, the distance from the level of each stray point.
    strays: dict[int, float] = field(default_factory=dict)

    @property
    def levels(self) -> list[float]:
        """The fitted value at each point. A stray one has that of the point before."""
        places = range(max(self.fitted) + 1)
        return list(
            itertools.accumulate(places[1:], lambda last, at: self.fitted.get(at, last), initial=self.fitted[0])
        )

    @property
    def shifts(self) -> list[Shift]:
        """Neighbouring moves in one direction are one shift, since a slide that bends takes several to fit."""
        places, levels = list(self.fitted), list(self.fitted.values())
        shifts = [Shift(moves[0], moves[-1], levels[moves[-1]] - levels[moves[0] - 1]) for moves in self.group_moves()]
        return [
            replace(shift, first=places[shift.first], last=places[shift.last])
            for shift in shifts
            if not any(map(shift.is_bend_of, shifts))
        ]

    def group_moves(self) -> Iterator[list[int]]:
        moves = dict(enumerate(np.diff(list(self.fitted.values())), 1))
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
    choices = max(math.exp(min(large.log_choices - small.log_choices, 700)), len(large.levels) - 1)
    share = max((1 - FURTHER_SHARE) * FURTHER_SHARE ** (added - 1), LEAST_SHARE / added**2)
    return bool(fdtrc(added, freedom, statistic) * choices < rate * share)


class Fitting:
    """One series, and the fits of its points but the stray ones."""

    def __init__(self, points: Sequence[Estimate], share: float) -> None:
        """`share` is this series' part of the false findings of the whole history."""
        self.values, self.variances = np.array([point.mean for point in points]), expected_variances(points)
        # Only a series with intervals has a scatter that can be set beside another's.
        self.has_intervals = any(point.freedom and point.error for point in points)
        self.share = share
        self.leave_out(find_stray_runs(self.values, self.variances))
        # To leave out runs that chance explains would make the rest look calmer than they are.
        while self.strays and len(confirmed := self.confirm_strays()) < len(self.strays):
            self.leave_out(confirmed)

    def leave_out(self, strays: list[int]) -> None:
        self.strays, self.places = strays, np.delete(np.arange(len(self.values)), strays)
        self.fits = Search(self.values[self.places], self.variances[self.places]).list_fits()

    def confirm_strays(self) -> list[int]:
        """Each must be too far off for chance, and so must all together, among all the ways to choose so many."""
        fit, count = self.choose_fit(NO_PRIOR), len(self.strays)
        distances = np.array(list(self.follow(fit).strays.values()))
        # The level that a run is measured from has an error of its own.
        scatter = max(fit.residual / fit.freedom, 1) * len(self.places) / fit.freedom
        statistics = distances**2 / self.variances[self.strays] / scatter
        is_far = fdtrc(1, fit.freedom, statistics) * len(self.values) < STRAY_RATE
        if not is_far.all():
            return list(itertools.compress(self.strays, is_far))
        chance, choices = fdtrc(count, fit.freedom, statistics.mean()), math.comb(len(self.values), count) * count**2
        if not chance or math.log(chance) + math.log(choices) < math.log(self.share * STRAY_RATE):
            return self.strays
        return [at for at in self.strays if at != self.strays[statistics.argmin()]]

    def choose_fit(self, prior: Prior) -> Fit:
        """A test may add several moves at once, since one explains a dip that recovers little better than none."""
        chosen = self.fits[0]
        for fit in self.fits[1:]:
            if is_better(chosen, fit, self.share * FALSE_CHANGE_RATE, prior):
                chosen = fit
        return chosen

    def follow(self, fit: Fit) -> Course:
        course = Course(dict(zip(self.places.tolist(), fit.levels, strict=True)))
        levels = course.levels
        # Beside a step, a run may belong to either level.
        sides = {at: (self.values[at] - levels[at], self.values[at] - levels[at + 1]) for at in self.strays}
        return replace(course, strays={at: float(min(distances, key=abs)) for at, distances in sides.items()})


def find_courses(series: Sequence[Sequence[Estimate]]) -> list[Course]:
    """Return each series' course. If all are steady, any has a shift at most 5 times in 100."""
    share = 1 / max(1, sum(len(points) >= FEWEST_POINTS for points in series))
    fittings = [Fitting(points, share) for points in series]
    alone = [each.choose_fit(NO_PRIOR) for each in fittings if each.has_intervals]
    prior = estimate_prior([(fit.residual / fit.freedom, fit.freedom) for fit in alone if fit.freedom and fit.residual])
    return [each.follow(each.choose_fit(prior if each.has_intervals else NO_PRIOR)) for each in fittings]
