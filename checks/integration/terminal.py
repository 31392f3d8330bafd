"""Runs a command on a terminal, and types at it as a user would."""

import contextlib
import os
import pty
import re
import select
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass
class Terminal:
    process: "subprocess.Popen[bytes]"
    descriptor: int
    shown: str = ""
    # How much of what was shown has been matched.
    position: int = 0

    def read(self, deadline: float) -> bool:
        """Read more, and return whether anything still has the terminal open."""
        assert select.select([self.descriptor], [], [], max(0, deadline - time.monotonic()))[0], self.shown[-3000:]
        try:
            self.shown += os.read(self.descriptor, 1 << 16).decode(errors="replace").replace("\r", "")
        except OSError:
            return False
        return True

    def expect(self, pattern: str, limit: float = 120) -> re.Match[str]:
        deadline = time.monotonic() + limit
        while not (found := re.compile(pattern).search(self.shown, self.position)):
            assert self.read(deadline), f"it ended before {pattern}: {self.shown[-3000:]}"
        self.position = found.end()
        return found

    def type(self, text: str) -> None:
        os.write(self.descriptor, text.encode())

    def answer(self, pattern: str, line: str, limit: float = 120) -> None:
        self.expect(pattern, limit)
        self.type(f"{line}\n")

    def finish(self, status: int = 0, limit: float = 120) -> str:
        deadline = time.monotonic() + limit
        while self.read(deadline):
            pass
        assert self.process.wait() == status, self.shown[-3000:]
        return self.shown


@contextlib.contextmanager
def on_terminal(*command: object) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    words = ["setsid", "--ctty", *map(str, command)]
    with subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            yield Terminal(process, ours)
        finally:
            process.kill()
            os.close(ours)
