"""Shows that a long step is still going, so that none is silent for five seconds."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

from tare_runner.status import post

TICK_SECONDS = 4
# On a terminal, a clock has this many columns at the left of the last line. The next line of output overwrites it.
CLOCK_COLUMNS = 7
STANDARD_ERROR = 2
# Of steps within steps, the outermost has the thread that ticks, and the innermost gives the name.
TICKING = threading.Lock()


def write(text: str) -> None:
    """It is one system call, with no rendering, so that a benchmark that is running does not feel it."""
    with contextlib.suppress(OSError):
        os.write(STANDARD_ERROR, text.encode())


@dataclass
class Silence:
    since: float = 0


SILENCE = Silence()


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    started: float


STEPS: list[Step] = []


def note_output() -> None:
    """A log needs no tick while it has other lines."""
    SILENCE.since = time.monotonic()


def tick(has_ended: threading.Event) -> None:
    # Signals are for the main thread, which at times holds them back.
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    is_terminal, has_ticked = os.isatty(STANDARD_ERROR), False
    note_output()
    while not has_ended.wait(SILENCE.since + TICK_SECONDS - time.monotonic()):
        if time.monotonic() >= SILENCE.since + TICK_SECONDS:
            step = STEPS[-1]
            minutes, seconds = divmod(round(time.monotonic() - step.started), 60)
            clock, has_ticked = f"{minutes}:{seconds:02}", True
            write(f"\r{clock:<{CLOCK_COLUMNS}}\r" if is_terminal else f"tare: still {step.name} ({clock})\n")
            note_output()
    if is_terminal and has_ticked:
        write(f"\r{'':{CLOCK_COLUMNS}}\r")


@contextlib.contextmanager
def keep_ticking() -> Iterator[None]:
    if not TICKING.acquire(blocking=False):
        yield
        return
    thread = threading.Thread(target=tick, args=[has_ended := threading.Event()], daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()
        TICKING.release()


@contextlib.contextmanager
def ticking(name: str) -> Iterator[None]:
    """`name` is such as "building"."""
    STEPS.append(step := Step(name, time.monotonic()))
    try:
        with keep_ticking():
            post(step=name)
            yield
    finally:
        STEPS.remove(step)
        post(step="".join(each.name for each in STEPS[-1:]))
