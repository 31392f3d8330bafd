"""Measures a group of cases that are up together in one round. A case that runs alone is a group of one."""

import contextlib
import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import CoolDown
from tare_model.journal import Series
from tare_model.plan import turn_orders
from tare_runner.changes import ChangeWatch, find_any_leftovers
from tare_runner.conditions.conditions import Conditions
from tare_runner.machine.sampler import watch
from tare_runner.machine.sensors import Sensors
from tare_runner.machine.turn_meter import TurnMeter
from tare_runner.measure import Trial
from tare_runner.progress import Progress
from tare_runner.sandbox.channel import PlatformBroken
from tare_runner.schedule.launcher import Launcher, ReadyCase, RunningCase
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.loads import judge_loads
from tare_runner.schedule.retakes import Retakes, WasStopped
from tare_runner.schedule.slicing import make_way_for
from tare_runner.schedule.tally import LAUNCH
from tare_runner.schedule.turns import Player, take_turns
from tare_runner.scoring import Measurement

# To read the machine around each turn within a slice would add 3% or more. So it is read once in this many seconds.
SECONDS_TO_A_READING = 0.04
# Cases that take turns with each other, each with its trial of one benchmark.
Batch = Sequence[tuple[RunningCase, Trial]]


@dataclass(frozen=True)
class GroupRunner:
    launcher: Launcher
    conditions: Conditions
    progress: Progress
    sensors: Sensors | None = None
    # Every benchmark of the run, for each work, in the order of running.
    paced: Sequence[ScaledBenchmark] = ()
    retakes: Retakes = field(default_factory=Retakes)

    @property
    def ledger(self) -> Ledger:
        return self.launcher.ledger

    def run(self, series: Series, round_number: int, group: Sequence[ReadyCase]) -> None:
        """Measure whatever the round still lacks in these cases."""
        self.retakes.run(functools.partial(self.launch_and_measure, series, round_number, group), self.progress.say)

    def launch_and_measure(self, series: Series, round_number: int, group: Sequence[ReadyCase]) -> None:
        running: dict[str, RunningCase] = {}
        with contextlib.ExitStack() as cleanup:
            for name in dict.fromkeys(each.name for each in self.paced):
                # A case that broke under the last benchmark is started again for the rest.
                for ready in (each for each in group if each.case.name not in running):
                    if started := self.start(ready.pending(self.ledger, round_number), round_number):
                        running[ready.case.name] = started
                        cleanup.callback(started.resources.close)
                due = [running[each.case.name] for each in group if each.case.name in running]
                try:
                    self.measure(series, name, [each for each in due if each.is_due(self.ledger, name)])
                except WasStopped:
                    for each in running.values():
                        self.launcher.abandon(each)
                    raise
                for each in (each for each in due if each.is_broken):
                    self.launcher.abandon(running.pop(each.case.name))
            for each in running.values():
                self.launcher.stop(each)

    def start(self, ready: ReadyCase, round_number: int) -> RunningCase | None:
        if not ready.benchmarks:
            return None
        self.progress.count(ready.case.name, LAUNCH)
        return self.launcher.start(ready, round_number)

    def measure(self, series: Series, name: str, due: Sequence[RunningCase]) -> None:
        """The cases that have slices take turns. Then each of the others has its one whole run."""
        if not due:
            return
        round_number, stop = due[0].round, series.stop
        # A budget may end the run before its pilot does, or long after.
        total = "" if stop.budget or round_number > stop.rounds else f"/{stop.rounds}"
        orders = functools.partial(turn_orders, self.launcher.request.seed + series.number, round_number, name)
        sliced = [each for each in due if each.ready.benchmark(name).turns]
        # The order of starting must not also be the order of every benchmark.
        whole = [due[place] for place in next(orders(len(due))) if due[place] not in sliced]
        for cases in filter(None, [sliced, *([each] for each in whole)]):
            what = name if cases is sliced else f"{cases[0].case.name} {name}"
            self.progress.begin(f"round {round_number}{total} {what}")
            trials = [(each, self.begin_trial(each, name)) for each in cases if each.is_due(self.ledger, name)]
            if batch := [(running, trial) for running, trial in trials if trial]:
                self.measure_batch(batch, orders(len(batch)))

    def measure_batch(self, batch: Batch, orders: Iterator[list[int]]) -> None:
        for running, trial in batch:
            self.cool_down(running, trial.benchmark.name)
        watches = [ChangeWatch.begin(trial) for _, trial in batch]
        players = [self.make_player(running, trial) for running, trial in batch]

        def take_only_turns() -> Measurement:
            if not self.sensors or players[0].meter:
                return take_turns(players, orders)[0]
            result, usage = watch(self.sensors, players[0].proc, lambda: take_turns(players, orders)[0])
            return replace(result, usage=usage)

        if neighbour := batch[0][0].neighbour:
            results = [neighbour.compete_with(take_only_turns)]
        else:
            results = take_turns(players, orders) if batch[1:] else [take_only_turns()]
        for (running, _), result in zip(batch, results, strict=True):
            running.is_broken = result.broken
        benchmark = batch[0][1].benchmark
        if not benchmark.pacing.alone and (leftovers := find_any_leftovers(watches, results)):
            works = [each for each in self.paced if each.name == benchmark.name]
            self.ledger.withdraw(*make_way_for(leftovers, works), sum(result.seconds for result in results))
        else:
            self.record(batch, results)

    def make_player(self, running: RunningCase, trial: Trial) -> Player:
        proc, pacing = running.instance.sandbox.proc_folder(running.instance.channel), trial.benchmark.pacing
        every = math.ceil(SECONDS_TO_A_READING / pacing.pause) if pacing.pause else 1
        return Player(trial, TurnMeter(self.sensors, proc, every) if self.sensors and pacing.turns else None, proc)

    def begin_trial(self, running: RunningCase, name: str) -> Trial | None:
        """Go to where the benchmark runs. If the platform breaks on the way, fail what it has left and return None."""
        try:
            return running.make_trial(name, self.launcher.request.method.timeout)
        except PlatformBroken as error:
            running.is_broken = True
            pending = running.ready.pending(self.ledger, running.round)
            self.launcher.give_up(pending, running.round, running.instance, error)
            return None

    def cool_down(self, running: RunningCase, benchmark: str) -> None:
        if cooling := self.conditions.cooling:
            celsius, seconds = cooling.wait(self.progress.say)
            self.ledger.writer.append(
                CoolDown(
                    round=running.round, case=running.case.name, benchmark=benchmark, celsius=celsius, seconds=seconds
                )
            )
            if celsius > cooling.celsius:
                self.progress.say(f"still at {celsius:g} °C; measuring all the same, as the report will say")

    def record(self, batch: Batch, results: Sequence[Measurement]) -> None:
        (first, first_trial), judged = batch[0], {}
        self.conditions.require_steady()
        if first.instance.sandbox.IS_INTERACTIVE:
            self.retakes.require_no_stop(first_trial.benchmark.name)
        for (running, trial), result in zip(batch, results, strict=True):
            if trial.benchmark.definition.is_service:
                result = judge_loads(result, trial, self.launcher.request.method.max_errors or 0)
            output = result.output + (running.instance.read_console() if result.broken else "")
            judged[running.case.name] = replace(result, output=output)
            running.instance.sandbox.workspace.stop_if_full()
            self.progress.count(running.case.name, trial.benchmark.name)
        self.ledger.record(first.round, first_trial.benchmark, judged)
        for (_, trial), result in zip(batch, judged.values(), strict=True):
            if result.cause and trial.benchmark.definition.is_users_own:
                self.ledger.skip_if_hopeless(trial.benchmark, result)
