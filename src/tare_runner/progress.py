"""Shows how far a run is: a bar on a terminal, and plain lines elsewhere."""

import contextlib
import json
import os
import statistics
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from tare_model.parsing import format_duration
from tare_model.text import printable
from tare_runner.status import Headway
from tare_runner.ticker import CLOCK_COLUMNS, note_output

# The first few seconds say little about the pace, so it starts as if this many had gone as expected.
PRIOR_SECONDS = 10
# After the first round, the pace is the median of this many latest ones.
RECENT_ROUNDS = 15
# In the log of a run on another machine, this begins a line of JSON (RFC 7464). `say` never prints it.
RECORD_MARK = "\x1e"


def say(line: str) -> None:
    note_output()
    # A closed pipe, or a terminal that has gone, must not end a long run.
    with contextlib.suppress(OSError):
        # It is one write, as several machines speak at once.
        print(f"{printable(line)}\n", end="", file=sys.stderr, flush=True)


def describe_time_left(headway: Headway) -> str:
    if headway.seconds_left is None:
        return ""
    return f"{'up to ' if headway.is_at_most else ''}{format_duration(headway.seconds_left)} left"


class Progress:
    """Work is counted in expected seconds, and the time left is scaled by how they compare with real ones."""

    def __init__(self, bar: Any = None, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        # By case and benchmark, the expected seconds. For a workload that has not been tried, they mean nothing yet.
        self.prices: Mapping[tuple[str, str], float] = {}
        self.is_guess = True
        # The expected seconds of the run that are left, and those of this round that are done.
        self.left = self.done = 0.0
        # For each recent round, its real seconds over its expected ones.
        self.paces: deque[float] = deque(maxlen=RECENT_ROUNDS)
        self.started = self.round_started = self.clock()
        # If a budget limits the run, the moment at which it ends at the latest.
        self.deadline = 0.0
        self.bar = bar
        self.task = bar.add_task(f"{'':{CLOCK_COLUMNS}}starting", left="") if bar else None

    def add_earlier(self, seconds: float) -> None:
        """Count what a resumed run had already spent."""
        self.started -= seconds

    def begin_round(self, left: float, limit: float = 0) -> None:
        """`left` is the expected seconds of all that is sure to come. Under a budget, more may come until `limit`."""
        self.left, self.done, self.round_started = left, 0.0, self.clock()
        self.deadline = self.round_started + limit if limit else 0

    def count(self, case: str, benchmark: str) -> None:
        self.done += self.prices.get((case, benchmark), 0)

    def end_round(self) -> None:
        if self.done:
            self.paces.append((self.clock() - self.round_started) / self.done)

    @property
    def pace(self) -> float:
        if self.paces:
            return statistics.median_low(self.paces)
        return (self.clock() - self.round_started + PRIOR_SECONDS) / (self.done + PRIOR_SECONDS)

    def estimate(self, label: str) -> Headway:
        if self.is_guess and not self.paces:
            return Headway(share=self.done / self.left if self.left else 0, doing=label)
        now, sure = self.clock(), max(0, self.left - self.done) * self.pace
        spent, left = now - self.started, max(sure, self.deadline - now)
        return Headway(
            share=spent / (spent + left) if left else 1, doing=label, seconds_left=left, is_at_most=left > sure
        )

    def begin(self, label: str) -> None:
        self.show(self.estimate(label))

    def show(self, headway: Headway) -> None:
        share, label, left = headway.share, headway.doing, describe_time_left(headway)
        if self.bar:
            description = f"{'':{CLOCK_COLUMNS}}{label:<41}"
            self.bar.update(self.task, description=description, total=1, completed=share, left=left, refresh=True)
        else:
            self.say(f"[{share:4.0%}] {label} ({left})" if left else f"[{share:4.0%}] {label}")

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
    # The library draws no bar on a terminal that cannot move its cursor, such as an editor's.
    if not sys.stderr.isatty() or os.environ.get("TERM") in ("dumb", "unknown"):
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
