"""What a command tells the program that started it, as data: its plan, its step, its progress and how it ended.

The web page names a file in TARE_STATUS, and reads that in place of the command's messages.
"""

import contextlib
import json
import os
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tare_model.serialization import decode, encode
from tare_runner.durable import write_whole

VARIABLE = "TARE_STATUS"
# Runs on several machines post at once.
POSTING = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Headway:
    """How far a run is."""

    share: float
    doing: str
    # It is None until there is a pace to go by.
    seconds_left: float | None = None
    # The run may end sooner, once its figures are settled.
    is_at_most: bool = False


@dataclass(frozen=True, kw_only=True)
class DryRun:
    summary: str
    details: list[str]
    # What will be skipped, left out or refused, each with its cause.
    warnings: list[str]

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.details, *self.warnings])


@dataclass(frozen=True, kw_only=True)
class CommandStatus:
    plan: DryRun | None = None
    # Such as "building". It is empty between the steps.
    step: str = ""
    # Only a run on another machine has this. Here, the journal tells.
    headway: Headway | None = None
    # What remains is to clear up and to report.
    has_measured: bool = False
    # A command that was killed never gets to say so.
    has_ended: bool = False
    error: str = ""
    # Ctrl-C or `tare stop` was what ended it.
    was_interrupted: bool = False
    # What the error is about, as `TareError.about` has it.
    about: list[str] = field(default_factory=list)


def read_status(path: Path) -> CommandStatus:
    try:
        return decode(CommandStatus, json.loads(path.read_text()))
    except (OSError, ValueError):
        return CommandStatus()


def write_status(path: Path, status: CommandStatus) -> None:
    write_whole(path, json.dumps(encode(status)))


def post(**changes: Any) -> None:
    if VARIABLE in os.environ:
        path = Path(os.environ[VARIABLE])
        # A run must not end because nobody can be told of it.
        with POSTING, contextlib.suppress(OSError):
            write_status(path, replace(read_status(path), **changes))
