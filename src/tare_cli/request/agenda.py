"""Cuts a paper's study down to the claims that this machine can judge within the budget, before anything is built."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from tare_cli.request.schedule import MOST_PILOT_SHARE, SHORT_PILOT_ROUNDS
from tare_cli.request.target import Target
from tare_model.claims import find_difference, list_needs
from tare_model.flags import Flags
from tare_model.obstacles import Obstacle, benchmark_obstacle, pair_obstacle
from tare_model.parsing import format_limit
from tare_model.plan import cell_seconds, round_seconds, starting_seconds
from tare_model.request import Request
from tare_model.study import Agenda, Claim, Study
from tare_runner.schedule.pursuit import list_cells
from tare_runner.schedule.spending import choose_affordable
from tare_runner.schedule.tally import LAUNCH, Cell, Goal, Prices

LISTS = ("platforms", "benchmarks")


def list_named(flags: Flags, request: Request, previous: Request | None) -> list[str]:
    """Return the lists that the user has chosen, and that must therefore be measured in full."""
    if request.study_file or (previous and not previous.agenda):
        return list(LISTS)
    earlier = previous.agenda.named if previous and previous.agenda else []
    return [name for name in LISTS if getattr(flags, name) or name in earlier]


def choose_budget(request: Request, flags: Flags, study: Study, target: Target) -> float | None:
    """Return the seconds that the run has for its claims, or None if it was asked for something else."""
    has_other_goal = flags.precision or flags.max_loss is not None or flags.explain or flags.targets
    has_other_cases = flags.sweep or flags.has_neighbours or flags.baseline
    is_real = target.is_host(request.host) and not target.machine.emulated and request.scale != "smoke"
    if has_other_goal or has_other_cases or not is_real:
        return None
    return flags.budget or (study.budget if request.scale == "quick" and not flags.rounds else None)


def find_cell_obstacle(cell: Cell, request: Request, target: Target) -> Obstacle | None:
    case = next(case for case in request.cases if case.name == cell[0])
    definition, stack = target.catalog.benchmarks[request.host][cell[1]], case.platform.stack(target.catalog.engines)
    obstacles = (
        target.find_obstacle(case, request),
        benchmark_obstacle(definition, target.machine),
        pair_obstacle(case.platform, stack, definition, request),
    )
    return next((each for each in obstacles if each and each.skips), None)


def find_hindrance(claim: Claim, request: Request, target: Target) -> str:
    """Return why this run cannot judge the claim, or nothing."""
    known = {*request.benchmarks, *(case.name for case in request.cases)}
    if absent := [each for each in (claim.benchmark, *claim.platforms) if each not in known]:
        return f"{absent[0]} is not part of this run"
    if claim.needs_cgroups and (problem := target.machine.capabilities.cgroup_problem):
        return f"engines get no cgroups here: {problem}"
    for cell in list_cells(claim):
        if obstacle := find_cell_obstacle(cell, request, target):
            return f"{cell[0]} cannot be measured here: {obstacle.cause}"
    return find_difference(claim, request, {})


def estimate_prices(request: Request, target: Target) -> Prices:
    definitions, engines = target.catalog.benchmarks[request.host], target.catalog.engines
    seconds = {(case.name, LAUNCH): starting_seconds(case.platform, engines) for case in request.cases}
    for case, name in ((case, name) for case in request.cases for name in request.benchmarks):
        seconds[case.name, name] = cell_seconds(request, case, name, definitions, engines)
    return Prices(seconds, {case.name: case.reference for case in request.cases})


def list_sweeps(request: Request) -> list[Goal]:
    """Return the cells of each curve of the paper's own sweep."""
    curves: dict[str, list[Cell]] = {}
    for case in (case for case in request.cases if case.point):
        curves.setdefault(case.parts[0], []).extend((case.name, name) for name in case.benchmarks)
    return [tuple(cells) for cells in curves.values()]


def choose_goals(claims: Collection[Goal], sweeps: list[Goal], prices: Prices, seconds: float) -> list[Goal]:
    """Take the cheapest claims while a round of them fits in these seconds, and then the sweeps that still do."""
    chosen = list(choose_affordable(dict.fromkeys(claims, 1), prices, seconds))
    chosen = chosen or [min(claims, key=lambda goal: prices.of_goals({goal: 1}))]
    for sweep in sweeps:
        chosen += [sweep] if prices.of_goals(dict.fromkeys([*chosen, sweep], 1)) <= seconds else []
    return chosen


