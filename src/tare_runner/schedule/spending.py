"""Chooses what a round after the pilot measures, so that the time that is left buys as many verdicts as it can."""

from collections.abc import Collection, Mapping

from tare_model.entries import Extension
from tare_runner.schedule.pursuit import find_open_claims
from tare_runner.schedule.tally import Goal, Prices, Tally


def choose_affordable(needs: Mapping[Goal, int], prices: Prices, seconds_left: float) -> Collection[Goal]:
    """Take the verdict that adds the least time, again and again, while all of them still fit."""
    waiting = {goal: rounds for goal, rounds in needs.items() if rounds}
    chosen: dict[Goal, int] = {}
    while waiting:
        cheapest = min(waiting, key=lambda goal: prices.of_goals(chosen | {goal: waiting[goal]}))
        more = chosen | {cheapest: waiting.pop(cheapest)}
        if prices.of_goals(more) > seconds_left:
            break
        chosen = more
    return chosen


def find_open_figures(tally: Tally) -> dict[Goal, int]:
    # The control is there to show the noise. Nobody waits for its answer, unless it is all that is compared.
    compared = {case.name for case in tally.series.cases if not (case.is_reference or case.is_control)}
    return {(cell,): rounds for cell, rounds in tally.find_open_cells().items() if cell[0] in compared or not compared}


def plan_extension(tally: Tally, number: int, seconds_left: float) -> Extension:
    """Return what the round should measure. It has no cases if all is settled."""
    request, cases = tally.journal.header.request, tally.series.cases
    if tally.series.stop.fixed_goal:
        names = {benchmark for _, benchmark in tally.find_open_cells()}
        return Extension.of_all(number, cases, [name for name in request.benchmarks if name in names])
    needs, prices = find_open_claims(tally) if request.pursued_claims else find_open_figures(tally), tally.find_prices()
    # Once no verdict is within reach, the rest of the time narrows as many open intervals as it can.
    goals = (
        choose_affordable(needs, prices, seconds_left)
        or choose_affordable(dict.fromkeys(needs, 1), prices, seconds_left)
        or needs
    )
    wanted = {(each, name) for goal in goals for case, name in goal for each in (case, tally.references[case])}
    chosen = {name: [case.name for case in cases if (case.name, name) in wanted] for name in request.benchmarks}
    return Extension(round=number, cases={name: names for name, names in chosen.items() if names})
