"""Makes a start cold without emptying the whole machine's page cache."""

import contextlib
import os
import stat
import subprocess
from collections.abc import Iterable
from pathlib import Path


def evict(roots: Iterable[str]) -> int:
    """Drops the files under these from the cache, and counts them. Pages that a running program has mapped stay."""
    count = 0
    for root in roots:
        for folder, inner, names in os.walk(root):
            # A room's own root is mounted below the state.
            inner[:] = [name for name in inner if not os.path.ismount(os.path.join(folder, name))]
            for path in (os.path.join(folder, name) for name in names):
                with contextlib.suppress(OSError):
                    if stat.S_ISREG(os.lstat(path).st_mode):
                        with open(path, "rb", buffering=0) as file:
                            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                        count += 1
    return count


def evict_application(closure: Path, has_engine: bool) -> int:
    # In a room, these two hold the engine's own files and its copy of the image.
    in_room = Path("/state/room").is_dir()
    roots = [*closure.read_text().split(), *(["/usr", "/state"] if in_room and has_engine else [])]
    # What has not been written out cannot be dropped.
    subprocess.run(["sync", "-f", roots[-1]], check=True)
    return evict(roots)
