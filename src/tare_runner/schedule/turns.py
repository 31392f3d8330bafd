"""Lets cases that are up together take turns at the slices of one benchmark. A whole run is one slice."""

import contextlib
import itertools
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tare_model.benchmark import ScaledBenchmark
from tare_runner.machine.turn_meter import TurnMeter
from tare_runner.measure import StepFailed, Trial
from tare_runner.sandbox.cgroup import QUOTA_PERIOD
from tare_runner.sandbox.direct_line import DirectLine
from tare_runner.schedule.pausing import PausedSlice, choose_direct_seconds, sharing_the_tools_cpu
from tare_runner.scoring import Measurement
from tare_runner.totals import add_up_slices

# The turns are planned by native's speed. A platform that is many times slower, as an emulated one is, takes only as
# many as fit in this many times the benchmark's share of a round.
MOST_OVERRUN = 2
# Under a quota a platform waits once in each period. In this many, one wait more or less is about 2% of the time.
LONG_TURN = 30 * QUOTA_PERIOD
# Beside a run of this many seconds, the CPU time that an idle platform has saved up is less than 1%.
LONG_RUN = 100 * QUOTA_PERIOD
# What one case prints in a round is held in memory, and kept in one file.
MOST_OUTPUT = 8 << 20
MOST_GROWTH_STEPS = 8


@dataclass
class Player:
    """One case's part in the turns."""

    trial: Trial
    meter: TurnMeter | None = None
    # The /proc that lists this platform's processes alone, if the runner can see one.
    proc: str | None = None
    slice_seconds: list[float] = field(default_factory=list)
    failure: StepFailed | None = None
    # The slice that it is in the middle of.
    paused: PausedSlice | None = None

    @contextlib.contextmanager
    def keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except StepFailed as failure:
            self.failure = failure

    def prepare(self) -> None:
        with self.keeping_failure():
            self.trial.prepare()
            self.trial.start_counting()

    @property
    def is_over_budget(self) -> bool:
        """A typical slice decides this. If a stall ended the turns, it would count for more than its share."""
        slices, seconds = self.trial.benchmark.definition.slices, self.slice_seconds
        share = slices.seconds if slices else math.inf
        return len(seconds) > 1 and statistics.median_low(seconds) * len(seconds) > MOST_OVERRUN * share

    def wants_slice(self, share_of_round: float) -> bool:
        """A case that has fewer slices than another spreads them over the whole round."""
        is_due = len(self.slice_seconds) < share_of_round * max(1, self.trial.benchmark.turns) - 1e-9
        return is_due and not (self.failure or self.is_over_budget or (self.trial.has_quota and self.slice_seconds))

    def take_turn(self) -> None:
        work = self.take_part_of_slice if self.paused else self.begin_slice
        # A round has thousands of turns, and a context manager around each would be much of Tare's own time.
        try:
            if self.meter:
                self.meter.watch(work)
            else:
                work()
        except StepFailed as failure:
            self.failure = failure

    def begin_slice(self) -> None:
        if not self.trial.benchmark.turns:
            self.take_whole_run()
        elif self.trial.has_quota:
            self.take_long_turn()
        elif self.trial.benchmark.pacing.pause:
            self.take_part_of_slice()
        else:
            self.slice_seconds.append(self.trial.run_slice())

    def take_part_of_slice(self) -> None:
        current, self.paused = self.paused or PausedSlice(self.trial), None
        if current.take_turn():
            self.paused = current
        else:
            self.slice_seconds.append(current.seconds)

    def tidy(self) -> None:
        if not self.failure:
            with self.keeping_failure():
                self.trial.tidy()

    def take_whole_run(self) -> None:
        trial = self.trial
        if trial.has_quota and trial.benchmark.definition.only_computes and trial.benchmark.seconds < LONG_RUN:
            trial.spend_saved_quota()
            trial.start_counting()
        trial.run_tool()
        self.slice_seconds.append(trial.seconds)

    def take_long_turn(self) -> None:
        """Run all the slices in a row. Between short turns a quota would fill up again, and seem to cost nothing."""
        # A service's warm-up has done that.
        if not self.trial.benchmark.definition.is_service:
            self.trial.spend_saved_quota()
        self.trial.start_counting()
        while sum(self.slice_seconds) < LONG_TURN and sum(map(len, self.trial.outputs)) < MOST_OUTPUT:
            self.slice_seconds.append(self.trial.run_slice())

    def finish(self) -> Measurement:
        if not self.failure:
            usage = self.meter.usage() if self.meter else None
            with self.keeping_failure():
                held_back = self.trial.count()
                self.trial.clear_up()
                return replace(add_up_slices(self.trial, self.slice_seconds), usage=usage, cgroup=held_back)
        assert self.failure
        return self.trial.failed(self.failure)


def call_directly(players: Sequence[Player], cleanup: contextlib.ExitStack) -> None:
    """Open a direct line to every tool that is paused, or to none, since all must have turns of one kind."""
    waiting = [(player.paused, player.proc) for player in players if player.paused]
    lines = [proc and DirectLine.if_reachable(paused.trial.channel, proc, cleanup) for paused, proc in waiting]
    if not lines or not all(lines):
        return
    slices, meter = players[0].trial.benchmark.definition.slices, players[0].meter
    assert slices
    seconds = choose_direct_seconds(slices, reads_energy=bool(meter and meter.sensors.meters))
    for (paused, _), line in zip(waiting, lines, strict=True):
        paused.line, paused.direct_seconds = line or None, seconds
    if slices.one_cpu:
        cleanup.enter_context(sharing_the_tools_cpu())


def take_one_slice_each(players: Sequence[Player], orders: Iterator[list[int]], share_of_round: float) -> None:
    for place in next(orders):
        if players[place].wants_slice(share_of_round):
            players[place].take_turn()
    with contextlib.ExitStack() as cleanup:
        call_directly(players, cleanup)
        while any(player.paused for player in players):
            for place in next(orders):
                if players[place].paused:
                    players[place].take_turn()
    # Tidying flushes the disk, so it waits until no platform is in the middle of its writes.
    for player in players if players[0].trial.benchmark.pacing.pause else []:
        player.tidy()


def take_turns(players: Sequence[Player], orders: Iterator[list[int]]) -> list[Measurement]:
    """Give each case its slices. One that fails has no value, and the others go on."""
    for place in next(orders):
        players[place].prepare()
    turns = max(1, *(player.trial.benchmark.turns for player in players))
    for turn in range(1, turns + 1):
        take_one_slice_each(players, orders, turn / turns)
    return [player.finish() for player in players]


def measure_once(trial: Trial) -> Measurement:
    """Take all the steps of a trial, with one run of the tool."""
    once = replace(trial, benchmark=trial.benchmark.with_pacing(turns=0, pause=0), seconds=0, outputs=[])
    return take_turns([Player(once)], itertools.repeat([0]))[0]


def calibrate(trial: Trial) -> ScaledBenchmark:
    """Grow the parameter that `grow` names until the tool can time every metric, and one step more for margin."""
    benchmark, name = trial.benchmark, trial.benchmark.parameters["grow"]
    for _ in range(MOST_GROWTH_STEPS):
        if not (result := measure_once(replace(trial, benchmark=benchmark))).completed:
            break
        grown = math.ceil(benchmark.parameters[name] * 1.5)
        benchmark = benchmark.with_parameters(benchmark.parameters | {name: grown})
        if not result.cause:
            break
    return benchmark
