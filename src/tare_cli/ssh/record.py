"""hosts.json: which machines a folder's run is on, so that any later command can attach to it."""

import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tare_cli.request.resume import require_understood
from tare_model.errors import TareError
from tare_model.folders import HOSTS_FILE, read_hosts
from tare_model.request import Request, list_unknown_options
from tare_model.serialization import DecodeError, decode, encode
from tare_runner.durable import locked, write_whole


@dataclass(frozen=True, kw_only=True)
class RunOrder:
    """What tare_runner.remote reads from a job's job.json."""

    request: Request
    scratch: str
    revision: str
    # By platform, the MiB of its innermost guest.
    guests: dict[str, int]
    # The result folder on this machine, which messages name in place of the job's own.
    shown: str


@dataclass(kw_only=True)
class HostEntry:
    destination: str
    # The SSH configuration file, if it is not the user's own.
    config: str | None
    # What sets its systemd units apart from those of other runs.
    job: str
    # Where its results go, within the run's folder.
    folder: str
    order: RunOrder
    # Whether its results are on this disk.
    collected: bool = False


@dataclass(frozen=True)
class HostsRecord:
    folder: Path
    hosts: list[HostEntry]
    # Each machine has a thread, and each thread saves.
    writing: threading.Lock = field(default_factory=threading.Lock)

    def save(self) -> None:
        with self.writing:
            write_whole(self.folder / HOSTS_FILE, json.dumps({"hosts": encode(self.hosts)}, indent=1))


def read_entries(folder: Path) -> list[HostEntry]:
    hosts = read_hosts(folder)
    try:
        entries = [decode(HostEntry, host) for host in hosts]
    except DecodeError as error:
        raise TareError(f"{folder / HOSTS_FILE} is damaged: {error}") from None
    # Saving the record again would lose a setting that a later release wrote.
    require_understood(folder, [name for host in hosts for name in list_unknown_options(host["order"]["request"])])
    return entries


@contextlib.contextmanager
def attach(folder: Path, new_hosts: list[HostEntry] | None = None) -> Iterator[HostsRecord]:
    """Hold the folder against other commands. Begin its record if hosts are given, and otherwise open it."""
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(folder))
        except BlockingIOError:
            raise TareError(
                f"another command is attached to {folder}. End that with Ctrl-C; the run goes on."
            ) from None
        record = HostsRecord(folder, new_hosts or read_entries(folder))
        if new_hosts:
            record.save()
        yield record
