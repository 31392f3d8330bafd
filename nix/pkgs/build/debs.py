"""Unpacks Debian packages into one tree with a merged /usr. No maintainer script runs."""

import io
import os
import re
import shutil
import tarfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

MERGED = ("bin", "sbin", "lib", "lib64")
# Licences stay.
UNREAD = r"usr/share/(man|info|locale|lintian|bash-completion|zsh|fish)/|usr/share/doc/(?![^/]+/copyright$)"


def data_member(deb: Path) -> bytes:
    with deb.open("rb") as archive:
        archive.seek(8)
        while header := archive.read(60):
            size = int(header[48:58])
            if header.startswith(b"data.tar"):
                return archive.read(size)
            archive.seek(size + size % 2, os.SEEK_CUR)
    raise SystemExit(f"{deb} has no data member")


def merged(name: str) -> str:
    name = os.path.normpath(name)
    return f"usr/{name}" if name.split("/")[0] in MERGED else name


def unpack_one(root: Path, drop: re.Pattern[str], deb: Path) -> list[tuple[str, str, bool]]:
    """Writes the files, and returns the links as (name, target, is hard)."""
    links = []
    with tarfile.open(fileobj=io.BytesIO(data_member(deb)), mode="r|*") as archive:
        for member in archive:
            name = merged(member.name)
            if drop.match(name):
                continue
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.isdir():
                path.mkdir(exist_ok=True)
            elif member.islnk():
                links.append((name, merged(member.linkname), True))
            elif member.issym():
                # A relative target counts from where the link was before the merge.
                target = os.path.join("/", os.path.dirname(member.name), member.linkname)
                links.append((name, merged(os.path.normpath(target).lstrip("/")), False))
            elif source := archive.extractfile(member):
                with path.open("xb") as file:
                    shutil.copyfileobj(source, file)
                path.chmod(0o755 if member.mode & 0o100 else 0o644)
    return links


def link(root: Path, name: str, target: str) -> None:
    """A relative link, so that it leads to the same file from inside and outside the tree."""
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(root / target, path.parent))


def unpack(debs: Sequence[str], root: Path, drop: Sequence[str]) -> None:
    """`drop` holds patterns for the paths to leave out."""
    pattern = re.compile("|".join([UNREAD, *drop]))
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(partial(unpack_one, root, pattern), map(Path, debs)))
    for name, target, hard in (one for links in found for one in links):
        if name == target or os.path.lexists(root / name):
            continue
        if hard:
            shutil.copy(root / target, root / name)
        else:
            link(root, name, target)
    for name in MERGED:
        if (root / "usr" / name).exists():
            link(root, name, f"usr/{name}")
