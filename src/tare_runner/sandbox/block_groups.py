"""Keeps a launch's new files away from those that an earlier launch has just deleted.

With no journal, ext4 searches past every inode of a block group that was deleted in the last minutes, for each file
that it makes there. A command that writes thousands of files would be several times slower from its second round on.
"""

import array
import contextlib
import fcntl
import os
import shutil
import tempfile
from pathlib import Path

from tare_runner.durable import open_folder

# From linux/fs.h: FS_IOC_GETFLAGS, FS_IOC_SETFLAGS and FS_TOPDIR_FL.
GET_FLAGS, SET_FLAGS, TOP_FOLDER = 0x80086601, 0x40086602, 0x20000
# Within an engine's state, where each launch gets a new folder: a plain root, the copies of --bind, and the writable
# layers of Docker and of Podman.
LAUNCH_PARENTS = (".", "binds", "data/overlay2", "storage/overlay")


def spread_subfolders(folder: Path) -> None:
    """Have ext4 put each new subfolder in block groups of its own, chosen by its name, as `chattr +T` does."""
    # Other filesystems have no such flag, and an engine has only some of the folders.
    with contextlib.suppress(OSError), open_folder(folder) as descriptor:
        flags = array.array("i", [0])
        fcntl.ioctl(descriptor, GET_FLAGS, flags)
        fcntl.ioctl(descriptor, SET_FLAGS, array.array("i", [flags[0] | TOP_FOLDER]))


def spread_launches(state: Path) -> None:
    for parent in LAUNCH_PARENTS:
        spread_subfolders(state / parent)


def move_to_new_groups(folder: Path) -> None:
    """Replace an empty folder with one that lies elsewhere. A platform with a disk or layer of its own has none."""
    if folder.is_dir() and not any(folder.iterdir()):
        spread_subfolders(folder.parent)
        new, old = tempfile.mkdtemp(dir=folder.parent), folder.stat()
        shutil.copymode(folder, new)
        # Only root can make a folder for another user.
        with contextlib.suppress(PermissionError):
            os.chown(new, old.st_uid, old.st_gid)
        os.rename(new, folder)
