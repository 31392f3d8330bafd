"""Writes that survive a power cut."""

import os
from pathlib import Path

from tare_model.errors import writing_to


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(path: Path, text: str) -> None:
    """Replace a file so that a crash leaves its old text or the new. A cut copy may lie beside it, named *.new."""
    with writing_to(path), path.with_suffix(".new").open("w") as file:
        os.fchmod(file.fileno(), 0o644)
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    path.with_suffix(".new").replace(path)
    sync_folder(path.parent)
