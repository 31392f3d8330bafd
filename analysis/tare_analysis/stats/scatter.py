"""How far the runs of a steady figure should lie apart.

A run's own rounds give the least that can be expected. The *scatter* is how many times that variance the runs really
show, since a machine also differs from day to day.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import chdtri, digamma, polygamma

from tare_model.intervals import Estimate

Vector = NDArray[np.float64]
# Values that tie, as rounded or emulated ones do, still get an error of a hundredth of a percent.
LEAST_VARIANCE = 1e-8
# A run counts as disturbed if steady rounds would be as noisy as its own less often than this.
DISTURBED_RATE = 0.005
# Fewer scatters than this say too little of how scatters vary.
FEWEST_SCATTERS = 10


def expected_variances(points: Sequence[Estimate]) -> Vector:
    """Pool the runs' errors, since a few rounds give a poor one.

    A noisier run keeps part of its own, and more of it the more the runs differ in noise. A disturbed one keeps all.
    """
    rounds = np.array([point.freedom + 1.0 for point in points])
    own = np.array([point.error**2 if point.freedom else 0.0 for point in points])
    known = rounds > 1
    if not known.any():
        return np.full(len(points), LEAST_VARIANCE)
    freedom, spreads = rounds[known] - 1, (own * rounds)[known]
    typical = np.median(spreads * freedom / chdtri(freedom, 0.5))
    is_calm = spreads <= typical * chdtri(freedom, DISTURBED_RATE) / freedom
    variances: Vector = np.average(spreads[is_calm], weights=freedom[is_calm]) / rounds
    prior = estimate_prior([pair for pair in zip(spreads.tolist(), freedom.tolist(), strict=True) if pair[0]])
    blended = (spreads * freedom + prior.scatter * prior.freedom) / (freedom + prior.freedom) / rounds[known]
    variances[known] = np.where(is_calm, np.maximum(variances[known], blended), own[known])
    return np.maximum(variances, LEAST_VARIANCE)


@dataclass(frozen=True)
class Prior:
    """What the others say of one's scatter, and how many degrees of freedom that is worth."""

    scatter: float
    freedom: float

    def moderate(self, scatter: float, freedom: int) -> tuple[float, float]:
        """Blend a series' scatter with the prior's. It is never lowered, and its freedom is at most doubled."""
        borrowed = min(self.freedom, freedom)
        return max(scatter, (scatter * freedom + self.scatter * borrowed) / (freedom + borrowed)), freedom + borrowed


NO_PRIOR = Prior(1, 0)


def estimate_prior(scatters: Sequence[tuple[float, int]]) -> Prior:
    """Match the moments of the scatters' logarithms. Each comes with its degrees of freedom.

    This is from Smyth, "Linear models and empirical Bayes methods for assessing differential expression in microarray
    experiments", 2004.
    """
    if len(scatters) < FEWEST_SCATTERS:
        return NO_PRIOR
    values, halves = np.array(scatters).T * [[1], [0.5]]
    logs = np.log(values) - digamma(halves) + np.log(halves)
    excess = float(np.var(logs, ddof=1) - np.mean(polygamma(1, halves)))
    half = brentq(lambda x: polygamma(1, x) - max(excess, 1e-3), 1e-6, 1e4)
    return Prior(math.exp(np.mean(logs) + digamma(half) - math.log(half)), 2 * half)
