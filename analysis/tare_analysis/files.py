"""Names files and writes them whole."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tare_model.errors import writing_to
from tare_model.ownership import give_to_user, make_folder


def replace(path: Path, content: str | bytes) -> None:
    """A full disk must not leave half a table that looks whole."""
    make_folder(path.parent)
    unfinished = path.with_name(f".{path.name}.part")
    try:
        with writing_to(path):
            unfinished.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        give_to_user(unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def stems(names: Sequence[str]) -> Iterator[str]:
    """A file name for each, that is its own even on a FAT card."""
    taken: set[str] = set()
    for name in names:
        stem = plain = re.sub(r"[^a-z0-9+]+", "-", name.lower())[:100].strip("-") or "run"
        number = 1
        while stem in taken:
            number += 1
            stem = f"{plain}-{number}"
        taken.add(stem)
        yield stem
