"""hosts.json: which machines a folder's run is on, so that any later command can attach to it."""

import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tare_analysis.folders import HOSTS, read_hosts
from tare_cli.temporary import locked
from tare_model.errors import TareError
from tare_runner.journal import write_whole


@dataclass
class Record:
    folder: Path
    # Each with its `destination`, `config`, `job`, `folder`, the `order` for its runner, and whether it is `collected`.
    hosts: list[dict[str, Any]]
    writing: threading.Lock = field(default_factory=threading.Lock)

    def save(self) -> None:
        with self.writing:
            write_whole(self.folder / HOSTS, json.dumps({"hosts": self.hosts}, indent=1))


@contextlib.contextmanager
def holding(folder: Path, hosts: list[dict[str, Any]] | None = None) -> Iterator[Record]:
    """Begins a record when given its hosts, and otherwise opens one."""
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(folder))
        except BlockingIOError:
            raise TareError(
                f"another command is attached to {folder}. End that with Ctrl-C; the run goes on."
            ) from None
        record = Record(folder, hosts or read_hosts(folder))
        if hosts:
            record.save()
        yield record
