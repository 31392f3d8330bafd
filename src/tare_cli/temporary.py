"""Temporary folders that a later command removes, if `kill -9` kept their own from doing so."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tare_runner.durable import locked
from tare_runner.sandbox.workspace import remove_tree

PREFIX = ".tare-temporary-"
# It appears only once the folder is locked.
MARK = ".locked"


def sweep(parent: Path | None = None) -> None:
    with contextlib.suppress(OSError):
        for mark in Path(parent or tempfile.gettempdir()).glob(f"{PREFIX}*/{MARK}"):
            with contextlib.suppress(OSError):
                if not mark.parent.is_symlink() and mark.parent.stat().st_uid == os.geteuid():
                    with locked(mark.parent):
                        remove_tree(mark.parent)


@contextlib.contextmanager
def folder(parent: Path | None = None) -> Iterator[Path]:
    sweep(parent)
    path = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
    with contextlib.ExitStack() as stack:
        stack.callback(remove_tree, path)
        # Some network filesystems lock no folders.
        with contextlib.suppress(OSError):
            stack.enter_context(locked(path))
            (path / MARK).touch()
        yield path
