"""Finds what a container has lately changed in its overlay's upper layer. It opens no file there, only folders."""

import contextlib
import ctypes
import heapq
import os
import re
import stat
import struct
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tare_runner.machine.files import read_text, unescape_path

# The overlay marks a file that it has copied from the image. Without root, it uses the second name.
ORIGIN = {"trusted.overlay.origin", "user.overlay.origin"}
# These are as in linux/stat.h and linux/fcntl.h.
STATX_BTIME, STATX_SIZE, BTIME_OFFSET = 0x800, 256, 80
AT_SYMLINK_NOFOLLOW = 0x100
# A folder is named if it holds this share of the changes.
MOST_CHANGES = 0.8


@dataclass
class Changes:
    """Counts of files, by their folders."""

    written: Counter[str] = field(default_factory=Counter)
    copied: Counter[str] = field(default_factory=Counter)
    # The size of the files that were written to, and of those that were copied up.
    written_bytes: int = 0
    copied_bytes: int = 0
    # Those in which a file was made or removed, though it may have gone again.
    folders: Counter[str] = field(default_factory=Counter)
    is_complete: bool = True


def find_upper_folder(pid: int) -> str:
    """Return the upper layer of the process's root, as its engine names it, or nothing if the root is no overlay."""
    roots = re.findall(r"^(?:\S+ ){4}/ .*? - (.*)", read_text(f"/proc/{pid}/mountinfo"), re.MULTILINE)
    found = re.match(r"overlay .*[ ,]upperdir=([^,]+)", roots[-1]) if roots else None
    return unescape_path(found[1]) if found else ""


def find_main_folder(counts: Counter[str]) -> str:
    """Return the deepest folder that holds most of them, or else the one that holds the most by itself."""
    below = Counter[PurePosixPath]()
    for folder, count in counts.items():
        below.update(dict.fromkeys((PurePosixPath(folder), *PurePosixPath(folder).parents), count))
    holders = [folder for folder, count in below.items() if count >= MOST_CHANGES * counts.total() and folder.name]
    return str(max(holders, key=lambda folder: len(folder.parts)) if holders else counts.most_common(1)[0][0])


def was_copied(folder: int, name: str, since: float) -> bool:
    """Return whether the file was copied up after that time. An earlier copy that is written to costs nothing more."""
    if not ORIGIN.intersection(os.listxattr(f"/proc/self/fd/{folder}/{name}", follow_symlinks=False)):
        return False
    answer = ctypes.create_string_buffer(STATX_SIZE)
    ctypes.CDLL(None).statx(folder, os.fsencode(name), AT_SYMLINK_NOFOLLOW, STATX_BTIME, answer)
    seconds, nanoseconds = struct.unpack_from("=qI", answer, BTIME_OFFSET)
    return bool(seconds + nanoseconds / 1e9 >= since)


def open_folder(upper: str, path: str) -> int:
    """Follow no link, since the container could point one at the host. Leave the time of access as it is."""
    flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOATIME
    folder = os.open(upper, flags)
    for name in PurePosixPath(path).parts[1:]:
        try:
            inner = os.open(name, flags | os.O_NOFOLLOW, dir_fd=folder)
        finally:
            os.close(folder)
        folder = inner
    return folder


@dataclass
class Scan:
    upper: str
    since: float
    # The CPU time of this process at which it gives up.
    limit: float
    changes: Changes = field(default_factory=Changes)
    # The folder that changed last comes first, so a scan that gives up has seen what matters most.
    queue: list[tuple[float, str]] = field(default_factory=lambda: [(0, "/")])

    def read_entry(self, folder: int, path: str, entry: os.DirEntry[str]) -> None:
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            heapq.heappush(self.queue, (-status.st_ctime, os.path.join(path, entry.name)))
        elif status.st_ctime >= self.since and was_copied(folder, entry.name, self.since):
            self.changes.copied[path] += 1
            self.changes.copied_bytes += status.st_size
        elif status.st_ctime >= self.since:
            self.changes.written[path] += 1
            self.changes.written_bytes += status.st_size

    def read_folder(self, path: str) -> None:
        folder = open_folder(self.upper, path)
        try:
            if os.fstat(folder).st_mtime >= self.since:
                self.changes.folders[path] = 1
            with os.scandir(folder) as entries:
                for entry in entries:
                    if time.process_time() > self.limit:
                        self.changes.is_complete = False
                        return
                    with contextlib.suppress(FileNotFoundError):
                        self.read_entry(folder, path, entry)
        finally:
            os.close(folder)


def find_changes(upper: str, since: float, cpu_seconds: float) -> Changes:
    """Raise an OSError if the layer cannot be read at all."""
    os.close(open_folder(upper, "/"))
    scan = Scan(upper, since, time.process_time() + cpu_seconds)
    while scan.queue and scan.changes.is_complete:
        # The container may have removed it meanwhile, or it may belong to another user.
        with contextlib.suppress(OSError):
            scan.read_folder(heapq.heappop(scan.queue)[1])
    return scan.changes
