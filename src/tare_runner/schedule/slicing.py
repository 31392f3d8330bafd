"""Plans a benchmark's slices from a rehearsal, so that every round does the same."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

from tare_model.benchmark import Pacing, ScaledBenchmark
from tare_model.entries import WorkPlan
from tare_model.request import Request
from tare_runner.changes import Leftovers
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.rehearsal import Rehearsal, calibrate_natively, rehearse
from tare_runner.schedule.turns import MOST_OUTPUT

# A user's command gets a multiple of this many turns where time allows, so that every round has the same share of
# a stall that comes with each tenth run.
TURNS_STEP = 10
# Among hundreds of slices, some are much faster than those that were tried.
GROWTH_MARGIN = 2
# The seconds that a case gets in a short round. Commands that take up to so many times as long get the same turns.
SHORT_ROUND, SIMILAR = 0.6, 1.5
EACH_RUN_IS_FRESH = "so each run has a fresh container. --warm measures its repeats in one."


def as_plan(benchmark: ScaledBenchmark) -> WorkPlan:
    parameters = benchmark.parameters if benchmark.turns else {}
    return WorkPlan(benchmark=benchmark.name, work=benchmark.work, pacing=benchmark.pacing, parameters=parameters)


def make_way_for(leftovers: Leftovers, works: Sequence[ScaledBenchmark]) -> tuple[list[WorkPlan], str]:
    """Return the plans for a command that leaves something behind, and the reason in words."""
    plans = [as_plan(replace(each, pacing=Pacing(each.turns if each.is_warm else 0, alone=True))) for each in works]
    what = "The command or its --prepare" if works[0].is_prepared_each_time else "The command"
    if works[0].is_warm:
        return plans, f"{what} {leftovers}, so one platform is up at a time."
    return plans, f"{what} {leftovers}, {EACH_RUN_IS_FRESH}"


def fit_turns(benchmark: ScaledBenchmark, rehearsal: Rehearsal) -> ScaledBenchmark:
    slices, is_users_own = benchmark.definition.slices, benchmark.definition.is_users_own
    assert slices
    # The rounds will say why it fails. A user's command has no short form of its own to try there.
    if rehearsal.falls_short or (rehearsal.failure and is_users_own):
        return benchmark.with_pacing(turns=0)
    if rehearsal.failure or benchmark.definition.outside:
        return benchmark
    seconds = statistics.median(rehearsal.seconds)
    fitting = round(slices.seconds / seconds)
    if is_users_own:
        fitting = round(fitting / TURNS_STEP) * TURNS_STEP or fitting
    turns = max(1, min(slices.turns, fitting, MOST_OUTPUT // max(1, rehearsal.longest_output)))
    return benchmark.with_parameters(benchmark.parameters | {"seconds": seconds}).with_pacing(turns=turns)


def has_short_rounds(request: Request) -> bool:
    """An interval needs many rounds, and not long ones. Only an engine's slow start makes it worth staying long."""
    is_cheap = all(case.platform.is_native and not case.neighbour for case in request.cases)
    return is_cheap and bool(request.stop.budget) and request.benchmarks == ["command"]


def shorten_rounds(works: Sequence[ScaledBenchmark], request: Request) -> list[ScaledBenchmark]:
    if not (has_short_rounds(request) and all(each.turns for each in works)):
        return list(works)
    quickest, shortened = min(each.seconds for each in works), []
    for each in works:
        # With as many turns each, every run has one of the other workload's right beside it.
        seconds = quickest if each.seconds < SIMILAR * quickest else each.seconds
        turns = max(TURNS_STEP if each.is_warm else 1, round(SHORT_ROUND / seconds))
        shortened.append(each.with_pacing(turns=turns, full_turns=each.turns) if turns < each.turns else each)
    return shortened


def describe_rehearsal(benchmark: ScaledBenchmark, rehearsal: Rehearsal) -> str:
    what = benchmark.work or "the command"
    if not rehearsal.seconds:
        return f"{what} has failed natively: {rehearsal.failure}"
    return f"a first try of {what} took {min(rehearsal.seconds):.2g} s natively, with Tare's own steps"


def plan_slices(works: Sequence[tuple[ScaledBenchmark, Sandbox]], request: Request, ledger: Ledger) -> list[WorkPlan]:
    """Return a plan for each work of one benchmark. If one leaves something behind, all make way for that."""
    clock, fitted, leftovers = works[0][1].now, [], Leftovers()
    started = clock()
    for benchmark, sandbox in works:
        if name := benchmark.parameters.get("grow"):
            grown = calibrate_natively(benchmark, request.method, sandbox).parameters
            benchmark = benchmark.with_parameters(grown | {name: grown[name] * GROWTH_MARGIN})
        rehearsal = rehearse(benchmark, request.method, sandbox)
        if benchmark.definition.is_users_command:
            ledger.say(describe_rehearsal(benchmark, rehearsal))
        if rehearsal.failure and rehearsal.seconds and benchmark.definition.is_users_own:
            ledger.note("The command fails when it runs again, so it runs once in each fresh start.")
        fitted.append(fit_turns(benchmark, rehearsal))
        leftovers = leftovers or rehearsal.leftovers
    plans = list(map(as_plan, shorten_rounds(fitted, request)))
    if leftovers:
        plans, reason = make_way_for(leftovers, fitted)
        ledger.note(reason)
    return [replace(plan, seconds=(clock() - started) / len(plans)) for plan in plans]
