"""Chooses what a round after the pilot measures, so that the time that is left buys as many verdicts as it can."""

from collections.abc import Collection, Mapping

from tare_model.entries import Extension
from tare_runner.schedule.tally import Cell, Prices, Tally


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


def plan_extension(tally: Tally, number: int, seconds_left: float) -> Extension:
    """Return what the round should measure. It has no cases if all is settled."""
    needs, cases, benchmarks = tally.find_open_cells(), tally.series.cases, tally.journal.header.request.benchmarks
    if tally.series.stop.fixed_goal:
        names = {benchmark for _, benchmark in needs}
        return Extension.of_all(number, cases, [name for name in benchmarks if name in names])
    # The control is there to show the noise. Nobody waits for its answer, unless it is all that is compared.
    if compared := {case.name for case in cases if not (case.is_reference or case.is_control)}:
        needs = {cell: rounds for cell, rounds in needs.items() if cell[0] in compared}
    prices = tally.find_prices()
    # Once no verdict is within reach, the rest of the time narrows as many open intervals as it can.
    cells = (
        choose_affordable(needs, prices, seconds_left)
        or choose_affordable(dict.fromkeys(needs, 1), prices, seconds_left)
        or needs
    )
    wanted = {(each, benchmark) for case, benchmark in cells for each in (case, tally.references[case])}
    chosen = {name: [case.name for case in cases if (case.name, name) in wanted] for name in benchmarks}
    return Extension(round=number, cases={name: names for name, names in chosen.items() if names})
