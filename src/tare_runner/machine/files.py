"""Reads the files in which the kernel describes the machine."""

import os
import re
from pathlib import Path


def read_text(path: str | Path) -> str:
    """Return the file's text, or nothing if it cannot be read."""
    try:
        return Path(path).read_text(errors="replace").strip("\0\n ")
    except OSError:
        return ""


def find_field(text: str, name: str) -> str:
    """Return the value of the first line `name: value`, as in /proc/cpuinfo."""
    match = re.search(rf"^{name}\s*:\s*(.*)$", text, re.MULTILINE)
    return match[1] if match else ""


def meminfo_mib(name: str, root: Path = Path("/")) -> int:
    return int(find_field(read_text(root / "proc/meminfo"), name).split()[0]) >> 10


def boot_id(root: Path = Path("/")) -> str:
    return read_text(root / "proc/sys/kernel/random/boot_id")


def unescape_path(path: str) -> str:
    """Undo the octal escapes with which the kernel writes a path in a table."""
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path)


def machine_process() -> str:
    """Return the /proc folder of a process that has the machine's own mounts. A private store's are copies."""
    return "/proc/1" if "TARE_PRIVATE_STORE" in os.environ and os.geteuid() == 0 else "/proc/self"


def mount_of(path: Path) -> tuple[str, str]:
    """Return the filesystem type and the mount point that hold a path."""
    filesystem, mount_point = "unknown", ""
    for line in read_text(f"{machine_process()}/mounts").splitlines():
        _, escaped, kind = line.split()[:3]
        point = unescape_path(escaped)
        if path.resolve().is_relative_to(point) and len(point) >= len(mount_point):
            filesystem, mount_point = kind, point
    return filesystem, mount_point


def state_folder() -> Path:
    """Return where Tare keeps what one command must tell the next."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "tare"
