"""Starts the node's processes, each with a log, and notices when one ends."""

import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from tare_node.errors import Failed

LOG_LINES = 15


def log(name: str) -> Path:
    return Path(f"/state/{name}.log")


def fail(name: str, cause: str) -> NoReturn:
    lines = log(name).read_text(errors="replace").splitlines()[-LOG_LINES:] or ["(empty)"]
    raise Failed("\n  ".join([f"{name} {cause}. The end of its log:", *(line[:400] for line in lines)]))


@dataclass(frozen=True)
class Components:
    commands: dict[str, list[str]]
    path: str
    start_limit: float
    running: dict[int, str] = field(default_factory=dict)
    # Those that are meant to end.
    steps: set[str] = field(default_factory=set)
    began: float = field(default_factory=time.monotonic)

    def start(self, *names: str) -> None:
        for name in names:
            command = self.commands[name]
            to_log = (os.POSIX_SPAWN_OPEN, 1, str(log(name)), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
            pid = os.posix_spawn(
                command[0],
                command,
                {"PATH": self.path},
                file_actions=[to_log, (os.POSIX_SPAWN_DUP2, 1, 2)],
                # Python ignores these, and pods would inherit that.
                setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],
            )
            self.running[pid] = name

    def run(self, name: str) -> None:
        self.steps.add(name)
        self.start(name)
        self.wait(name, "finish", lambda: name not in self.running.values())

    def reap(self, options: int) -> bool:
        """Collects one process that has ended, which may be any orphan of the namespace."""
        pid, status = os.waitpid(-1, options) if self.running else (0, 0)
        name, code = self.running.pop(pid, None), os.waitstatus_to_exitcode(status)
        if name and (code or name not in self.steps):
            fail(name, f"exited with status {code}" if code >= 0 else f"was killed by signal {-code}")
        return pid != 0

    def wait(self, name: str, action: str, done: Callable[[], object]) -> None:
        while not done():
            if time.monotonic() > self.began + self.start_limit:
                fail(name, f"did not {action} within {self.start_limit} s of the start")
            if not self.reap(os.WNOHANG):
                time.sleep(0.1)

    def watch(self) -> NoReturn:
        while True:
            self.reap(0)
