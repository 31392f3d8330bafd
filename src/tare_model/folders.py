"""Result folders on disk. A run on other machines has a list of them, and with several, a folder for each."""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tare_model import format_1
from tare_model.errors import TareError, UsageError
from tare_model.journal import JOURNAL_FILE
from tare_model.journal_file import read_lines
from tare_model.ownership import give_to_user, make_folder

HOSTS_FILE = "hosts.json"
HEADER_OPENING = b'{"type": "run"'


def holds_run(folder: Path) -> bool:
    return os.path.lexists(folder / JOURNAL_FILE) or os.path.lexists(folder / HOSTS_FILE)


def read_hosts(folder: Path) -> list[dict[str, Any]]:
    """Return the entries of hosts.json, each with at least a `destination`, a `folder` and an `order`."""
    try:
        hosts = json.loads((folder / HOSTS_FILE).read_bytes())["hosts"]
        if hosts and all(
            re.fullmatch(r"[.]|[\w-]+", host["folder"]) and host["order"] and host["destination"] for host in hosts
        ):
            for order in (host["order"] for host in hosts):
                order["request"] = format_1.upgrade_request(order["request"])
            return list(hosts)
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise TareError(f"{folder / HOSTS_FILE} is damaged")


def machine_folders(folder: Path) -> list[str]:
    """Return the folders within it that hold a machine's journal. It has none if it holds its own."""
    if (folder / JOURNAL_FILE).exists() or not (folder / HOSTS_FILE).is_file():
        return []
    if names := [host["folder"] for host in read_hosts(folder) if (folder / host["folder"] / JOURNAL_FILE).exists()]:
        return names
    raise TareError(f"no results have been brought back to {folder} yet. `tare resume` waits for them.")


def machines_without_results(folder: Path) -> list[str]:
    hosts = read_hosts(folder) if machine_folders(folder) else []
    return [host["destination"] for host in hosts if not (folder / host["folder"] / JOURNAL_FILE).exists()]


def require_creatable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(f"{nearest} is not a folder that can be written to. Choose another --out.")


@contextlib.contextmanager
def claim_folder(wanted: Path) -> Iterator[Path]:
    """Make a folder that no other run has, with a number after the name if need be. It goes again if it stays empty."""
    require_creatable(wanted.parent)
    make_folder(wanted.parent)
    for number in itertools.count(1):
        folder = wanted.with_name(f"{wanted.name}-{number}") if number > 1 else wanted
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    give_to_user(folder)
    try:
        yield folder
    finally:
        with contextlib.suppress(OSError):
            folder.rmdir()


def is_unbegun_journal(path: Path) -> bool:
    """Return whether the file is a journal that was cut off before the end of its header."""
    if path.name != JOURNAL_FILE or not path.is_file():
        return False
    line = next(read_lines(path), b"")
    # A power cut may leave zeros.
    return not line.endswith(b"\n") and HEADER_OPENING.startswith(line.rstrip(b"\0")[: len(HEADER_OPENING)])


def require_unused(folder: Path) -> None:
    require_creatable(folder)
    if folder.exists() and not all(map(is_unbegun_journal, folder.iterdir())):
        hint = (
            f". If that run is unfinished, `tare resume {folder}` finishes it"
            if (folder / JOURNAL_FILE).exists()
            else ""
        )
        raise UsageError(f"{folder} exists and is never overwritten. Choose another --out{hint}.")
