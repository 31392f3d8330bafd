"""Runs one benchmark through an agent, and turns what it printed into values or a cause."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tare_model.benchmark import ScaledBenchmark
from tare_model.commands import Command, fill, unknown_names
from tare_model.entries import NeighbourWork, Usage
from tare_runner.conversion import keep_to_units, take_readings
from tare_runner.parsers import Metrics, ParseError, Reading, extras, parse
from tare_runner.sandbox.cgroup import QUOTA_PERIOD, Cgroup
from tare_runner.sandbox.channel import Channel, Outcome, PlatformBroken, last_lines
from tare_runner.sandbox.instance import time_limit

MAX_GROWTH_STEPS = 8
# Beside a run of this many seconds, the CPU time that an idle platform has saved up is less than 1%.
LONG_RUN = 100 * QUOTA_PERIOD
NEWLINE = "\n"
# A step of a service ends with this status when a server has failed. Its last line then says which, and how.
SERVER_FAILED = 75


@dataclass(frozen=True)
class Measurement:
    output: str
    # The tool's time, with its preparation.
    seconds: float
    values: Metrics = field(default_factory=dict)
    # Why some metrics, or all, have no value.
    cause: str = ""
    # What the parser gave beside the score: `distributions`, `details`, `timeline` and `warnings`.
    extras: dict[str, Any] = field(default_factory=dict)
    # The platform cannot take another benchmark.
    broken: bool = False
    # The tool ran to its end.
    completed: bool = False
    usage: Usage | None = None
    cgroup: dict[str, float] = field(default_factory=dict)
    neighbour: NeighbourWork | None = None
    slices: int = 0
    # How long a user's command itself ran, without the time that it took to reach its platform.
    stopwatch_seconds: float = 0

    def in_units(self, benchmark: ScaledBenchmark, first_units: dict[str, str]) -> "Measurement":
        """Return it in the units that the tool printed first, or as a failure if it cannot be given in them."""
        try:
            values, more = keep_to_units(self.values, self.extras, benchmark.metrics, first_units)
        except ParseError as error:
            return replace(self, values={}, extras={}, cause=str(error))
        return replace(self, values=values, extras=more)


class StepFailed(Exception):
    def __init__(self, cause: str, output: str, broken: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.output, self.broken = cause, output, broken

    @classmethod
    def from_broken(cls, error: PlatformBroken, earlier_output: str = "") -> "StepFailed":
        last_words = "" if error.status is None else f": {last_lines(error.output, 1) or 'no output'}"
        return cls(error.cause + last_words, earlier_output + error.output, broken=True)


@contextlib.contextmanager
def failing_if_broken() -> Iterator[None]:
    try:
        yield
    except PlatformBroken as error:
        raise StepFailed.from_broken(error) from None


def take_output_or_fail(outcome: Outcome, what: str) -> str:
    if outcome.status:
        cause = f"{what} ended with status {outcome.status}: {last_lines(outcome.output) or 'no output'}"
        raise StepFailed(cause, outcome.output)
    return outcome.output


@dataclass
class Trial:
    """One benchmark on one running platform: it is prepared, its tool runs, and it is cleared up."""

    channel: Channel
    benchmark: ScaledBenchmark
    # What the command may name, beside the benchmark's parameters.
    values: Mapping[str, object]
    # It runs in this folder, once emptied. With None it runs in the agent's own folder and environment.
    folder: str | None
    limit: float
    clock: Callable[[], float]
    cgroup: Cgroup | None = None
    # The time that its steps have taken, and what each run of the tool has printed.
    seconds: float = 0
    outputs: list[str] = field(default_factory=list)

    def in_folder(self, command: Command) -> Command:
        words = fill(command, {**self.values, **self.benchmark.parameters})
        return ["within", self.folder, *words] if self.folder else words

    @property
    def has_quota(self) -> bool:
        return bool(self.cgroup and self.cgroup.has_quota)

    def run_step(self, command: Command, what: str, limit: float) -> str:
        started = self.clock()
        try:
            with failing_if_broken():
                outcome = self.channel.job(command, limit)
        finally:
            self.seconds += self.clock() - started
        if outcome.status == SERVER_FAILED and self.benchmark.definition.is_service:
            raise StepFailed(last_lines(outcome.output), outcome.output)
        return take_output_or_fail(outcome, what)

    def run_chore(self, command: Command, what: str) -> None:
        # A short limit for the tool must not cut off the flushing of what others have written.
        self.run_step(command, what, max(self.limit, time_limit(self.benchmark.seconds)))

    def prepare(self) -> None:
        definition = self.benchmark.definition
        words = itertools.chain(definition.command, *definition.prepare)
        if unknown := unknown_names(words, {**self.values, **self.benchmark.parameters}):
            raise StepFailed(f"its command names ${unknown[0]}, which is no parameter. A dollar sign is $$", "")
        if self.folder:
            self.run_chore(["renew", self.folder], "preparing")
        for command in definition.prepare:
            self.run_chore(self.in_folder(command), "preparing")
        if self.folder and definition.disk and definition.prepare:
            self.run_chore(["sync", "-f", self.folder], "preparing")

    def run_tool(self) -> None:
        definition = self.benchmark.definition
        self.outputs.append(self.run_step(self.in_folder(definition.command), definition.tool, self.limit))

    def run_slice(self) -> float:
        """Run the tool once more with no pause, and return how long that took."""
        before = self.seconds
        self.run_tool()
        seconds = self.seconds - before
        self.tidy()
        return seconds

    def tidy(self) -> None:
        """What has been prepared serves every slice. Otherwise each finds its folder empty, as a whole run does."""
        definition = self.benchmark.definition
        if self.folder and not definition.prepare and (definition.disk or definition.is_users_own):
            self.run_chore(["tidy", self.folder], "clearing up")

    def spend_saved_quota(self) -> None:
        """Run the tool unscored, until the CPU time that the platform saved up while it was idle is gone."""
        until = self.clock() + 2 * QUOTA_PERIOD
        while self.clock() < until:
            self.run_slice()
            self.outputs.pop()

    def start_counting(self) -> None:
        if self.cgroup:
            with failing_if_broken():
                self.cgroup.start_counting()

    def count(self) -> dict[str, float]:
        """Return how long the platform's cgroup has been held back since `start_counting`."""
        with failing_if_broken():
            return self.cgroup.count() if self.cgroup else {}

    def clear_up(self) -> None:
        for command in self.benchmark.definition.finish:
            self.run_chore(self.in_folder(command), "clearing up")
        # The next tool, whichever it is, must not pay for this one's writes.
        if self.folder and self.benchmark.definition.disk:
            self.run_chore(["renew", self.folder], "clearing up")

    def join_outputs(self, *last: str) -> str:
        """Return all that the tool has printed. Each of several slices begins with a line that numbers it."""
        outputs = [*self.outputs, *last]
        if not self.benchmark.turns or len(outputs) == 1:
            return "".join(outputs)
        return "".join(f"--- slice {number}\n{text.removesuffix(NEWLINE)}\n" for number, text in enumerate(outputs, 1))

    def failed(self, failure: StepFailed) -> Measurement:
        # A server that is left running would disturb the next benchmark.
        with contextlib.suppress(StepFailed):
            for command in [] if failure.broken else self.benchmark.definition.finish:
                self.run_chore(self.in_folder(command), "clearing up")
        return Measurement(self.join_outputs(failure.output), self.seconds, cause=failure.cause, broken=failure.broken)

    def measure(self) -> Measurement:
        """Take all the steps, with one run of the tool."""
        try:
            self.prepare()
            if self.has_quota and self.benchmark.definition.only_computes and self.benchmark.seconds < LONG_RUN:
                self.spend_saved_quota()
            self.start_counting()
            self.run_tool()
            held_back = self.count()
            self.clear_up()
        except StepFailed as failure:
            return self.failed(failure)
        return replace(score(self.benchmark, self.outputs[0], self.seconds), cgroup=held_back)


