"""Shows how far a run is: a bar on a terminal, and plain lines elsewhere."""

import contextlib
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tare_model.parsing import format_duration
from tare_model.text import printable

# The first few seconds say little about the pace, so it starts as if this many had gone as expected.
PRIOR_SECONDS = 10


def say(line: str) -> None:
    # A closed pipe, or a terminal that has gone, must not end a long run.
    with contextlib.suppress(OSError):
        # It is one write, as several machines speak at once.
        print(f"{printable(line)}\n", end="", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Countdown:
    """The budget of a run that adds rounds while time lasts, and the moment at which it will be spent."""

    budget: float
    end: float


class Progress:
    """Work is counted in expected seconds, and the time left is scaled by how they compare with real ones."""

    def __init__(self, bar: Any = None) -> None:
        self.done, self.total, self.started = 0.0, 0.0, time.monotonic()
        self.countdown: Countdown | None = None
        self.bar = bar
        self.task = bar.add_task("starting", left="") if bar else None

    def count_down(self, budget: float, seconds_left: float) -> None:
        self.countdown = Countdown(budget, time.monotonic() + seconds_left)

    def estimate(self) -> tuple[float, str]:
        """Return the share of the run that is done, and the words for the time that is left."""
        if self.countdown:
            seconds = max(0, self.countdown.end - time.monotonic())
            return 1 - seconds / self.countdown.budget, f"up to {format_duration(seconds)} left"
        pace = (time.monotonic() - self.started + PRIOR_SECONDS) / (self.done + PRIOR_SECONDS)
        total = max(self.total, self.done)
        return self.done / total if total > 0 else 1, f"{format_duration((total - self.done) * pace)} left"

    def begin(self, label: str) -> None:
        share, left = self.estimate()
        if self.bar:
            self.bar.update(self.task, description=f"{label:<48}", total=1, completed=share, left=left, refresh=True)
        else:
            self.say(f"[{share:4.0%}] {label} ({left})")

    def say(self, line: str) -> None:
        if self.bar:
            self.bar.console.print(printable(line), markup=False, highlight=False, emoji=False)
        else:
            say(line)


class SilentProgress(Progress):
    def say(self, line: str) -> None:
        pass


@contextlib.contextmanager
def show_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    # Only the command line has a terminal, and only it has this library.
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.percentage:3.0f}% {task.fields[left]}"),
    )
    # It is drawn between benchmarks only, so that it takes nothing from them.
    with progress.Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        yield Progress(bar)
