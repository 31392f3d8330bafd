"""Runs the steps of one benchmark through an agent."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tare_model.benchmark import ScaledBenchmark
from tare_model.commands import Command, fill, unknown_names
from tare_runner.sandbox.block_groups import move_to_new_groups
from tare_runner.sandbox.cgroup import QUOTA_PERIOD, Cgroup
from tare_runner.sandbox.channel import Channel, PlatformBroken, Reply, last_lines
from tare_runner.sandbox.instance import time_limit
from tare_runner.scoring import Measurement

# Emptying the folder of this many files would slow the next run. See sandbox/block_groups.py.
MANY_FILES = 16
LIST_FILES = f'find "$0" -mindepth 1 2>/dev/null | head -n {MANY_FILES}'
NEWLINE = "\n"
# A step of a service ends with one of these when a server has failed, or was not found. Its last line then says how.
SERVER_FAILED = (75, 127)
# It runs the user's --prepare, and is in instruments/workloads/default.nix.
PREPARE = "tare-prepare"


class StepFailed(Exception):
    def __init__(self, cause: str, output: str, broken: bool = False, status: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.output, self.broken, self.status = cause, output, broken, status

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


def take_output_or_fail(outcome: Reply, what: str) -> str:
    if outcome.status:
        cause = f"{what} ended with status {outcome.status}: {last_lines(outcome.output) or 'no output'}"
        raise StepFailed(cause, outcome.output, status=outcome.status)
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
    # Where the folder is on this machine's disk, unless the platform has a disk or a layer of its own.
    folder_outside: Path | None = None
    # The time that its steps have taken, and what each run of the tool has printed.
    seconds: float = 0
    outputs: list[str] = field(default_factory=list)
    # What --prepare printed last.
    prepared: str = ""
    # Whether the first run of a user's command left many files in the folder.
    has_filled_folder: bool = False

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
        if outcome.status in SERVER_FAILED and self.benchmark.definition.is_service:
            raise StepFailed(last_lines(outcome.output), outcome.output, status=outcome.status)
        return take_output_or_fail(outcome, what)

    def run_chore(self, command: Command, what: str) -> str:
        # A short limit for the tool must not cut off the flushing of what others have written.
        return self.run_step(command, what, max(self.limit, time_limit(self.benchmark.seconds)))

    def prepare(self) -> None:
        definition = self.benchmark.definition
        words = itertools.chain(definition.command, *definition.prepare)
        if unknown := unknown_names(words, {**self.values, **self.benchmark.parameters}):
            raise StepFailed(f"its command names ${unknown[0]}, which is no parameter. A dollar sign is $$", "")
        if self.folder:
            self.run_chore(["renew", self.folder], "preparing")
            if self.folder_outside and definition.is_users_own:
                move_to_new_groups(self.folder_outside)
        for command in definition.prepare:
            self.run_chore(self.in_folder(command), "preparing")
        if self.benchmark.is_warm:
            self.prepare_run()
            self.run_chore(self.in_folder(definition.command), "preparing")
        if self.folder and definition.disk and definition.prepare:
            self.run_chore(["sync", "-f", self.folder], "preparing")

    def prepare_run(self) -> None:
        if self.benchmark.is_prepared_each_time:
            self.prepared = self.run_chore(self.in_folder([PREPARE]), "--prepare")

    def run_tool(self) -> None:
        definition = self.benchmark.definition
        self.prepare_run()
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
        is_prepared = definition.prepare or self.benchmark.is_warm
        if self.folder and not is_prepared and (definition.disk or definition.is_users_own):
            if definition.is_users_command and len(self.outputs) == 1:
                files = self.run_chore(["sh", "-c", LIST_FILES, self.folder], "clearing up")
                self.has_filled_folder = len(files.splitlines()) >= MANY_FILES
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
        output = self.join_outputs(failure.output)
        return Measurement(output, self.seconds, cause=failure.cause, status=failure.status, broken=failure.broken)
