"""The runner's end of the conversation with agent.sh."""

import os
import re
import select
import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass

REPORT = re.compile(rb"\x1etare (ready|finished|left) (\d+)\r?\n")
# A tool that prints without end must not fill the memory.
MOST_OUTPUT = 64 << 20


class Broken(Exception):
    """The platform has gone or does not answer. Nothing more can be sent to it."""

    def __init__(self, cause: str, output: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.output, self.status = cause, output, status


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str


def gist(output: str, most: int = 3) -> str:
    """The last lines of some output, as one. A tool may sum its failure up in the very last."""
    lines = [line.strip()[:400] for line in output.splitlines() if line.strip()][-most:]
    return lines[-1].removeprefix("failed: ") if lines and lines[-1].startswith("failed: ") else " | ".join(lines)


class Channel:
    def __init__(self, to_agent: int, from_agent: int) -> None:
        self.to_agent, self.from_agent = to_agent, from_agent
        self.pending = bytearray()
        self.depth = 0

    def job(self, command: Sequence[str], limit: float) -> Outcome:
        return self.call(["job", *command], "finished", limit)

    def serve(self, command: Sequence[str], ready: str, limit: float) -> Outcome:
        return self.call(["serve", ready, *command], "finished", limit)

    def enter(self, command: Sequence[str], limit: float) -> None:
        self.call(["enter", *command], "ready", limit)
        self.depth += 1

    def leave(self, limit: float) -> None:
        self.call(["leave"], "left", limit)
        self.depth -= 1

    def call(self, words: Sequence[str], answer: str, limit: float) -> Outcome:
        line = shlex.join(words).replace("\n", "'\"$newline\"'")
        try:
            os.write(self.to_agent, f"{line}\n".encode())
        except BrokenPipeError:
            raise self.broken("the platform ended") from None
        return self.expect(answer, limit)

    def expect(self, answer: str, limit: float) -> Outcome:
        deadline = time.monotonic() + limit
        searched = 0
        while not (report := REPORT.search(self.pending, searched)):
            searched = max(0, len(self.pending) - 32)
            if len(self.pending) > MOST_OUTPUT:
                raise self.broken(f"printed more than {MOST_OUTPUT >> 20} MiB")
            remaining = deadline - time.monotonic()
            if remaining <= 0 or not select.select([self.from_agent], [], [], remaining)[0]:
                raise self.broken(f"hung: no end after {limit:g} s")
            if not (data := os.read(self.from_agent, 1 << 16)):
                raise self.broken("the platform ended")
            self.pending += data
        kind, status = report[1].decode(), int(report[2])
        output = self.pending[: report.start()].decode(errors="replace")
        del self.pending[: report.end()]
        if kind != answer:
            raise Broken(f"the platform ended with status {status}", output, status)
        return Outcome(status, output)

    def broken(self, cause: str) -> Broken:
        return Broken(cause, self.pending.decode(errors="replace"))