def keep_cells(request: Request, goals: Iterable[Goal], named: Collection[str]) -> Request:
    """Return the request with these cells and their references. A list that the user has named stays whole."""
    references = {case.name: case.reference for case in request.cases}
    cells = {(each, name) for goal in goals for case, name in goal for each in (case, references[case])}
    benchmarks = [name for name in request.benchmarks if "benchmarks" in named or any(name == b for _, b in cells)]
    cases = []
    for case in request.cases:
        own = [name for name in benchmarks if (case.name, name) in cells]
        if own or ("platforms" in named and not case.point):
            cases.append(case if named else replace(case, benchmarks=own))
    parameters = {name: values for name, values in request.parameters.items() if name in benchmarks}
    return replace(request, cases=cases, benchmarks=benchmarks, parameters=parameters)


def drop_skipped_cases(request: Request, target: Target) -> Request:
    obstacles = ((case, target.find_obstacle(case, request)) for case in request.cases)
    kept = [case for case, obstacle in obstacles if case.is_reference or not (obstacle and obstacle.skips)]
    return replace(request, cases=kept)


def fit_rounds(request: Request, seconds: float, target: Target) -> Request:
    """Return the request with as many of its rounds as fit in these seconds. An interval needs two."""
    catalog = target.catalog
    one_round = round_seconds(request, request.cases, catalog.benchmarks[request.host], catalog.engines)
    fitting = max(2, int(seconds / one_round)) if one_round else request.stop.rounds
    return replace(request, stop=replace(request.stop, rounds=min(request.stop.rounds, fitting)))


def set_agenda(request: Request, flags: Flags, study: Study, target: Target, previous: Request | None) -> Request:
    """Return the request of a paper's study with its agenda, and with only what that needs."""
    if not (request.paper and (claims := [claim for claim in request.paper.claims if not claim.differs])):
        return request
    engines, named = target.catalog.engines, list_named(flags, request, previous)
    platforms = (each for claim in claims for each in claim.platforms if each.is_known(engines))
    agenda = Agenda(
        named=named, needs={each: needs for each in platforms if (needs := list_needs(each.stack(engines)))}
    )
    if not (budget := choose_budget(request, flags, study, target)):
        # Under --like, the benchmarks may be only some of the study's.
        return replace(request, agenda=replace(agenda, named=[*named, "benchmarks"]) if previous else agenda)

    # The pilot must leave time for the claims that it does not decide.
    prices, rounds = estimate_prices(request, target), (flags.rounds or SHORT_PILOT_ROUNDS) / MOST_PILOT_SHARE
    every = [list_cells(claim) for claim in claims if set(list_cells(claim)) <= prices.seconds.keys()]
    full_budget = rounds * prices.of_goals(dict.fromkeys(every, 1))
    left_out = {claim.text: reason for claim in claims if (reason := find_hindrance(claim, request, target))}
    if previous and previous.pursued_claims and not (flags.platforms or flags.benchmarks):
        others = (claim.text for claim in claims if claim not in previous.pursued_claims)
        left_out = dict.fromkeys(others, "the run that this one repeats did not judge it") | left_out
    full_budget = full_budget if full_budget > (study.budget or budget) else 0
    agenda = replace(agenda, is_narrowed=True, left_out=left_out, full_budget=full_budget)
    if not (possible := {claim.text: list_cells(claim) for claim in claims if claim.text not in left_out}):
        request = replace(request if "platforms" in named else drop_skipped_cases(request, target), agenda=agenda)
        return request if flags.rounds else fit_rounds(request, MOST_PILOT_SHARE * budget, target)

    sweeps = [goal for goal in list_sweeps(request) if not any(find_cell_obstacle(c, request, target) for c in goal)]
    goals = [*possible.values(), *sweeps]
    if "benchmarks" not in named:
        goals = choose_goals(possible.values(), sweeps, prices, budget / rounds)
    too_slow = f"the rounds would not fit in a budget of {format_limit(budget)}"
    left_out = left_out | {text: too_slow for text, goal in possible.items() if goal not in goals}
    agenda = replace(agenda, claims=[text for text in possible if text not in left_out], left_out=left_out)
    return replace(keep_cells(request, goals, named), agenda=agenda)
