"""A digest of what a folder holds, which two checkouts of the same files share.

A layer's own digest cannot tell whether a workload changed, since it also covers the folder's place, times and owners.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from tare_model.journal import JOURNAL_FILE


def is_bookkeeping(path: Path) -> bool:
    """Git's records differ between checkouts, and with `--mount .` each run finds the results of those before it."""
    return path.name == ".git" or ((path / "raw").is_dir() and (path / JOURNAL_FILE).is_file())


def list_files(source: Path) -> Iterator[Path]:
    if not source.is_dir():
        yield source
    for parent, folders, files in os.walk(source):
        folders[:] = sorted(name for name in folders if not is_bookkeeping(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted([*files, *folders]))
        yield from (path for path in paths if (path.is_symlink() or path.is_file()) and not is_bookkeeping(path))


def describe_file(path: Path) -> list[object]:
    if path.is_symlink():
        return [os.readlink(path)]
    with path.open("rb") as file:
        return [hashlib.file_digest(file, "sha256").hexdigest(), bool(path.stat().st_mode & stat.S_IXUSR)]


def digest_contents(source: Path) -> str:
    """It covers what Git would: the names, the bytes, the targets of links, and which files can be executed."""
    digest = hashlib.sha256()
    for path in list_files(source):
        digest.update(json.dumps([str(path.relative_to(source)), *describe_file(path)]).encode())
    return digest.hexdigest()
