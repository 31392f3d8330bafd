"""Chooses what a round after the pilot measures, so that the time that is left buys as many verdicts as it can."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from tare_model.entries import Extension
from tare_model.journal import Journal
from tare_model.platform import CONTROL, Platform
from tare_model.request import Request
from tare_runner.schedule.stopping import find_open_cells
from tare_runner.schedule.tally import LAUNCH as LAUNCH
from tare_runner.schedule.tally import Cell, Tally


@dataclass(frozen=True)
class Prices:
    """The seconds that each cell takes in a typical round."""

    seconds: Mapping[Cell, float]
    reference: Platform

    @classmethod
    def from_journal(cls, journal: Journal, reference: Platform) -> "Prices":
        return cls.from_tally(Tally(journal, reference, journal.header.request.pilot))

    @classmethod
    def from_tally(cls, tally: Tally) -> "Prices":
        return cls(tally.catch_up().typical_seconds(), tally.reference)

    def of(self, wanted: Mapping[Cell, int]) -> float:
        """Return the seconds that these rounds of each cell take. Cells share their launches and their reference."""
        rounds: dict[Cell, int] = defaultdict(int)
        for cell, count in wanted.items():
            for platform in (cell.platform, self.reference):
                for needed in (Cell(cell.benchmark, platform), Cell(LAUNCH, platform)):
                    rounds[needed] = max(rounds[needed], count)
        return sum(self.seconds.get(cell, 0) * count for cell, count in rounds.items())


def choose_affordable(needs: Mapping[Cell, int], prices: Prices, seconds_left: float) -> Collection[Cell]:
    """Take the cell whose verdict adds the least time, again and again, while all of them still fit."""
    waiting = {cell: rounds for cell, rounds in needs.items() if rounds}
    chosen: dict[Cell, int] = {}
    while waiting:
        cheapest = min(waiting, key=lambda cell: prices.of(chosen | {cell: waiting[cell]}))
        more = chosen | {cheapest: waiting.pop(cheapest)}
        if prices.of(more) > seconds_left:
            break
        chosen = more
    return chosen


def plan_extension(
    request: Request, journal: Journal, number: int, seconds_left: float, tally: Tally | None = None
) -> Extension:
    """Return what the round should measure. It has no benchmarks if all is settled."""
    tally = tally or Tally(journal, request.reference_platform, request.pilot)
    needs = find_open_cells(request, journal, tally)
    if request.precision:
        names = {cell.benchmark for cell in needs}
        return Extension(round=number, benchmarks=[name for name in request.benchmarks if name in names])
    # The control is there to show the noise. Nobody waits for its answer, unless it is all that is compared.
    if len(request.platforms) > 2:
        needs = {cell: rounds for cell, rounds in needs.items() if cell.platform != CONTROL}
    prices = Prices.from_tally(tally)
    # Once no verdict is within reach, the rest of the time narrows as many open intervals as it can.
    cells = (
        choose_affordable(needs, prices, seconds_left)
        or choose_affordable(dict.fromkeys(needs, 1), prices, seconds_left)
        or needs
    )
    platforms = {
        name: [request.reference_platform, *chosen]
        for name in request.benchmarks
        if (chosen := [platform for platform in request.platforms if Cell(name, platform) in cells])
    }
    return Extension(round=number, benchmarks=list(platforms), platforms=platforms)
