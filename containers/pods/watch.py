"""Follows a watch of the Kubernetes API, and opens it again whenever the cluster ends it."""

import json
import os
import select
import subprocess
import time
from typing import Any

PAUSE = 0.5


class Events:
    """A cluster ends every long watch, and a busy one may answer with an error. A new watch begins with the present."""

    def __init__(self, command: list[str]) -> None:
        self.command, self.error = command, ""
        self.open()

    def open(self) -> None:
        self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        self.unread = b""

    def close(self) -> None:
        with self.process:
            self.process.kill()

    def line(self, deadline: float) -> bytes:
        """Empty once the watch has ended or the deadline has passed."""
        assert self.process.stdout
        descriptor = self.process.stdout.fileno()
        while b"\n" not in self.unread:
            ready = select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0]
            if not ready or not (data := os.read(descriptor, 1 << 16)):
                return b""
            self.unread += data
        line, self.unread = self.unread.split(b"\n", 1)
        return line

    def next(self, deadline: float) -> dict[str, Any] | None:
        while True:
            if line := self.line(deadline):
                event = dict(json.loads(line))
                if event["type"] != "ERROR":
                    self.error = ""
                    return event
                self.error = event["object"].get("message", "")
            if time.monotonic() + PAUSE > deadline:
                return None
            self.close()
            time.sleep(PAUSE)
            self.open()
