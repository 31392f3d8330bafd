"""The script of a run: for each launch, the command that opens its sandbox and the lines that its agent is sent."""

import contextlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from tare_model.commands import Command
from tare_runner.sandbox.channel import Channel
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import Workspace


@dataclass(frozen=True)
class ScriptedLaunch:
    purpose: str
    command: Command
    lines: list[str] = field(default_factory=list)

    def as_text(self) -> str:
        return "".join(f"{line}\n" for line in [shlex.join(self.command), *self.lines])


class DistantWorkspace(Workspace):
    """It is on the other machine, which makes it and clears it."""

    def reset(self) -> None:
        pass

    def undo_with(self, command: list[str]) -> None:
        pass

    def stop_if_full(self) -> None:
        pass


class RecordingChannel(Channel):
    """Notes each line, and answers that it worked."""

    def __init__(self, lines: list[str]) -> None:
        super().__init__(-1, -1)
        self.lines = lines
        self.unread += b"\x1etare ready 0\n"

    def send(self, line: str) -> None:
        self.lines.append(line)
        answer = {"enter": "ready", "leave": "left"}.get(line.partition(" ")[0], "finished")
        self.unread += f"\x1etare {answer} 0\n".encode()


@dataclass(frozen=True)
class RecordingSandbox(Sandbox):
    IS_INTERACTIVE: ClassVar[bool] = False
    HAS_ANSWERS: ClassVar[bool] = False
    script: list[ScriptedLaunch] = field(default_factory=list)

    @contextlib.contextmanager
    def open(self, purpose: str = "") -> Iterator[Channel]:
        self.script.append(launch := ScriptedLaunch(purpose, self.command()))
        channel = RecordingChannel(launch.lines)
        self.wait_until_wired(channel)
        yield channel
