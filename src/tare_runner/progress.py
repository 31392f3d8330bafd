"""Shows how far a run is: a bar on a terminal, and plain lines elsewhere."""

import contextlib
import json
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from tare_model.parsing import format_duration
from tare_model.text import printable
from tare_runner.status import Headway
from tare_runner.ticker import CLOCK_COLUMNS

# The first few seconds say little about the pace, so it starts as if this many had gone as expected.
PRIOR_SECONDS = 10
# In the log of a run on another machine, this begins a line of JSON (RFC 7464). `say` never prints it.
RECORD_MARK = "\x1e"


def say(line: str) -> None:
    # A closed pipe, or a terminal that has gone, must not end a long run.
    with contextlib.suppress(OSError):
        # It is one write, as several machines speak at once.
        print(f"{printable(line)}\n", end="", file=sys.stderr, flush=True)


def describe_time_left(headway: Headway) -> str:
    if headway.seconds_left is None:
        return ""
    return f"{'up to ' if headway.is_at_most else ''}{format_duration(headway.seconds_left)} left"


@dataclass(frozen=True)
class Countdown:
    """The budget of a run that adds rounds while time lasts, and the moment at which it will be spent."""

    budget: float
    end: float


class Progress:
    """Work is counted in expected seconds, and the time left is scaled by how they compare with real ones."""

    def __init__(self, bar: Any = None) -> None:
        self.done, self.total, self.started = 0.0, 0.0, time.monotonic()
        # The seconds that a resumed run had already spent.
        self.earlier = 0.0
        self.countdown: Countdown | None = None
        self.bar = bar
        self.task = bar.add_task(f"{'':{CLOCK_COLUMNS}}starting", left="") if bar else None

    def count_down(self, budget: float, seconds_left: float) -> None:
        self.countdown = Countdown(budget, time.monotonic() + seconds_left)

    def estimate(self, label: str) -> Headway:
        if self.countdown:
            left = max(0, self.countdown.end - time.monotonic())
            return Headway(share=1 - left / self.countdown.budget, doing=label, seconds_left=left, is_at_most=True)
        spent = time.monotonic() - self.started
        left = max(0, self.total - self.done) * (spent + PRIOR_SECONDS) / (self.done + PRIOR_SECONDS)
        spent += self.earlier
        return Headway(share=spent / (spent + left) if left else 1, doing=label, seconds_left=left)

    def begin(self, label: str) -> None:
        self.show(self.estimate(label))

    def show(self, headway: Headway) -> None:
        share, label, left = headway.share, headway.doing, describe_time_left(headway)
        if self.bar:
            description = f"{'':{CLOCK_COLUMNS}}{label:<41}"
            self.bar.update(self.task, description=description, total=1, completed=share, left=left, refresh=True)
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


class RecordedProgress(Progress):
    """The command that follows the log from another machine gets the progress as data too."""

    def show(self, headway: Headway) -> None:
        super().show(headway)
        with contextlib.suppress(OSError):
            print(RECORD_MARK + json.dumps(asdict(headway)), file=sys.stderr, flush=True)


@contextlib.contextmanager
def show_progress(is_followed: bool = False) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield RecordedProgress() if is_followed else Progress()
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
