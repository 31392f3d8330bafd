"""Runs one slice in many turns. The tool's side of this is instruments/fast-clock/pauses.c."""

import contextlib
import functools
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tare_model.benchmark import ScaledBenchmark, Slices
from tare_model.commands import Command
from tare_runner.machine.describe import CPU_FOLDER
from tare_runner.machine.sensors import read_number
from tare_runner.measure import StepFailed, Trial, take_output_or_fail
from tare_runner.sandbox.channel import PlatformBroken, Reply
from tare_runner.sandbox.direct_line import DirectLine


@functools.cache
def find_fastest_cpu(folder: Path = Path(CPU_FOLDER)) -> int:
    """Return where the kernel would keep a long run. Among equals it is the last, which has the fewest interrupts."""
    speeds = {cpu: read_number(f"{folder}/cpu{cpu}/cpufreq/cpuinfo_max_freq") or 0 for cpu in os.sched_getaffinity(0)}
    return max(speeds, key=lambda cpu: (speeds[cpu], cpu))


@contextlib.contextmanager
def sharing_the_tools_cpu() -> Iterator[None]:
    """Keep the runner on the tools' CPU, so that neither of them waits for an idle CPU to wake."""
    cpu, allowed = find_fastest_cpu(), os.sched_getaffinity(0)
    os.sched_setaffinity(0, {cpu})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def choose_direct_seconds(slices: Slices, reads_energy: bool) -> float:
    """Return the length of a direct turn. An energy counter moves once in a millisecond, and needs the longer kind."""
    return slices.pause if reads_energy else slices.direct_pause or slices.pause


def count_held_mib(benchmark: ScaledBenchmark, cases: int, sizes: Mapping[str, int]) -> int:
    """Return the most memory that a benchmark takes at once. A tool that pauses keeps its own while the others run."""
    return benchmark.memory_mib(sizes) * (cases if benchmark.pacing.pause else 1)


@dataclass
class PausedSlice:
    trial: Trial
    # The time that its turns have taken, and what the tool has printed in each.
    seconds: float = 0
    outputs: list[str] = field(default_factory=list)
    # What gives it its turns in the agent's place, and how long they then are.
    line: DirectLine | None = None
    direct_seconds: float = 0

    @property
    def command(self) -> Command:
        definition = self.trial.benchmark.definition
        assert definition.slices
        cpu = [f"TARE_CPU={find_fastest_cpu()}"] if definition.slices.one_cpu else []
        turn = f"TARE_TURN={round(definition.slices.pause * 1e6)}"
        return self.trial.in_folder(["env", turn, *cpu, *definition.command])

    def take_turn(self) -> bool:
        """Return whether the tool has more to do. Once it has ended, the trial has its output."""
        trial, started = self.trial, self.trial.clock()
        try:
            outcome = self.let_run()
        except PlatformBroken as error:
            raise StepFailed.from_broken(error, "".join(self.outputs)) from None
        finally:
            seconds = trial.clock() - started
            self.seconds += seconds
            trial.seconds += seconds
        self.outputs.append(outcome.output)
        if not outcome.is_paused:
            whole = Reply(outcome.status, "".join(self.outputs))
            trial.outputs.append(take_output_or_fail(whole, trial.benchmark.definition.tool))
        return outcome.is_paused

    def let_run(self) -> Reply:
        channel, limit = self.trial.channel, self.trial.limit
        if not self.outputs:
            channel.start_pausing(self.command)
        # A tool that hangs may still read its clock, and so end each turn in time.
        if self.seconds > limit:
            raise PlatformBroken(f"hung: no end after {limit:g} s", "")
        return self.line.give_turn(self.direct_seconds, limit) if self.line else channel.give_turn(limit)
