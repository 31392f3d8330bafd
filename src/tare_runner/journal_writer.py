"""Writes a run's journal and raw output. Each entry is on the disk before the run goes on."""

import contextlib
import fcntl
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from tare_model.entries import AddedCases, Entry, Failure, Sample, Skip
from tare_model.errors import TareError
from tare_model.folders import require_unused
from tare_model.journal import JOURNAL_FILE, Header, Journal
from tare_model.journal_file import format_line, read_journal
from tare_model.ownership import give_to_user, make_folder
from tare_runner.durable import sync_folder


class JournalWriter:
    def __init__(self, folder: Path, descriptor: int, journal: Journal) -> None:
        self.folder, self.descriptor, self.journal = folder, descriptor, journal
        # A file in raw/ that no entry names was cut off by a crash, and may be written again.
        self.raw_names = {entry.raw for entry in journal.entries if isinstance(entry, Sample | Failure | Skip)}

    def append(self, *entries: Entry) -> None:
        self.write("".join(map(format_line, entries)))
        self.journal.add(*entries)

    def write(self, text: str) -> None:
        data = text.encode()
        while data:
            data = data[os.write(self.descriptor, data) :]
        os.fsync(self.descriptor)
        self.require_in_place()

    def require_in_place(self) -> None:
        """A file that was removed can still be written to, and the run would measure on for nothing."""
        own = os.fstat(self.descriptor)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if os.path.samestat(own, (self.folder / JOURNAL_FILE).stat()):
                return
        moved = Path(os.readlink(f"/proc/self/fd/{self.descriptor}"))
        if own.st_nlink and moved.name == JOURNAL_FILE:
            way_on = f"tare resume {shlex.quote(str(moved.parent))}"
            raise TareError(
                f"{self.folder} was moved during the run. Every finished sample is kept. To go on: {way_on}"
            )
        raise TareError(f"{self.folder / JOURNAL_FILE} was removed or replaced during the run, so the run has stopped")

    def save_raw(self, outputs: Mapping[str, str]) -> list[str]:
        """Save tools' outputs, given by the stem of their file, and return the names for entries to refer to."""
        self.require_in_place()
        make_folder(self.folder / "raw")
        names = [self.unused_raw_name(stem) for stem in outputs]
        with contextlib.ExitStack() as stack:
            files = [stack.enter_context((self.folder / name).open("w", encoding="utf-8")) for name in names]
            for file, output in zip(files, outputs.values(), strict=True):
                give_to_user(Path(file.name))
                file.write(output)
                file.flush()
            # With all of them written first, the filesystem commits them together.
            for file in files:
                os.fsync(file.fileno())
        sync_folder(self.folder / "raw")
        return names

    def unused_raw_name(self, stem: str) -> str:
        # A FAT card allows few signs, and a case's name may hold any.
        stem = re.sub(r"[^\w.=+@,~ -]", "-", stem[-200:], flags=re.ASCII)
        name, attempt = f"raw/{stem}.txt", 1
        while name in self.raw_names:
            attempt += 1
            name = f"raw/{stem}.{attempt}.txt"
        self.raw_names.add(name)
        return name


class MemoryWriter(JournalWriter):
    """It writes nothing, and serves a launch that belongs to no round."""

    def __init__(self, whole: JournalWriter) -> None:
        super().__init__(
            whole.folder, whole.descriptor, Journal(whole.journal.header, *whole.journal.select(AddedCases))
        )

    def append(self, *entries: Entry) -> None:
        self.journal.add(*entries)

    def save_raw(self, outputs: Mapping[str, str]) -> list[str]:
        return [""] * len(outputs)


@contextlib.contextmanager
def open_journal(folder: Path, header: Header | None = None) -> Iterator[JournalWriter]:
    """Begin a journal when given a header, and otherwise continue the folder's own."""
    if header:
        require_unused(folder)
        make_folder(folder)
    descriptor = os.open(folder / JOURNAL_FILE, os.O_RDWR | os.O_APPEND | (os.O_CREAT if header else 0), 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TareError(f"another run is writing to {folder}") from None
        writer = JournalWriter(folder, descriptor, Journal(header) if header else read_journal(folder))
        if header:
            # This is checked again, now that no other run can come between.
            require_unused(folder)
            give_to_user(folder / JOURNAL_FILE)
            os.ftruncate(descriptor, 0)
            writer.write(format_line(header))
            sync_folder(folder)
            with contextlib.suppress(PermissionError):
                sync_folder(folder.absolute().parent)
        else:
            repair_last_line(descriptor, (folder / JOURNAL_FILE).read_bytes())
        yield writer
    finally:
        os.close(descriptor)


def repair_last_line(descriptor: int, data: bytes) -> None:
    """Finish a last line that lacks only its newline, and remove one that a crash cut short."""
    last_line_start = data.rfind(b"\n") + 1
    try:
        json.loads(data[last_line_start:])
    except (ValueError, RecursionError):
        os.ftruncate(descriptor, last_line_start)
    else:
        os.write(descriptor, b"\n")
