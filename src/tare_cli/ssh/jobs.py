"""A job is a systemd unit on another machine, with a folder there. It outlives the link, and a power cut."""

import io
import json
import tarfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from tare_cli.remote.board import HOME, as_root
from tare_cli.remote.companions import say
from tare_cli.remote.link import WHOLE, Link, Unreachable
from tare_model.errors import TareError
from tare_runner.journal import NAME, write_whole

Answer = TypeVar("Answer")
PAUSE = 3
UNIT = """\
[Unit]
Description=Tare: {description}
Wants=network-online.target
After=network-online.target multi-user.target
ConditionPathExists=!{folder}/status
StartLimitIntervalSec=0

[Service]
ExecStart={command}
ExecStopPost={sweep}
StandardOutput=append:{folder}/log
Environment=HOME=/root
Restart={restart}
RestartSec=3
KillMode=mixed
OOMPolicy=continue
LimitNOFILE=524288
TasksMax=infinity
Delegate=yes

[Install]
WantedBy=multi-user.target
"""


def exec_line(words: list[str]) -> str:
    return " ".join(json.dumps(word).replace("%", "%%").replace("$", "$$") for word in words)


@dataclass(frozen=True)
class Job:
    link: Link
    name: str

    @property
    def folder(self) -> str:
        return f"{HOME}/jobs/{self.name}"

    def say(self, line: str) -> None:
        say(self.link.destination, line)

    def ask(self, verb: str) -> str:
        return self.link.ask(verb, self.name)

    def require_idle(self) -> None:
        if others := self.ask("busy").split():
            raise TareError(
                f"{self.link.destination} is busy with {others[0]}, and two runs would disturb each other. "
                "Wait for it, or end it with `tare stop` on its folder or `systemctl disable --now` there."
            )

    def patiently(self, attempt: Callable[[], Answer]) -> Answer:
        waiting = False
        while True:
            try:
                return attempt()
            except Unreachable as error:
                if not waiting:
                    cause = str(error).removeprefix(f"{self.link.destination}: ")
                    self.say(
                        f"{cause.rstrip('.')}. What has started there goes on. Waiting for it; Ctrl-C stops waiting."
                    )
                waiting = True
                time.sleep(PAUSE)

    def submit(self, description: str, command: list[str], order: dict[str, Any] | None, earlier: Path | None) -> None:
        """A run has an `order`, and goes on from the results in `earlier`. A peer has neither."""
        unit = UNIT.format(
            description=description.replace("%", "%%").replace("\n", " "),
            folder=self.folder,
            command=exec_line(command),
            sweep=exec_line([*command[:-2], "sweep", "-"]),
            restart="on-abnormal" if order else "always",
        )
        with self.link.sending("submit", self.name) as archive:
            for name, text in {"unit": unit, "job.json": json.dumps(order)}.items():
                member = tarfile.TarInfo(name)
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
            if earlier and (earlier / NAME).exists():
                for path in [earlier / NAME, *sorted(earlier.glob("raw/*.txt"))]:
                    archive.add(path, f"results/{path.relative_to(earlier)}", filter=as_root)

    def follow(self) -> str:
        """Shows its log until it no longer runs, and returns its state then."""
        seen, state = 0, "running"

        def listen() -> None:
            nonlocal seen
            with self.link.verb("follow", self.name, str(seen)) as (_, source):
                seen = int(source.readline() or seen)
                for line in source:
                    seen += len(line)
                    self.say(line.decode(errors="replace").strip("\0\n"))

        while state == "running":
            self.patiently(listen)
            if (state := self.patiently(lambda: self.ask("state"))) == "running":
                time.sleep(PAUSE)
            else:
                # It may have ended between the two questions.
                self.patiently(listen)
        return state

    def bring_back(self, folder: Path) -> None:
        """The journal comes last, so that it never names a file that is not here."""
        journal, whole = None, False
        with self.link.verb("results", self.name) as (_, source), tarfile.open(fileobj=source, mode="r|") as archive:
            for member in archive:
                top, *parts = PurePosixPath(member.name).parts
                whole = whole or top == WHOLE
                if member.isfile() and (file := archive.extractfile(member)):
                    if parts == [NAME]:
                        journal = file.read().decode(errors="replace")
                    elif len(parts) == 2 and parts[0] == "raw" and parts[1] != "..":
                        (folder / "raw").mkdir(parents=True, exist_ok=True)
                        write_whole(folder.joinpath(*parts), file.read().decode(errors="replace"))
        if not whole:
            raise TareError(f"{self.link.destination}: its results arrived in part, and are still in {self.folder}")
        if journal and "\n" in journal:
            folder.mkdir(exist_ok=True)
            write_whole(folder / NAME, journal)
