"""Fits a series with a level that moves by steps and straight slides, by weighted least squares."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tare_analysis.stats.scatter import Vector
from tare_analysis.stats.stray_runs import estimate_calm_scatter

# The search for slides is slow, so a fit with more moves than this has only steps, of which there may be any number.
MOST_WITH_SLIDES = 12
MOST_PASSES = 10
# The search ends once this many more moves have given no better fit. A dip that recovers needs two.
PATIENCE = 3
# But it goes on while the scatter is this many times what neighbouring runs show, since many moves mask one another.
UNEXPLAINED = 1.5
SHORTEST_SLIDE = 3
# Slides get this share of the false changes, and so one must fit clearly better than a step to be chosen.
SLIDES_SHARE = 0.2


def find_deviance(residual: float | Vector, count: int) -> Vector:
    """Return -2 times the log likelihood, with the scatter that fits best, but none below 1."""
    scatter = np.maximum(residual / count, 1)
    deviance: Vector = count * np.log(scatter) + residual / scatter
    return deviance


@dataclass(frozen=True)
class Fit:
    # The candidates of the search that it is made of.
    moves: Sequence[int]
    # The fitted value at each point.
    levels: list[float]
    # The weighted sum of the squared residuals.
    residual: float
    # The logarithm of the number of such fits that chance had to choose from.
    log_choices: float

    @property
    def freedom(self) -> int:
        return len(self.levels) - 1 - len(self.moves)

    @property
    def cost(self) -> float:
        return float(find_deviance(self.residual, len(self.levels))) + 2 * self.log_choices


def sum_tails(values: Vector) -> Vector:
    """Return the sum from each row to the end, with one more row for the empty sum."""
    sums: Vector = np.cumsum(np.concatenate([np.zeros_like(values[:1]), values[::-1]]), axis=0)
    return sums[::-1]


class Search:
    """A candidate move is 0 before its first point, and rises evenly to 1 at its last. A step has one point."""

    def __init__(self, values: Vector, variances: Vector) -> None:
        self.weights, self.places = variances**-0.5, np.arange(len(values), dtype=float)
        self.values, self.calm_scatter = values * self.weights, estimate_calm_scatter(values, variances)
        starts, lasts = np.triu_indices(len(values), 1)
        is_wanted = (lasts - starts == 1) | (lasts - starts >= SHORTEST_SLIDE)
        self.firsts, self.ends = starts[is_wanted] + 1, lasts[is_wanted] + 1
        self.lengths = self.ends - self.firsts
        is_step = self.lengths == 1
        choices = np.where(is_step, is_step.sum() / (1 - SLIDES_SHARE), (~is_step).sum() / SLIDES_SHARE)
        self.log_choices = np.log(choices)
        tails = sum_tails(self.places[:, None] ** [0, 1, 2] / variances[:, None])
        within, start = (tails[self.firsts] - tails[self.ends]).T, self.firsts - 1
        rising = (within[2] - 2 * start * within[1] + start**2 * within[0]) / self.lengths**2
        self.squared_norms = rising + tails[self.ends, 0]

    def multiply(self, columns: Vector) -> Vector:
        """Return each weighted candidate times each column. A slide is a mean of steps, so running sums do it."""
        tails = sum_tails(sum_tails(columns * self.weights[:, None])[:-1])
        products: Vector = (tails[self.firsts] - tails[self.ends]) / self.lengths[:, None]
        return products

    def build_design(self, moves: Sequence[int]) -> Vector:
        """Return a weighted column for the first level, and one for each move."""
        lines = (self.places[:, None] - self.firsts[list(moves)] + 1) / self.lengths[list(moves)]
        shapes = np.minimum(np.maximum(lines, 0), 1)
        return np.column_stack([self.weights, shapes * self.weights[:, None]])

    def add_best(self, moves: Sequence[int]) -> list[int]:
        basis = np.linalg.qr(self.build_design(moves))[0]
        residuals = self.values - basis @ (basis.T @ self.values)
        products = self.multiply(np.column_stack([residuals, basis]))
        norms = self.squared_norms - np.sum(products[:, 1:] ** 2, axis=1)
        is_new = norms > 1e-7 * self.squared_norms
        left = residuals @ residuals - products[:, 0] ** 2 / np.where(is_new, norms, np.inf)
        costs = find_deviance(left, len(residuals)) + 2 * self.log_choices
        return [*moves, int(np.argmin(np.where(is_new, costs, np.inf)))]

    def fit(self, moves: Sequence[int]) -> Fit:
        design = self.build_design(moves)
        fitted = design @ np.linalg.lstsq(design, self.values, rcond=None)[0]
        log_choices = float(np.sum(self.log_choices[list(moves)])) - math.lgamma(len(moves) + 1)
        return Fit(moves, (fitted / self.weights).tolist(), float(np.sum((self.values - fitted) ** 2)), log_choices)

    def refine(self, moves: Sequence[int]) -> Fit:
        """Place each move again, given the others, until none goes elsewhere."""
        for _ in range(MOST_PASSES if moves[1:] else 0):
            before = set(moves)
            for _ in before:
                moves = self.add_best(moves[1:])
            if set(moves) == before:
                break
        return self.fit(moves)

    def partition(self) -> Iterator[list[int]]:
        """Yield the best single step, the best two, and so on. Dynamic programming finds them exactly."""
        tails = sum_tails(np.column_stack([self.weights**2, self.weights * self.values, self.values**2]))
        weight, total, squares = np.moveaxis(tails[:, None] - tails[None, :], 2, 0)
        # By its first point and its end, the residual of each level stretch.
        stretches = np.where(weight > 0, squares - total**2 / np.where(weight > 0, weight, 1), np.inf)
        steps, residuals = np.flatnonzero(self.lengths == 1), stretches[0]
        best: list[list[int]] = [[] for _ in residuals]
        while True:
            sums = residuals[:, None] + stretches
            residuals = sums.min(axis=0)
            best = [[*best[first], int(steps[first - 1])] for first in sums.argmin(axis=0)]
            yield best[-1]

    def is_worth_growing(self, fits: Sequence[Fit]) -> bool:
        if len(fits) > (len(self.values) - 1) // 2:
            return False
        is_improving = len(fits) <= PATIENCE + int(np.argmin([fit.cost for fit in fits]))
        return is_improving or fits[-1].residual > UNEXPLAINED * self.calm_scatter * fits[-1].freedom

    def grow(self, fits: Sequence[Fit]) -> Fit:
        grown = self.fit(self.add_best(fits[-1].moves))
        # Most series are steady, and a fit that is no better than none is not worth the time.
        return self.refine(grown.moves) if grown.cost < fits[0].cost else grown

    def list_fits(self) -> list[Fit]:
        """Return the best fit with no move, with one, and so on."""
        fits, partitions = [self.fit([])], self.partition()
        while self.is_worth_growing(fits):
            steps = self.fit(next(partitions))
            fits.append(min(self.grow(fits), steps, key=cost_of) if len(fits) <= MOST_WITH_SLIDES else steps)
        # An early move can be a compromise between two true ones, which only going back from a larger fit undoes.
        for size in range(min(len(fits) - 2, MOST_WITH_SLIDES), 1, -1):
            moves = fits[size + 1].moves
            if fits[size + 1].cost >= fits[0].cost:
                continue
            smaller = (self.fit([move for move in moves if move != dropped]) for dropped in moves)
            fits[size] = min(fits[size], self.refine(min(smaller, key=cost_of).moves), key=cost_of)
        return fits


def cost_of(fit: Fit) -> float:
    return fit.cost
