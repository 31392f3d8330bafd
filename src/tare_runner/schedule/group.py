"""Measures a group of platforms that are up together in one round. A platform that runs alone is a group of one."""

import contextlib
import functools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import CoolDown
from tare_model.obstacles import Obstacle
from tare_model.plan import starting_seconds, turn_orders
from tare_model.platform import Platform
from tare_runner.changes import ChangeWatch, find_any_leftovers
from tare_runner.conditions.conditions import Conditions
from tare_runner.machine.sampler import watch
from tare_runner.machine.sensors import Sensors
from tare_runner.machine.turn_meter import TurnMeter
from tare_runner.measure import Measurement, Trial
from tare_runner.progress import Progress
from tare_runner.sandbox.cgroup import Cgroup
from tare_runner.sandbox.channel import PlatformBroken
from tare_runner.sandbox.instance import time_limit
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.launcher import Launcher, RunningPlatform
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.loads import judge_loads
from tare_runner.schedule.retakes import Retakes, WasStopped
from tare_runner.schedule.slicing import make_way_for
from tare_runner.schedule.turns import Player, take_turns

# A shell's status for a program that does not exist. Every platform has the same files.
NOT_FOUND = re.compile(r"^(?:[^:]*|preparing .*the server) ended with status 127\b")
# To read the machine around each turn within a slice would add 3% or more. So it is read once in this many seconds.
SECONDS_TO_A_READING = 0.04


def make_trial(running: RunningPlatform, benchmark: ScaledBenchmark, timeout: float | None) -> Trial:
    """Go to where the benchmark runs, and return its trial there."""
    instance = running.instance
    folder = instance.position_for(benchmark.definition, running.platform.container_split)
    # From outside, the work includes launching the engine.
    slowness = 1 + (instance.engines[-1].seconds if folder is None and instance.engines else 0)
    limit = timeout or time_limit(benchmark.whole_seconds) * slowness
    adapted = replace(benchmark, definition=instance.adapt(benchmark.definition))
    # From outside, the agent is in neither the platform's cgroup nor its quota.
    facts = running.facts if folder and instance.sandbox.IS_INTERACTIVE else {}
    cgroup = Cgroup(instance.channel, limit, facts)
    return Trial(instance.channel, adapted, instance.values, folder, limit, instance.sandbox.now, cgroup)


