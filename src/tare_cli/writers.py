"""Finds the command that is writing to a result folder, and ends it.

The kernel's table of locks is only read. Trying a lock to see if it is free could make a starting run find it taken.
"""

import contextlib
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from tare_model.errors import TareError
from tare_model.journal import JOURNAL_FILE
from tare_runner.machine.files import read_text

# Stopping a guest, and removing an engine's store, can take a while.
STOP_SECONDS = 120


@dataclass(frozen=True)
class Locks:
    # The inode and the process of each exclusive lock.
    held: list[tuple[int, int]]

    @classmethod
    def read(cls) -> "Locks":
        rows = (line.split() for line in read_text("/proc/locks").splitlines())
        flocks = (row for row in rows if row[1:4] == ["FLOCK", "ADVISORY", "WRITE"])
        return cls([(int(row[5].rpartition(":")[2]), int(row[4])) for row in flocks])

    def find_holder(self, path: Path) -> int | None:
        try:
            status = path.stat()
        except OSError:
            return None
        return next((pid for inode, pid in self.held if inode == status.st_ino and has_open(pid, status)), None)

    def find_writer(self, folder: Path) -> int | None:
        """A run here locks its journal, and a command that is attached to a run elsewhere locks the folder."""
        return self.find_holder(folder / JOURNAL_FILE) or self.find_holder(folder)


def has_open(pid: int, status: os.stat_result) -> bool:
    """The table's device numbers differ from stat's on some filesystems, so the process's own files settle it."""
    try:
        descriptors = list(Path(f"/proc/{pid}/fd").iterdir())
    except PermissionError:
        # It is another user's, and the inode is all that there is to go by.
        return True
    except OSError:
        return False
    for descriptor in descriptors:
        with contextlib.suppress(OSError):
            if os.path.samestat(descriptor.stat(), status):
                return True
    return False


def interrupt_writer(folder: Path) -> bool:
    """Do what Ctrl-C does, and return whether there was a command to do it to."""
    if not (pid := Locks.read().find_writer(folder)):
        return False
    try:
        os.kill(pid, signal.SIGTERM)
    except ProcessLookupError:
        return False
    except PermissionError:
        raise TareError(f"the run in {folder} is another user's. Stop it with sudo.") from None
    return True


def wait_for_writer(folder: Path) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    while pid := Locks.read().find_writer(folder):
        if time.monotonic() > deadline:
            raise TareError(f"process {pid} was told to stop, and is still writing to {folder}")
        time.sleep(0.1)
