"""Where the user's images and mounted folders are kept between runs. Only their owner can read them."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from tare_model.workload import PinnedWorkload
from tare_runner.machine.files import state_folder

KEPT_DAYS = 30


def workloads_folder() -> Path:
    folder = state_folder() / "workloads"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def find_files(name: str) -> Path:
    """Return a pinned workload's index: by image, the digests of the layers beside it, and the engine's settings.

    On a machine that is reached over SSH, its folder was copied there.
    """
    return Path(os.environ.get("TARE_WORKLOADS") or workloads_folder(), name)


def has_files(workload: PinnedWorkload) -> bool:
    """Return whether the very bytes are still here."""
    return find_files(workload.files).is_file() and all(map(os.path.exists, workload.nix_paths))


def remove_unused() -> None:
    """Remove the folders that no run has used for KEPT_DAYS."""
    for folder in workloads_folder().iterdir():
        with contextlib.suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                # Half a folder must not pass for a whole one.
                shutil.rmtree(folder.rename(folder.with_name(f"removed-{folder.name}")))