@dataclass(frozen=True)
class GroupRunner:
    launcher: Launcher
    ledger: Ledger
    conditions: Conditions
    progress: Progress
    sensors: Sensors | None = None
    retakes: Retakes = field(default_factory=Retakes)

    def run(self, round_number: int, group: Mapping[Platform, Sandbox], benchmarks: Sequence[ScaledBenchmark]) -> None:
        """Measure whatever the round still lacks on these platforms, each in its own sandbox."""
        self.retakes.run(functools.partial(self.launch_and_measure, round_number, group, benchmarks), self.progress.say)

    def launch_and_measure(
        self, round_number: int, group: Mapping[Platform, Sandbox], benchmarks: Sequence[ScaledBenchmark]
    ) -> None:
        running: dict[Platform, RunningPlatform] = {}
        with contextlib.ExitStack() as cleanup:
            for benchmark in benchmarks:
                # A platform that broke under the last benchmark is started again for the rest.
                for platform, sandbox in group.items():
                    if platform not in running and (started := self.start(sandbox, round_number, platform, benchmarks)):
                        running[platform] = started
                        cleanup.callback(started.resources.close)
                due = [each for each in group if self.ledger.is_pending(round_number, each, benchmark.name)]
                try:
                    broken = self.measure(benchmark, [running[each] for each in due], benchmarks)
                except WasStopped:
                    for each in running.values():
                        self.launcher.abandon(each)
                    raise
                for platform in broken:
                    self.launcher.abandon(running.pop(platform))
            for each in running.values():
                self.launcher.stop(each)

    def pending(
        self, round_number: int, platform: Platform, benchmarks: Sequence[ScaledBenchmark]
    ) -> list[ScaledBenchmark]:
        return [each for each in benchmarks if self.ledger.is_pending(round_number, platform, each.name)]

    def start(
        self, sandbox: Sandbox, round_number: int, platform: Platform, benchmarks: Sequence[ScaledBenchmark]
    ) -> RunningPlatform | None:
        if not (pending := self.pending(round_number, platform, benchmarks)):
            return None
        running = self.launcher.start(sandbox, round_number, platform, pending)
        self.progress.done += starting_seconds(platform, sandbox.manifest.engines)
        return running

    def measure(
        self, benchmark: ScaledBenchmark, due: Sequence[RunningPlatform], benchmarks: Sequence[ScaledBenchmark]
    ) -> list[Platform]:
        """Measure one benchmark on these platforms, and return those that broke."""
        if benchmark.turns and due:
            return self.measure_slices(benchmark, due, benchmarks)
        broken = []
        # The order of starting must not also be the order of every benchmark.
        if len(due) > 1:
            due = [due[place] for place in next(self.turn_orders(benchmark, due))]
        for running in due:
            if not self.ledger.can_run(running.platform, benchmark.name):
                continue
            self.announce(running.round, f"{running.platform} {benchmark.name}")
            if not (trial := self.begin_trial(running, benchmark, benchmarks)):
                broken.append(running.platform)
                continue
            self.cool_down(running, benchmark)
            measure = functools.partial(self.watch, running, trial)
            result = running.neighbour.compete_with(measure) if running.neighbour else measure()
            broken += self.record(benchmark, [(running, self.judge(trial, result))])
        return broken

    def measure_slices(
        self, benchmark: ScaledBenchmark, due: Sequence[RunningPlatform], benchmarks: Sequence[ScaledBenchmark]
    ) -> list[Platform]:
        self.announce(due[0].round, benchmark.name)
        trials = {running.platform: self.begin_trial(running, benchmark, benchmarks) for running in due}
        broken = [platform for platform, trial in trials.items() if not trial]
        if not (ready := [(running, trial) for running in due if (trial := trials[running.platform])]):
            return broken
        for running, _ in ready:
            self.cool_down(running, benchmark)
        players = [self.make_player(running, trial) for running, trial in ready]
        platforms = [running for running, _ in ready]
        watches = [ChangeWatch.begin(trial) for _, trial in ready]
        results = take_turns(players, self.turn_orders(benchmark, platforms))
        if not benchmark.alone and (leftovers := find_any_leftovers(watches, results)):
            plan, reason = make_way_for(leftovers, benchmark)
            self.ledger.replan(replace(plan, seconds=sum(result.seconds for result in results)), reason)
            return broken + [each.platform for each, result in zip(platforms, results, strict=True) if result.broken]
        judged = [(running, self.judge(trial, result)) for (running, trial), result in zip(ready, results, strict=True)]
        return broken + self.record(benchmark, judged)

    def judge(self, trial: Trial, result: Measurement) -> Measurement:
        if not trial.benchmark.definition.is_service:
            return result
        return judge_loads(result, trial.outputs, self.launcher.request.max_errors or 0)

    def turn_orders(self, benchmark: ScaledBenchmark, due: Sequence[RunningPlatform]) -> Iterator[list[int]]:
        return turn_orders(self.launcher.request, due[0].round, benchmark.name, len(due))

    def make_player(self, running: RunningPlatform, trial: Trial) -> Player:
        proc = running.instance.sandbox.proc_folder(running.instance.channel)
        every = math.ceil(SECONDS_TO_A_READING / trial.benchmark.pause) if trial.benchmark.pause else 1
        return Player(trial, TurnMeter(self.sensors, proc, every) if self.sensors else None, proc)

    def announce(self, round_number: int, what: str) -> None:
        planned = self.launcher.request.rounds
        self.progress.begin(f"round {round_number}{f'/{planned}' if round_number <= planned else ''} {what}")

    def begin_trial(
        self, running: RunningPlatform, benchmark: ScaledBenchmark, benchmarks: Sequence[ScaledBenchmark]
    ) -> Trial | None:
        """Go to where the benchmark runs. If the platform breaks on the way, fail what it has left and return None."""
        instance = running.instance
        try:
            return make_trial(running, benchmark, self.launcher.request.timeout)
        except PlatformBroken as error:
            pending = self.pending(running.round, running.platform, benchmarks)
            self.launcher.give_up(instance.sandbox, running.round, running.platform, pending, instance, error)
            return None

    def cool_down(self, running: RunningPlatform, benchmark: ScaledBenchmark) -> None:
        if cooling := self.conditions.cooling:
            celsius, seconds = cooling.wait(self.progress.say)
            self.ledger.writer.append(
                CoolDown(
                    round=running.round,
                    platform=running.platform,
                    benchmark=benchmark.name,
                    celsius=celsius,
                    seconds=seconds,
                )
            )
            if celsius > cooling.celsius:
                self.progress.say(f"still at {celsius:g} °C; measuring all the same, as the report will say")

    def watch(self, running: RunningPlatform, trial: Trial) -> Measurement:
        if not self.sensors:
            return trial.measure()
        result, usage = watch(self.sensors, running.instance.sandbox.proc_folder(trial.channel), trial.measure)
        return replace(result, usage=usage)

    def record(
        self, benchmark: ScaledBenchmark, results: Sequence[tuple[RunningPlatform, Measurement]]
    ) -> list[Platform]:
        """Journal the results, and return the platforms that broke."""
        self.conditions.require_steady()
        if results[0][0].instance.sandbox.IS_INTERACTIVE:
            self.retakes.require_no_stop(benchmark.name)
        by_platform = {}
        for running, result in results:
            console = running.instance.read_console() if result.broken else ""
            by_platform[running.platform] = replace(result, output=result.output + console)
            running.instance.sandbox.workspace.stop_if_full(result.output + console)
            self.progress.done += benchmark.round_seconds
        self.ledger.record(results[0][0].round, benchmark, by_platform)
        if benchmark.definition.is_users_own and any(NOT_FOUND.search(each.cause) for each in by_platform.values()):
            remedy = "Check its spelling, or add its package with --with."
            self.ledger.skip(
                Obstacle("a program was not found, and would not be on the others", remedy), benchmark=benchmark.name
            )
        elif benchmark.definition.is_users_command and self.ledger.has_only_failed(benchmark.name):
            remedy = "Mend what its failures name, and run it again."
            self.ledger.skip(Obstacle("it has failed in every launch so far", remedy), benchmark=benchmark.name)
        return [platform for platform, result in by_platform.items() if result.broken]
