"""Gives each platform's folder a part of the disk that is like the others' parts.

A platform keeps its folder for the whole run. So whatever is special about that place would pass for its cost, in
every round alike, and no interval would show it.
"""

import array
import contextlib
import fcntl
import os
from pathlib import Path

# From linux/fs.h: FS_IOC_GETFLAGS, FS_IOC_SETFLAGS and FS_TOPDIR_FL.
GET_FLAGS, SET_FLAGS, TOP_FOLDER = 0x80086601, 0x40086602, 0x20000
TRIES, PROBE_FILES = 12, 32


def spread_subfolders(folder: Path) -> None:
    """Have ext4 put each new subfolder in block groups of its own, as `chattr +T` does."""
    descriptor = os.open(folder, os.O_RDONLY)
    # Other filesystems have no such flag.
    with contextlib.suppress(OSError):
        flags = array.array("i", [0])
        fcntl.ioctl(descriptor, GET_FLAGS, flags)
        fcntl.ioctl(descriptor, SET_FLAGS, array.array("i", [flags[0] | TOP_FOLDER]))
    os.close(descriptor)


def gets_inodes_in_a_row(folder: Path) -> bool:
    """Make some files, and leave them. With no journal, ext4 passes over what was deleted in the last five minutes."""
    files = [folder / f".probe-{number}" for number in range(PROBE_FILES)]
    for file in files:
        file.touch()
    inodes = [file.stat().st_ino for file in files]
    return max(inodes) - min(inodes) < 2 * PROBE_FILES


def make_folder_apart(path: Path) -> None:
    """Make the folder in block groups that no other platform uses, and that no earlier run has just used."""
    spread_subfolders(path.parent)
    # The places that are refused stay taken, so that ext4 offers others.
    for number in range(TRIES):
        place = path.with_name(f"{path.name}-try-{number}")
        place.mkdir()
        if gets_inodes_in_a_row(place):
            break
    place.rename(path)
