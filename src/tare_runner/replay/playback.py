"""Gives the runner the answers that another machine gave to its script."""

import contextlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from tare_runner.replay.script import ScriptedLaunch
from tare_runner.sandbox.channel import Channel, PlatformBroken
from tare_runner.sandbox.sandbox import Sandbox


@dataclass(frozen=True)
class Answer:
    # The line that it answers. The first answer of a launch is the agent's greeting, and has none.
    line: str
    output: bytes
    # The other machine's uptime, in seconds, when the answer was complete.
    uptime: float
    timed_out: bool


def read_answers(launch: ScriptedLaunch, folder: Path) -> deque[Answer]:
    """Read what replay.sh left: a file for each answer, and a log with a line for each. A launch may end early."""
    log = [entry.split() for entry in (folder / "log").read_text().splitlines()]
    return deque(
        Answer(line, (folder / str(number)).read_bytes(), float(uptime), outcome == "hung")
        for number, (line, (uptime, outcome)) in enumerate(zip(["", *launch.lines], log, strict=False))
    )


class PlaybackChannel(Channel):
    def __init__(self, answers: deque[Answer], clock: list[float]) -> None:
        super().__init__(-1, -1)
        self.answers, self.clock, self.timed_out = answers, clock, False
        self.send("")

    def send(self, line: str) -> None:
        # After a step that failed, the runner leaves out steps that the script went on with.
        while self.answers:
            if (answer := self.answers.popleft()).line == line:
                self.unread += answer.output
                self.clock[0], self.timed_out = answer.uptime, answer.timed_out
                return

    def receive(self, seconds: float) -> bytes | None:
        return None if self.timed_out else b""


@dataclass(frozen=True)
class PlaybackSandbox(Sandbox):
    IS_INTERACTIVE: ClassVar[bool] = False
    # By the purpose of each launch.
    answers: dict[str, deque[Answer]] = field(default_factory=dict)
    # The uptime of the latest answer. It is a list so that the copies of this sandbox share it.
    clock: list[float] = field(default_factory=lambda: [0.0])

    def now(self) -> float:
        return self.clock[0]

    @contextlib.contextmanager
    def open(self, purpose: str = "") -> Iterator[Channel]:
        if purpose not in self.answers:
            raise PlatformBroken("it broke earlier in this round, and a replay cannot start it again", "")
        channel = PlaybackChannel(self.answers.pop(purpose), self.clock)
        self.wait_until_wired(channel)
        yield channel
