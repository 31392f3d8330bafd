"""Where the user's images and mounted folders are kept between runs. Only their owner can read them."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from tare_model.workload import PinnedWorkload
from tare_runner.machine.files import state_folder

# In a workload's folder: by image, the digests of the user's layers and the settings that an engine gets.
INDEX_FILE = "images.json"
KEPT_DAYS = 30


def workloads_folder() -> Path:
    folder = state_folder() / "workloads"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def find_files(name: str) -> Path:
    """Return the folder of a pinned workload's files. On a machine that is reached over SSH, it was copied there."""
    return Path(os.environ.get("TARE_WORKLOADS") or workloads_folder(), name)


def has_files(workload: PinnedWorkload) -> bool:
    """Return whether the very bytes are still here. What the first release kept has lost its times and owners."""
    if workload.mounts or (workload.image and workload.image.tree):
        return False
    paths = [*map(Path, workload.nix_paths), *([find_files(workload.files)] if workload.files else [])]
    return all(path.exists() for path in paths)


def remove_unused() -> None:
    """Remove the folders that no run has used for KEPT_DAYS."""
    for folder in workloads_folder().iterdir():
        with contextlib.suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                # Half a folder must not pass for a whole one.
                shutil.rmtree(folder.rename(folder.with_name(f"removed-{folder.name}")))
