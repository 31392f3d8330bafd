"""Plans a benchmark's slices once for the whole run, by trying them natively, so that every round does the same."""

import statistics
from dataclasses import dataclass, field, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import SlicePlan
from tare_model.platform import NATIVE
from tare_model.request import Request
from tare_runner.changes import ChangeWatch, Leftovers
from tare_runner.measure import Measurement, StepFailed, Trial, calibrate, score
from tare_runner.sandbox.channel import PlatformBroken
from tare_runner.sandbox.instance import Instance, time_limit
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.frequency import must_run_whole
from tare_runner.schedule.ledger import Ledger

TRIES = 3
# A user's command gets a multiple of this many turns where time allows, so that every round has the same share of
# a stall that comes with each tenth run.
TURNS_STEP = 10
# Among hundreds of slices, some are much faster than those that were tried.
GROWTH_MARGIN = 2
# What one platform prints in a round is held in memory, and kept in one file.
MOST_OUTPUT = 8 << 20


@dataclass(frozen=True)
class Rehearsal:
    """A few slices in a row, in one fresh launch of native."""

    seconds: list[float]
    longest_output: int = 0
    has_failed: bool = False
    # No slice did enough work to stand for a whole run.
    falls_short: bool = False
    leftovers: Leftovers = field(default_factory=Leftovers)


def reaches_least(benchmark: ScaledBenchmark, output: str) -> bool:
    assert benchmark.definition.slices
    least = benchmark.definition.slices.least
    return all(score(benchmark, output, 0).values.get(name, 0) >= value for name, value in least.items())


def rehearse(benchmark: ScaledBenchmark, request: Request, sandbox: Sandbox) -> Rehearsal:
    definition = benchmark.definition
    seconds: list[float] = []
    assert definition.slices
    limit = request.timeout or time_limit(benchmark.whole_seconds)
    try:
        with sandbox.open("rehearsal") as channel:
            instance = Instance(sandbox, channel, sandbox.manifest.stack(NATIVE))
            instance.start([definition])
            folder = instance.position_for(definition, NATIVE.container_split)
            trial = Trial(channel, benchmark, instance.values, folder, limit, sandbox.now)
            trial.prepare()
            watch, leftovers = ChangeWatch.begin(trial), Leftovers()
            # A slice that takes all of a round's share runs once a round, so one try tells all.
            while len(seconds) < TRIES and sum(seconds) <= definition.slices.seconds and not leftovers:
                seconds.append(trial.run_slice())
                leftovers = watch.find_leftovers()
            trial.clear_up()
    except (PlatformBroken, StepFailed) as failure:
        sandbox.workspace.stop_if_full(failure.output)
        sandbox.workspace.reset()
        # A server that dies under a later load must get that load in the rounds too, which then say so.
        return Rehearsal(seconds, has_failed=not (seconds and definition.is_service))
    is_short = not any(reaches_least(benchmark, output) for output in trial.outputs)
    return Rehearsal(seconds, max(map(len, trial.outputs)), falls_short=is_short, leftovers=leftovers)


def make_way_for(leftovers: Leftovers, benchmark: ScaledBenchmark) -> tuple[SlicePlan, str]:
    """Return the plan for a command that leaves something behind, and the reason in words."""
    turns = benchmark.turns if benchmark.is_warm else 0
    plan = SlicePlan(benchmark=benchmark.name, turns=turns, parameters=benchmark.parameters, alone=True)
    if benchmark.is_warm:
        return plan, f"The command {leftovers}, so one platform is up at a time."
    return plan, f"The command {leftovers}, so each run has a fresh container. --warm measures its repeats in one."


def grow_until_scored(benchmark: ScaledBenchmark, request: Request, sandbox: Sandbox) -> ScaledBenchmark:
    limit = request.timeout or time_limit(benchmark.whole_seconds)
    with sandbox.open("rehearsal") as channel:

        def measure(candidate: ScaledBenchmark) -> Measurement:
            return Trial(channel, candidate, sandbox.values, sandbox.working_path, limit, sandbox.now).measure()

        parameters = calibrate(benchmark, measure).parameters
    return benchmark.with_parameters(parameters | {parameters["grow"]: parameters[parameters["grow"]] * GROWTH_MARGIN})


def make_plan(benchmark: ScaledBenchmark, request: Request, sandbox: Sandbox, ledger: Ledger) -> SlicePlan:
    started, slices = sandbox.now(), benchmark.definition.slices
    assert slices
    if "grow" in benchmark.parameters:
        benchmark = grow_until_scored(benchmark, request, sandbox)
    rehearsal = rehearse(benchmark, request, sandbox)
    turns, parameters = slices.turns, benchmark.parameters
    if rehearsal.has_failed and rehearsal.seconds and benchmark.definition.is_users_own:
        ledger.note("The command fails when it runs again, so it runs once in each fresh start.")
        turns = 0
    elif rehearsal.has_failed:
        # The rounds will say why it fails. A user's command has no short form of its own to try there.
        turns = 0 if benchmark.definition.is_users_own else turns
    elif rehearsal.falls_short:
        turns = 0
    elif not benchmark.definition.outside:
        seconds = statistics.median(rehearsal.seconds)
        fitting = round(slices.seconds / seconds)
        if benchmark.definition.is_users_own:
            fitting = round(request.command_share * slices.seconds / seconds)
            fitting = round(fitting / TURNS_STEP) * TURNS_STEP or fitting
        turns = max(1, min(turns, fitting, MOST_OUTPUT // max(1, rehearsal.longest_output)))
        parameters = parameters | {"seconds": seconds}
    plan = SlicePlan(benchmark=benchmark.name, turns=turns, parameters=parameters)
    if rehearsal.leftovers:
        plan, reason = make_way_for(rehearsal.leftovers, replace(benchmark, turns=turns, parameters=parameters))
        ledger.note(reason)
    return replace(plan, seconds=sandbox.now() - started)


def find_plan(name: str, request: Request, ledger: Ledger) -> SlicePlan | None:
    plans = [*ledger.writer.journal.select(SlicePlan), *(request.baseline.slice_plans if request.baseline else [])]
    return next((plan for plan in plans if plan.benchmark == name), None)


def plan_slices(whole: ScaledBenchmark, request: Request, sandbox: Sandbox, ledger: Ledger) -> ScaledBenchmark | None:
    """Return the benchmark's short form with its number of turns, or None if it has to run whole."""
    benchmark = whole.as_slice()
    if not (plan := find_plan(whole.name, request, ledger)):
        if request.baseline or must_run_whole(benchmark, ledger):
            return None
        if not ledger.can_run(NATIVE, whole.name):
            return benchmark
        ledger.writer.append(plan := make_plan(benchmark, request, sandbox, ledger))
    return replace(benchmark, parameters=plan.parameters, turns=plan.turns) if plan.turns else None
