"""Writes that survive a power cut, and locks on folders, which no crash leaves behind."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from tare_model.errors import writing_to


@contextlib.contextmanager
def open_folder(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def locked(folder: Path, how: int = fcntl.LOCK_EX | fcntl.LOCK_NB) -> Iterator[None]:
    """Hold the folder. By default, raise BlockingIOError if another command does."""
    with open_folder(folder) as descriptor:
        fcntl.flock(descriptor, how)
        yield


def sync_folder(folder: Path) -> None:
    with open_folder(folder) as descriptor:
        os.fsync(descriptor)


def write_whole(path: Path, text: str) -> None:
    """Replace a file so that a crash leaves its old text or the new. A cut copy may lie beside it, named *.new."""
    with writing_to(path), path.with_suffix(".new").open("w") as file:
        os.fchmod(file.fileno(), 0o644)
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    path.with_suffix(".new").replace(path)
    sync_folder(path.parent)
