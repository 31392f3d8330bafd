"""The record of a run: one JSON object a line, each on the disk before the run goes on. See docs/results.md."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tare_model.errors import TareError, UsageError

FORMAT = 1
NAME = "journal.jsonl"
OPENING = b'{"type": "run"'

Entry = dict[str, Any]


def read_journal(folder: Path) -> list[Entry]:
    """The entries, starting with the header. A last line that a crash cut short was never finished, and is left out."""
    path = folder / NAME
    if not path.is_file():
        raise UsageError(f"{folder} is not a result folder: it has no {NAME}")
    lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n")
    entries = []
    for number, line in enumerate(lines, 1):
        try:
            entry = json.loads(line)
        except ValueError:
            if number == len(lines) or not line.strip():
                continue
            entry = None
        if not isinstance(entry, dict) or "type" not in entry:
            raise TareError(f"{path} is damaged at line {number}")
        entries.append(entry)
    if not entries or entries[0]["type"] != "run":
        raise TareError(f"{path} has no header: the run ended before it began. Start it again with `tare run`.")
    if entries[0]["format"] > FORMAT:
        raise TareError(f"{path} has format {entries[0]['format']}, and this Tare reads up to {FORMAT}. Update Tare.")
    return entries


def require_creatable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(f"{nearest} is not a folder that can be written to. Choose another --out.")


def never_began(path: Path) -> bool:
    """Whether it is a journal that was cut off before the end of its header."""
    if path.name != NAME or not path.is_file():
        return False
    with path.open("rb") as file:
        line = file.readline()
    # A power cut may leave zeros.
    return not line.endswith(b"\n") and OPENING.startswith(line.rstrip(b"\0")[: len(OPENING)])


def require_unused(folder: Path) -> None:
    require_creatable(folder)
    if folder.exists() and not all(map(never_began, folder.iterdir())):
        hint = f", or finish it with `tare resume {folder}`" if (folder / NAME).exists() else ""
        raise UsageError(f"{folder} exists and is never overwritten. Choose another --out{hint}.")


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(path: Path, text: str) -> None:
    """After a crash the file has its old text or the new. A cut one may lie beside it, with the suffix .new."""
    with path.with_suffix(".new").open("w") as file:
        os.fchmod(file.fileno(), 0o644)
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    path.with_suffix(".new").replace(path)
    sync_folder(path.parent)


class Journal:
    def __init__(self, folder: Path, descriptor: int, entries: list[Entry]) -> None:
        self.folder, self.descriptor, self.entries = folder, descriptor, entries

    def append(self, kind: str, **fields: Any) -> None:
        entry = {"type": kind, **fields}
        data = json.dumps(entry, allow_nan=False).encode() + b"\n"
        while data:
            data = data[os.write(self.descriptor, data) :]
        os.fsync(self.descriptor)
        self.entries.append(entry)

    def keep_raw(self, stem: str, output: str) -> str:
        """Saves a tool's output under a name that no entry has, and returns the name."""
        folder = self.folder / "raw"
        folder.mkdir(exist_ok=True)
        # A FAT card has no colons.
        stem = stem.replace(":", "-")
        path, attempt = folder / f"{stem}.txt", 1
        # A file that no entry names was cut off by a crash, and this is the same work done again.
        while path.exists() and any(entry.get("raw") == f"raw/{path.name}" for entry in self.entries):
            attempt += 1
            path = folder / f"{stem}.{attempt}.txt"
        with path.open("w", encoding="utf-8") as file:
            file.write(output)
            file.flush()
            os.fsync(file.fileno())
        sync_folder(folder)
        return f"raw/{path.name}"


@contextlib.contextmanager
def open_journal(folder: Path, header: Entry | None = None) -> Iterator[Journal]:
    """Begins a journal when given a header, and otherwise continues one."""
    if header:
        require_unused(folder)
        folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder / NAME, os.O_RDWR | os.O_APPEND | (os.O_CREAT if header else 0), 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TareError(f"another run is writing to {folder}") from None
        journal = Journal(folder, descriptor, [] if header else read_journal(folder))
        if header:
            # Again, now that no other run can come between.
            require_unused(folder)
            os.ftruncate(descriptor, 0)
            journal.append("run", format=FORMAT, **header)
            sync_folder(folder)
            with contextlib.suppress(PermissionError):
                sync_folder(folder.absolute().parent)
        else:
            mend_last_line(descriptor, (folder / NAME).read_bytes())
        yield journal
    finally:
        os.close(descriptor)


def mend_last_line(descriptor: int, data: bytes) -> None:
    whole = data.rfind(b"\n") + 1
    try:
        json.loads(data[whole:])
    except ValueError:
        os.ftruncate(descriptor, whole)
    else:
        os.write(descriptor, b"\n")
