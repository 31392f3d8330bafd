"""A job is a command that waits or runs for one result folder. It is a file, so that it outlives the server.

Jobs are kept in the user's own state folder. Whoever can write to the served folder could otherwise queue commands.
"""

import contextlib
import hashlib
import json
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from tare_cli.web.site import THIS_MACHINE
from tare_model.serialization import decode, encode
from tare_runner.durable import write_whole
from tare_runner.machine.files import boot_id, read_text, state_folder


def hash_name(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


@dataclass(frozen=True)
class JobProcess:
    """A process's number alone may be another's after it has ended."""

    pid: int = 0
    birth: str = ""

    @classmethod
    def find(cls, pid: int) -> "JobProcess":
        """Return it with its boot and its start time, or without them if it has ended."""
        fields = read_text(f"/proc/{pid}/stat").rpartition(")")[2].split()
        return cls(pid, f"{boot_id()} {fields[19]}" if fields and fields[0] != "Z" else "")

    @property
    def is_alive(self) -> bool:
        return bool(self.birth) and self == JobProcess.find(self.pid)


@dataclass(frozen=True, kw_only=True)
class Job:
    # The result folder's name in the served folder.
    folder: str
    arguments: list[str]
    # It waits until all of these are free.
    machines: list[str]
    # It begins no earlier than this, in seconds since the epoch. The jobs that are due begin in this order.
    due: float
    title: str = ""
    # That of a new run.
    seed: int | None = None
    # Its command is being started, and has no process yet.
    is_beginning: bool = False
    # It has one from the moment that it is begun.
    process: JobProcess | None = None
    # A second signal would cut short the clearing up that the first one began.
    is_stopping: bool = False

    @property
    def command(self) -> str:
        """The same command as a user would type it."""
        sudo = ["sudo"] if os.geteuid() == 0 and THIS_MACHINE in self.machines else []
        return shlex.join([*sudo, "./tare", *self.arguments])

    @property
    def is_waiting(self) -> bool:
        return self.process is None

    @property
    def is_running(self) -> bool:
        return self.is_beginning or (self.process is not None and self.process.is_alive)


@dataclass(frozen=True)
class JobStore:
    path: Path

    @classmethod
    def for_root(cls, root: Path) -> "JobStore":
        path = state_folder() / "queues" / hash_name(str(root))
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return cls(path)

    def log_of(self, folder: str) -> Path:
        return self.path / f"{hash_name(folder)}.log"

    def status_of(self, folder: str) -> Path:
        # It is written by way of a file of the same stem, as the job's own is.
        return self.path / f"{hash_name(folder)}-command.status"

    def mark_of(self, folder: str, seed: int) -> Path:
        return self.path / f"{hash_name(f'{folder} {seed}')}.queued"

    def has_queued(self, folder: str, seed: int) -> bool:
        """Return whether that run began on the page, which then took only what the server was given."""
        return self.mark_of(folder, seed).exists()

    def save(self, job: Job) -> None:
        if job.seed is not None:
            self.mark_of(job.folder, job.seed).touch()
        write_whole(self.log_of(job.folder).with_suffix(".json"), json.dumps(encode(job)))

    def remove(self, folder: str) -> None:
        for suffix in (".json", ".log"):
            self.log_of(folder).with_suffix(suffix).unlink(missing_ok=True)
        self.status_of(folder).unlink(missing_ok=True)

    def read(self) -> dict[str, Job]:
        """Return the jobs by their folder, in the order in which they are due."""
        jobs = []
        for path in self.path.glob("*.json"):
            # It may have been removed since the folder was listed.
            with contextlib.suppress(FileNotFoundError, ValueError):
                jobs.append(decode(Job, json.loads(path.read_text())))
        return {job.folder: job for job in sorted(jobs, key=lambda job: job.due)}

    def list_machines_in_use(self) -> set[str]:
        """Those of the user's other servers count too."""
        jobs = (job for path in self.path.parent.iterdir() for job in JobStore(path).read().values())
        return {machine for job in jobs if job.is_running for machine in job.machines}

    def keep_study(self, name: str, text: str) -> Path:
        """Write a study file that a job can name. Its path follows from its text."""
        path = self.path / "studies" / hash_name(text) / f"{name}.toml"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, text)
        return path
