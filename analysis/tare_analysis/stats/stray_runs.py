"""Finds the single runs that lie far off their neighbours. Left in, they would pass for scatter, and hide the steps."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tare_analysis.stats.scatter import Vector

# With fewer runs, the differences between neighbours say too little of the scatter.
FEWEST_POINTS = 6
# A difference of this many deviations is a move, and no part of the scatter.
MOVE = 3
# A stray run differs by this many deviations of a difference from each neighbour, and from the level around it.
FAR = 2.5
REACH = 3


def estimate_calm_scatter(values: Vector, variances: Vector) -> float:
    """Return the scatter that neighbouring runs show, which steps and stray runs do not inflate.

    It starts from the smallest third of their differences, and takes in every other that is not far beyond those.
    """
    sizes = np.sort(np.abs(np.diff(values)) / np.sqrt(variances[1:] + variances[:-1]))
    if not sizes.any():
        return 1
    # Rounded values often tie, and their smallest move is then no more than rounding.
    least = max(1, sizes[sizes > 0][0] ** 2 / 4)
    scatters = np.maximum(np.cumsum(sizes**2) / np.arange(1, len(sizes) + 1), least)
    is_last = np.append(sizes[1:] ** 2 > MOVE**2 * scatters[:-1], True)
    is_last[: max(len(sizes) // 3, min(2, len(sizes) - 1))] = False
    return float(scatters[np.argmax(is_last)])


def find_stray_runs(values: Vector, variances: Vector) -> list[int]:
    """The first run and the last are never stray, since nothing shows that the level came back."""
    if len(values) < FEWEST_POINTS:
        return []
    deviation = estimate_calm_scatter(values, variances) ** 0.5
    rises = np.diff(values) / np.sqrt(variances[1:] + variances[:-1]) / deviation
    is_peak = (rises[:-1] * rises[1:] < 0) & (np.minimum(np.abs(rises[:-1]), np.abs(rises[1:])) > FAR)
    # A good run between two bad ones is a peak too, but lies on the level.
    windows = sliding_window_view(np.pad(values, REACH, constant_values=np.nan), 2 * REACH + 1)
    distances = ((values - np.nanmedian(windows, axis=1)) / np.sqrt(2 * variances) / deviation)[1:-1]
    return [int(place) + 1 for place in np.flatnonzero(is_peak & (distances * np.sign(rises[:-1]) > FAR))]
