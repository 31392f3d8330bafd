"""Decides, after each round, which figures are still open. docs/reference/method.md has the reasoning."""

import math
from collections.abc import Mapping

from tare_model.journal import Journal
from tare_model.request import Request
from tare_runner.schedule.tally import Cell as Cell
from tare_runner.schedule.tally import Ratios, Tally

# With no --precision, a figure is settled once its interval is within this many percent,
DEFAULT_PRECISION = 1.0
# or once its distance from the reference is this many times the interval's half-width.
CLEAR_DIFFERENCE = 5
# A verdict counts as safe once the half-width is this share of the margin, or this share of the distance.
# To stop at the first verdict that chance offers would give too many false ones.
SAFE_SHARE_OF_MARGIN, SAFE_SHARE_OF_DISTANCE = 0.75, 0.7


def is_narrow_enough(ratios: Ratios, request: Request) -> bool:
    if request.precision:
        return ratios.half_width <= math.log1p(request.precision / 100)
    return ratios.half_width <= max(math.log1p(DEFAULT_PRECISION / 100), abs(ratios.whole.mean) / CLEAR_DIFFERENCE)


def count_rounds_needed(ratios: Ratios, request: Request) -> int:
    """Return how many more rounds would give a safe verdict, if the mean and the spread stay as they are."""
    distance, margin = abs(ratios.whole.mean), math.log1p(request.margin / 100)
    # The interval must either leave out the reference or fit within the margin.
    enough = min(max(distance, margin - distance), SAFE_SHARE_OF_MARGIN * margin)
    enough = max(enough, SAFE_SHARE_OF_DISTANCE * distance, math.log1p(DEFAULT_PRECISION / 100))
    return max(0, math.ceil(ratios.whole.count * ((ratios.half_width / enough) ** 2 - 1)))


def is_settled(logs: Mapping[int, float], request: Request) -> bool:
    return is_narrow_enough(Ratios.of(logs, request.pilot), request)


def count_rounds_to_verdict(logs: Mapping[int, float], request: Request) -> int:
    return count_rounds_needed(Ratios.of(logs, request.pilot), request)


def find_open_cells(request: Request, journal: Journal, tally: Tally | None = None) -> dict[Cell, int]:
    """Return each cell with an interval that is still too wide, and the rounds that its verdicts still need."""
    tally = (tally or Tally(journal, request.reference_platform, request.pilot)).catch_up()
    still_open: dict[Cell, int] = {}
    for (cell, _), ratios in tally.ratios.items():
        # More rounds would not help what mostly fails.
        is_measurable = ratios.whole.count >= max(2, (request.rounds + tally.extra_rounds[cell]) / 2)
        if is_measurable and not is_narrow_enough(ratios, request):
            still_open[cell] = max(still_open.get(cell, 0), count_rounds_needed(ratios, request))
    return still_open
