"""Tries a benchmark natively before the rounds, to see how long it takes and how much work it needs."""

from dataclasses import dataclass, field

from tare_model.benchmark import ScaledBenchmark
from tare_model.platform import NATIVE
from tare_model.request import Method
from tare_runner.changes import ChangeWatch, Leftovers
from tare_runner.measure import StepFailed, Trial
from tare_runner.sandbox.channel import PlatformBroken
from tare_runner.sandbox.instance import Instance, time_limit
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.turns import calibrate
from tare_runner.scoring import score

TRIES = 3


@dataclass(frozen=True)
class Rehearsal:
    """A few slices in a row, in one fresh launch of native."""

    seconds: list[float]
    longest_output: int = 0
    # Why a slice failed, if one did.
    failure: str = ""
    # No slice did enough work to stand for a whole run.
    falls_short: bool = False
    leftovers: Leftovers = field(default_factory=Leftovers)


def reaches_least(benchmark: ScaledBenchmark, output: str) -> bool:
    assert benchmark.definition.slices
    least = benchmark.definition.slices.least
    return all(score(benchmark, output, 0).values.get(name, 0) >= value for name, value in least.items())


def rehearse(benchmark: ScaledBenchmark, method: Method, sandbox: Sandbox) -> Rehearsal:
    definition = benchmark.definition
    seconds: list[float] = []
    assert definition.slices
    limit = method.timeout or time_limit(benchmark.whole_seconds)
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
        sandbox.workspace.stop_if_full()
        sandbox.workspace.reset()
        # A server that dies under a later load must get that load in the rounds too, which then say so.
        return Rehearsal(seconds, failure="" if seconds and definition.is_service else failure.cause)
    is_short = not any(reaches_least(benchmark, output) for output in trial.outputs)
    return Rehearsal(seconds, max(map(len, trial.outputs)), falls_short=is_short, leftovers=leftovers)


def calibrate_natively(benchmark: ScaledBenchmark, method: Method, sandbox: Sandbox) -> ScaledBenchmark:
    """Size a whole run or a slice, so that every case does the same work."""
    limit = method.timeout or time_limit(benchmark.whole_seconds)
    with sandbox.open("rehearsal") as channel:
        benchmark = calibrate(Trial(channel, benchmark, sandbox.values, sandbox.working_path, limit, sandbox.now))
    sandbox.workspace.stop_if_full()
    return benchmark