def score(benchmark: ScaledBenchmark, output: str, seconds: float) -> Measurement:
    tool = benchmark.definition.tool
    try:
        parsed = parse(tool, output)
        scored = {
            name: parsed[name]
            for name, metric in benchmark.metrics.items()
            if name in parsed and (parsed[name] > 0 or metric.may_be_zero)
        }
        values, more = take_readings(scored, extras(tool, output), benchmark.metrics)
    except ParseError as error:
        return Measurement(output, seconds, cause=str(error), completed=True)
    missing = ", ".join(name for name in benchmark.metrics if name not in values)
    cause = missing and f"{tool} gave no score for {missing}: it was zero, too fast to time, or absent"
    is_timed = benchmark.definition.is_users_own and not isinstance(parsed.get("time"), Reading)
    stopwatch_seconds = parsed.get("time", 0) if is_timed else 0
    return Measurement(output, seconds, values, cause, more, completed=True, stopwatch_seconds=stopwatch_seconds)


def calibrate(benchmark: ScaledBenchmark, measure: Callable[[ScaledBenchmark], Measurement]) -> ScaledBenchmark:
    """Grow the parameter that `grow` names until the tool can time every metric, and one step more for margin."""
    name = benchmark.parameters["grow"]
    for _ in range(MAX_GROWTH_STEPS):
        result = measure(benchmark)
        if not result.completed:
            break
        grown = math.ceil(benchmark.parameters[name] * 1.5)
        benchmark = benchmark.with_parameters(benchmark.parameters | {name: grown})
        if not result.cause:
            break
    return benchmark
