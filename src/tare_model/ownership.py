"""Gives what Tare writes under sudo to the user who called it, so that they can move it, report it and add to it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from tare_model.errors import writing_to


def calling_user() -> tuple[int, int] | None:
    """Return the user and the group that sudo was called by, if this process is root through it."""
    user, group = os.environ.get("SUDO_UID", ""), os.environ.get("SUDO_GID", "")
    return (int(user), int(group)) if os.geteuid() == 0 and user.isdecimal() and group.isdecimal() else None


def give_to_user(path: Path) -> None:
    """Hand over something that this command has made. What was there before keeps its owner."""
    if owner := calling_user():
        # A FAT card has no owners.
        with contextlib.suppress(OSError):
            os.lchown(path, *owner)


def list_absent(folder: Path) -> list[Path]:
    return [path for path in (folder, *folder.parents) if not path.exists()]


def make_folder(folder: Path) -> None:
    absent = list_absent(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for path in absent:
        give_to_user(path)


@contextlib.contextmanager
def filling(folder: Path) -> Iterator[None]:
    """Hand over whatever appears in the folder meanwhile, for code that copies files into it."""
    absent, before = list_absent(folder), set(folder.rglob("*"))
    try:
        with writing_to(folder):
            yield
    finally:
        for path in {*absent, *folder.rglob("*")} - before:
            give_to_user(path)
