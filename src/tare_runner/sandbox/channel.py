"""The runner's end of the conversation with the agent, nix/sandbox/agent.sh."""

import os
import re
import secrets
import select
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from tare_model.text import printable
from tare_runner.stops import read_running_clock

REPORT = re.compile(rb"\x1e([0-9a-f]{16})?tare (ready|finished|paused|left) (\d{1,3})\r?\n")
LONGEST_REPORT = 64
# A tool that prints without end must not fill the memory.
MAX_OUTPUT = 64 << 20
# Of such output, this much is kept from each end. A cause is looked for in as much.
EXCERPT = 64 << 10


class PlatformBroken(Exception):
    """The platform has gone or does not answer. Nothing more can be sent to it."""

    def __init__(self, cause: str, output: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.output, self.status = cause, output, status


@dataclass(frozen=True)
class Reply:
    status: int
    output: str
    # The job has more to do, and waits for its next turn.
    is_paused: bool = False

    def require_success(self, what: str) -> str:
        """Return the output of a step without which the platform is of no use."""
        if self.status:
            raise PlatformBroken(f"{what} ended with status {self.status}", self.output, self.status)
        return self.output


def last_lines(output: str, count: int = 3) -> str:
    """Return the last lines of some output, as one. A tool may sum its failure up in the very last."""
    tail = map(printable, output.rstrip()[-EXCERPT:].splitlines())
    lines = [line.strip()[:400] for line in tail if line.strip()][-count:]
    return lines[-1].removeprefix("failed: ") if lines and lines[-1].startswith("failed: ") else " | ".join(lines)


class Channel:
    def __init__(self, to_agent: int, from_agent: int) -> None:
        self.to_agent, self.from_agent = to_agent, from_agent
        self.unread = bytearray()
        # How many agents have been entered, one inside another.
        self.depth = 0
        # The agent puts this in its reports. It is chosen with the first line that goes to a live agent.
        self.seal = ""

    def job(self, command: Sequence[str], limit: float) -> Reply:
        """Run a command to its end."""
        return self.call(["job", *command], "finished", limit)

    def start_pausing(self, command: Sequence[str]) -> None:
        """Start a job that works only in the turns that `give_turn` gives it."""
        self.send_words(["pausing", *command])

    def give_turn(self, limit: float) -> Reply:
        """Let that job run until it pauses or ends. If it never reads this line, the agent does, and does nothing."""
        return self.call([":"], "finished", limit)

    def serve(self, command: Sequence[str], ready: str, limit: float) -> Reply:
        """Start a daemon, and wait until it prints the text `ready`."""
        return self.call(["serve", ready, *command], "finished", limit)

    def enter(self, command: Sequence[str], limit: float) -> None:
        """Run a command that starts another agent, which answers from then on."""
        self.call(["enter", *command], "ready", limit)
        self.depth += 1

    def leave(self, limit: float) -> None:
        self.call(["leave"], "left", limit)
        self.depth -= 1

    def call(self, words: Sequence[str], answer: str, limit: float) -> Reply:
        self.send_words(words)
        return self.expect(answer, limit)

    def send_words(self, words: Sequence[str]) -> None:
        self.send(shlex.join(words).replace("\n", "'\"$newline\"'"))

    def send(self, line: str) -> None:
        self.seal = self.seal or secrets.token_hex(8)
        sealed = line if line == "leave" else f"seal={self.seal}; {line}"
        try:
            os.write(self.to_agent, f"{sealed}\n".encode())
        except BrokenPipeError:
            raise self.broken("the platform ended") from None

    def receive(self, seconds: float) -> bytes | None:
        """Return the next bytes, which are empty at the end, or None if nothing comes in time."""
        deadline = read_running_clock() + seconds
        # A stop uses up the time of `select`, and none of the limit.
        while (left := deadline - read_running_clock()) > 0:
            if select.select([self.from_agent], [], [], left)[0]:
                return os.read(self.from_agent, 1 << 16)
        return None

    def read_more(self, deadline: float, limit: float) -> None:
        """Add the next bytes to those that are unread. `limit` is the time that was allowed, for the message."""
        if len(self.unread) > MAX_OUTPUT:
            self.unread[EXCERPT:-EXCERPT] = b"\n--- the middle is left out\n"
            raise self.broken(f"printed more than {MAX_OUTPUT >> 20} MiB")
        if (data := self.receive(deadline - read_running_clock())) is None:
            raise self.broken(f"hung: no end after {limit:g} s")
        if not data:
            raise self.broken("the platform ended")
        self.unread += data

    def find_report(self, answer: str, start: int) -> re.Match[bytes] | None:
        for report in REPORT.finditer(self.unread, start):
            # An agent that has just started knows no seal, and no workload has run in it yet.
            if (report[1] or b"").decode() == self.seal or report[2].decode() == answer == "ready":
                return report
        return None

    def expect(self, answer: str, limit: float) -> Reply:
        deadline = read_running_clock() + limit
        searched = 0
        while not (report := self.find_report(answer, searched)):
            searched = max(0, len(self.unread) - LONGEST_REPORT)
            self.read_more(deadline, limit)
        kind, status = report[2].decode(), int(report[3])
        output = self.unread[: report.start()].decode(errors="replace")
        del self.unread[: report.end()]
        if (kind, answer) == ("paused", "finished"):
            return Reply(status, output, is_paused=True)
        if kind != answer:
            raise PlatformBroken(f"the platform ended with status {status}", output, status)
        return Reply(status, output)

    def broken(self, cause: str) -> PlatformBroken:
        return PlatformBroken(cause, self.unread.decode(errors="replace"))
