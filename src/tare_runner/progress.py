"""Shows how far a run is: a bar on a terminal, and plain lines elsewhere."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import Any


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


class Progress:
    """Work is counted in expected seconds, and the time left is scaled by how they compare with real ones."""

    def __init__(self, bar: Any = None) -> None:
        self.done, self.started = 0.0, time.monotonic()
        self.bar = bar
        self.task = bar.add_task("starting", left="") if bar else None

    def pace(self) -> float:
        # The first few seconds say little about the pace.
        prior = 10
        return (time.monotonic() - self.started + prior) / (self.done + prior)

    def begin(self, label: str, to_do: float) -> None:
        left, total = f"{duration(to_do * self.pace())} left", self.done + to_do
        if self.bar:
            self.bar.update(
                self.task, description=f"{label:<48}", total=total, completed=self.done, left=left, refresh=True
            )
        else:
            self.say(f"[{self.done / total if total > 0 else 1:4.0%}] {label} ({left})")

    def say(self, line: str) -> None:
        if self.bar:
            self.bar.console.print(line, markup=False, highlight=False, emoji=False)
        else:
            # A closed pipe must not end a long run.
            with contextlib.suppress(OSError):
                print(line, file=sys.stderr, flush=True)


@contextlib.contextmanager
def showing() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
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
