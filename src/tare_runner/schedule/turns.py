"""Lets platforms that are up together take turns at the slices of one benchmark."""

import contextlib
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tare_runner.machine.turn_meter import TurnMeter
from tare_runner.measure import Measurement, StepFailed, Trial
from tare_runner.sandbox.cgroup import QUOTA_PERIOD
from tare_runner.sandbox.direct_line import DirectLine
from tare_runner.schedule.pausing import PausedSlice, choose_direct_seconds, sharing_the_tools_cpu
from tare_runner.schedule.slicing import MOST_OUTPUT
from tare_runner.totals import add_up_slices

# The turns are planned by native's speed. A platform that is many times slower, as an emulated one is, takes only as
# many as fit in this many times the benchmark's share of a round.
MOST_OVERRUN = 2
# Under a quota a platform waits once in each period. In this many, one wait more or less is about 2% of the time.
LONG_TURN = 30 * QUOTA_PERIOD


@dataclass
class Player:
    """One platform's part in the turns."""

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
    def has_had_its_time(self) -> bool:
        """A typical slice decides this. If a stall ended the turns, it would count for more than its share."""
        slices, seconds = self.trial.benchmark.definition.slices, self.slice_seconds
        assert slices
        return len(seconds) > 1 and statistics.median_low(seconds) * len(seconds) > MOST_OVERRUN * slices.seconds

    @property
    def wants_slice(self) -> bool:
        return not (self.failure or self.has_had_its_time or (self.trial.has_quota and self.slice_seconds))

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
        if self.trial.has_quota:
            self.take_long_turn()
        elif self.trial.benchmark.pause:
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

    def take_long_turn(self) -> None:
        """Run all the slices in a row. Between short turns a quota would fill up again, and seem to cost nothing."""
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


def take_one_slice_each(players: Sequence[Player], orders: Iterator[list[int]]) -> None:
    for place in next(orders):
        if players[place].wants_slice:
            players[place].take_turn()
    with contextlib.ExitStack() as cleanup:
        call_directly(players, cleanup)
        while any(player.paused for player in players):
            for place in next(orders):
                if players[place].paused:
                    players[place].take_turn()
    # Tidying flushes the disk, so it waits until no platform is in the middle of its writes.
    for player in players if players[0].trial.benchmark.pause else []:
        player.tidy()


def take_turns(players: Sequence[Player], orders: Iterator[list[int]]) -> list[Measurement]:
    """Give each platform its slices. One that fails has no value, and the others go on."""
    for place in next(orders):
        players[place].prepare()
    for _ in range(players[0].trial.benchmark.turns):
        take_one_slice_each(players, orders)
    return [player.finish() for player in players]
