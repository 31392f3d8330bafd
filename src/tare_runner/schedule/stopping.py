"""Decides, after each round, which figures are still open. docs/reference/method.md has the reasoning."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from tare_model.entries import Extension, Sample
from tare_model.journal import Journal
from tare_model.platform import Platform
from tare_model.request import Request

# With no --precision, a figure is settled once its interval is within this many percent,
DEFAULT_PRECISION = 1.0
# or once its distance from the reference is this many times the interval's half-width.
CLEAR_DIFFERENCE = 5
# A verdict counts as safe once the half-width is this share of the margin, or this share of the distance.
# To stop at the first verdict that chance offers would give too many false ones.
SAFE_SHARE_OF_MARGIN, SAFE_SHARE_OF_DISTANCE = 0.75, 0.7


@dataclass(frozen=True)
class Cell:
    """A benchmark on a platform. All its metrics come from the same runs."""

    benchmark: str
    platform: Platform


def is_settled(logs: Mapping[int, float], request: Request) -> bool:
    width = request.pilot.half_width(logs)
    if request.precision:
        return width <= math.log1p(request.precision / 100)
    distance = abs(math.fsum(logs.values()) / len(logs))
    return width <= max(math.log1p(DEFAULT_PRECISION / 100), distance / CLEAR_DIFFERENCE)


def count_rounds_to_verdict(logs: Mapping[int, float], request: Request) -> int:
    """Return how many more rounds would give a safe verdict, if the mean and the spread stay as they are."""
    distance, margin = abs(math.fsum(logs.values()) / len(logs)), math.log1p(request.margin / 100)
    # The interval must either leave out the reference or fit within the margin.
    enough = min(max(distance, margin - distance), SAFE_SHARE_OF_MARGIN * margin)
    enough = max(enough, SAFE_SHARE_OF_DISTANCE * distance, math.log1p(DEFAULT_PRECISION / 100))
    return max(0, math.ceil(len(logs) * ((request.pilot.half_width(logs) / enough) ** 2 - 1)))


def find_open_cells(request: Request, journal: Journal) -> dict[Cell, int]:
    """Return each cell with an interval that is still too wide, and the rounds that its verdicts still need."""
    values: dict[tuple[Cell, str], dict[int, float]] = {}
    for sample in journal.select(Sample):
        for metric, value in sample.values.items():
            values.setdefault((Cell(sample.benchmark, sample.platform), metric), {})[sample.round] = value
    extensions = list(journal.select(Extension))
    still_open: dict[Cell, int] = {}
    for (cell, metric), by_round in values.items():
        reference = values.get((Cell(cell.benchmark, request.reference_platform), metric), {})
        logs = {
            number: math.log(value / reference[number]) for number, value in by_round.items() if number in reference
        }
        # More rounds would not help what mostly fails.
        planned = request.rounds + sum(extension.includes(cell.platform, cell.benchmark) for extension in extensions)
        is_measurable = cell.platform != request.reference_platform and len(logs) >= max(2, planned / 2)
        if is_measurable and not is_settled(logs, request):
            still_open[cell] = max(still_open.get(cell, 0), count_rounds_to_verdict(logs, request))
    return still_open
