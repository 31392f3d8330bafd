"""A process that outlives a run which is killed, and puts back what the run had changed on the machine."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Iterator
from pathlib import Path

SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP}
ENDED = os.WEXITED | os.WNOHANG | os.WNOWAIT
# It takes the words that end its message, which say why it was called.
Restore = Callable[[str], None]


@contextlib.contextmanager
def signals_blocked() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    # A library's threads would still take the signal, and Python would raise it here.
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def guard(restore: Restore, lifeline: int, lock: int) -> None:
    """Sleep until the run has gone. The guardian shares the lock, so that no other run can come between."""
    low, high = sorted((lifeline, lock))
    for first, last in ((3, low), (low + 1, high), (high + 1, os.sysconf("SC_OPEN_MAX"))):
        os.closerange(first, last)
    os.setsid()
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("-1000")
    os.read(lifeline, 1)
    restore(" after the run was killed")


@contextlib.contextmanager
def guarded(restore: Restore, lock: int) -> Iterator[None]:
    """Restore the machine when the block ends, or at once if this process is killed."""
    lifeline, held = os.pipe()
    with signals_blocked():
        if not (guardian := os.fork()):
            try:
                guard(restore, lifeline, lock)
            finally:
                os._exit(0)
    try:
        # It must have left our process group before anything changes, or one signal could end both.
        while os.getsid(guardian) != guardian and not os.waitid(os.P_PID, guardian, ENDED):
            time.sleep(0.001)
        yield
    finally:
        with signals_blocked():
            try:
                restore("")
                os.kill(guardian, signal.SIGKILL)
            finally:
                os.close(lifeline)
                os.close(held)
                os.waitpid(guardian, 0)
