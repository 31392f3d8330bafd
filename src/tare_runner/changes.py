"""Looks at what the runs of a user's command have left behind. A fresh container would have none of it."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from tare_runner.measure import Measurement, StepFailed, Trial
from tare_runner.parsers import ParseError
from tare_runner.stopwatch import Timed

# instruments/stopwatch/changes.c
PROGRAM = "tare-changes"


@dataclass(frozen=True)
class Leftovers:
    # A path, or another part of the platform's state.
    changed: str = ""
    has_process: bool = False

    def __bool__(self) -> bool:
        return bool(self.changed or self.has_process)

    def __str__(self) -> str:
        return "leaves a process running" if self.has_process else f"changes {self.changed:.200}"


def has_left_process(output: str) -> bool:
    try:
        return Timed.read(output).left_running
    except ParseError:
        return False


@dataclass(frozen=True)
class ChangeWatch:
    trial: Trial
    # What the program noted before the first run. Without it, files may change.
    mark: str = ""

    @classmethod
    def begin(cls, trial: Trial) -> "ChangeWatch":
        if trial.benchmark.definition.is_users_command and not trial.benchmark.is_warm:
            # A platform that has broken fails its first run too, which then gives the cause.
            with contextlib.suppress(StepFailed):
                return cls(trial, trial.run_step([PROGRAM], "looking at the files", trial.limit).strip())
        return cls(trial)

    def find_leftovers(self) -> Leftovers:
        trial = self.trial
        if not trial.benchmark.definition.is_users_command:
            return Leftovers()
        changed = trial.run_step([PROGRAM, self.mark], "looking for changes", trial.limit) if self.mark else ""
        return Leftovers(changed.strip(), any(map(has_left_process, trial.outputs)))


def find_any_leftovers(watches: Sequence[ChangeWatch], results: Sequence[Measurement]) -> Leftovers:
    """Look on each platform that still answers, and on which the command has worked."""
    for watch, result in zip(watches, results, strict=True):
        try:
            if not result.broken and watch.trial.outputs and (leftovers := watch.find_leftovers()):
                return leftovers
        except StepFailed:
            return Leftovers("its platform so that Tare cannot look at the files")
    return Leftovers()
