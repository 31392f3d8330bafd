"""Looks at what the runs of a user's command have left behind. A fresh container would have none of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tare_runner.measure import StepFailed, Trial
from tare_runner.parsers import ParseError
from tare_runner.scoring import Measurement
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
    # What the program noted before the first run. With None, files may change.
    mark: str | None = None

    @classmethod
    def begin(cls, trial: Trial) -> "ChangeWatch":
        benchmark = trial.benchmark
        if not (benchmark.definition.is_users_command and benchmark.turns) or benchmark.is_warm:
            return cls(trial)
        # A platform that has broken fails its first run too, which then gives the cause.
        try:
            return cls(trial, trial.run_step([PROGRAM], "looking at the files", trial.limit).strip())
        except StepFailed:
            return cls(trial, "")

    def find_leftovers(self) -> Leftovers:
        trial, changed = self.trial, ""
        if not (trial.benchmark.definition.is_users_command and trial.benchmark.turns):
            return Leftovers()
        try:
            if self.mark is not None:
                changed = trial.run_step([PROGRAM, self.mark], "looking for changes", trial.limit).strip()
        except StepFailed:
            changed = "its platform so that Tare cannot look at the files"
        if not changed and trial.has_filled_folder:
            changed = "many files in its working folder"
        return Leftovers(changed, any(map(has_left_process, [*trial.outputs, trial.prepared])))


def find_any_leftovers(watches: Sequence[ChangeWatch], results: Sequence[Measurement]) -> Leftovers:
    """Look on each platform that still answers, and on which the command has worked."""
    answering = (watch for watch, result in zip(watches, results, strict=True) if not result.broken)
    return next(filter(None, (watch.find_leftovers() for watch in answering if watch.trial.outputs)), Leftovers())
