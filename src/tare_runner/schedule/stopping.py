"""Decides, after each round, which figures are still open. docs/reference/method.md has the reasoning."""

import math

from tare_model.journal import Journal
from tare_model.request import Request
from tare_runner.schedule.tally import Cell as Cell
from tare_runner.schedule.tally import Distances, Tally

# With no --precision, a figure is settled once its interval is within this many percent,
DEFAULT_PRECISION = 1.0
# or once its distance from the reference is this many times the interval's half-width.
CLEAR_DIFFERENCE = 5


def is_narrow_enough(distances: Distances, request: Request) -> bool:
    if request.precision:
        return distances.half_width <= math.log1p(request.precision / 100)
    return distances.half_width <= max(math.log1p(DEFAULT_PRECISION / 100), abs(distances.mean) / CLEAR_DIFFERENCE)


def find_open_cells(request: Request, journal: Journal, tally: Tally | None = None) -> dict[Cell, int]:
    """Return each cell with an interval that is still too wide, and the rounds that its verdicts still need."""
    tally = (tally or Tally(journal, request.reference_platform, request.pilot)).catch_up()
    still_open: dict[Cell, int] = {}
    for (cell, _), pairs in tally.pairs.items():
        distances, rounds = pairs.distances, pairs.own.count
        # More rounds would not help what mostly fails.
        is_measurable = rounds >= max(2, (request.rounds + tally.extra_rounds[cell]) / 2)
        if is_measurable and not is_narrow_enough(distances, request):
            needed = request.pilot.count_rounds_needed(
                distances.mean, *distances.standard_error, rounds, request.margin
            )
            still_open[cell] = max(still_open.get(cell, 0), needed)
    return still_open
