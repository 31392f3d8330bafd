"""A job is a systemd unit on another machine, with a folder there. It outlives the link, and a power cut."""

import contextlib
import io
import json
import tarfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from tare_cli.ssh.board import HOME, owned_by_root
from tare_cli.ssh.link import END_MARK, Link, Unreachable
from tare_cli.ssh.record import RunOrder
from tare_model.errors import TareError
from tare_model.journal import JOURNAL_FILE
from tare_model.serialization import decode, encode
from tare_runner.durable import write_whole
from tare_runner.progress import RECORD_MARK
from tare_runner.status import Headway, post

Answer = TypeVar("Answer")
PAUSE_SECONDS = 3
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
    """Quote a command for a systemd unit, where % and $ have meanings of their own."""
    return " ".join(json.dumps(word).replace("%", "%%").replace("$", "$$") for word in words)


@dataclass(frozen=True)
class RemoteJob:
    link: Link
    name: str

    @property
    def folder(self) -> str:
        return f"{HOME}/jobs/{self.name}"

    def ask(self, verb: str) -> str:
        return self.link.ask(verb, self.name)

    def require_idle(self) -> None:
        if others := self.ask("busy").split():
            raise TareError(
                f"{self.link.destination} is busy with {others[0]}, and two runs would disturb each other. "
                "Wait for it, or end it with `tare stop` on its folder or `systemctl disable --now` there."
            )

    def retry(self, attempt: Callable[[], Answer]) -> Answer:
        """Try until the machine can be reached."""
        waiting = False
        while True:
            try:
                return attempt()
            except Unreachable as error:
                if not waiting:
                    cause = str(error).removeprefix(f"{self.link.destination}: ")
                    self.link.say(
                        f"{cause.rstrip('.')}. What has started there goes on. Waiting for it; Ctrl-C stops waiting."
                    )
                waiting = True
                time.sleep(PAUSE_SECONDS)

    def submit(
        self, description: str, command: list[str], order: RunOrder | None = None, results: Path | None = None
    ) -> None:
        """A run has an `order`, and goes on from what is in `results`. A peer has neither."""
        unit = UNIT.format(
            description=description.replace("%", "%%").replace("\n", " "),
            folder=self.folder,
            command=exec_line(command),
            sweep=exec_line([*command[:-2], "sweep", "-"]),
            restart="on-abnormal" if order else "always",
        )
        with self.link.send_tar("submit", self.name) as archive:
            for name, text in {"unit": unit, "job.json": json.dumps(encode(order))}.items():
                member = tarfile.TarInfo(name)
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
            if results and (results / JOURNAL_FILE).exists():
                for path in [results / JOURNAL_FILE, *sorted(results.glob("raw/*.txt"))]:
                    archive.add(path, f"results/{path.relative_to(results)}", filter=owned_by_root)

    def pass_on(self, line: str) -> None:
        if not line.startswith(RECORD_MARK):
            self.link.say(line)
            return
        # A power cut may have torn it.
        with contextlib.suppress(ValueError):
            post(headway=decode(Headway, json.loads(line.removeprefix(RECORD_MARK))))

    def follow(self) -> str:
        """Show its log until it no longer runs, and return its state then."""
        seen, state = 0, "running"

        def listen() -> None:
            nonlocal seen
            with self.link.open_verb("follow", self.name, str(seen)) as (_, source):
                seen = int(source.readline() or seen)
                for line in source:
                    seen += len(line)
                    self.pass_on(line.decode(errors="replace").strip("\0\n"))

        while state == "running":
            self.retry(listen)
            if (state := self.retry(lambda: self.ask("state"))) == "running":
                time.sleep(PAUSE_SECONDS)
            else:
                # It may have ended between the two questions.
                self.retry(listen)
        return state

    def bring_back(self, folder: Path) -> None:
        """Copy its results here. The journal is written last, so that it never names a file that is not here."""
        journal, whole = None, False
        with (
            self.link.open_verb("results", self.name) as (_, source),
            tarfile.open(fileobj=source, mode="r|") as archive,
        ):
            for member in archive:
                top, *parts = PurePosixPath(member.name).parts
                whole = whole or top == END_MARK
                if member.isfile() and (file := archive.extractfile(member)):
                    if parts == [JOURNAL_FILE]:
                        journal = file.read().decode(errors="replace")
                    elif len(parts) == 2 and parts[0] == "raw" and parts[1] != "..":
                        (folder / "raw").mkdir(parents=True, exist_ok=True)
                        write_whole(folder.joinpath(*parts), file.read().decode(errors="replace"))
        if not whole:
            raise TareError(f"{self.link.destination}: its results arrived in part, and are still in {self.folder}")
        if journal and "\n" in journal:
            folder.mkdir(exist_ok=True)
            write_whole(folder / JOURNAL_FILE, journal)
