"""Reads from /proc which processes belong together, and what their threads are doing."""

import contextlib
import os
import re
import stat
from dataclasses import dataclass, field

from tare_runner.machine.files import find_field, read_text

TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
# The numbers of write and writev.
WRITES = {"x86_64": ("1", "20"), "aarch64": ("64", "66")}
# A pipe, named or not, a socket or a terminal has a reader that may fall behind. A file has none.
STREAMS = (stat.S_IFIFO, stat.S_IFSOCK, stat.S_IFCHR)


@dataclass(frozen=True)
class Task:
    """A process or a thread."""

    name: str
    state: str
    parent: int
    # These include the children that it has waited for.
    cpu_seconds: float


def read_task(folder: str) -> Task | None:
    """Return nothing if it has ended."""
    name, _, rest = read_text(f"{folder}/stat").partition("(")[2].rpartition(") ")
    if not (fields := rest.split()):
        return None
    return Task(name, fields[0], int(fields[1]), sum(map(int, fields[11:15])) / TICKS_A_SECOND)


def read_link(path: str) -> str:
    with contextlib.suppress(OSError):
        return os.readlink(path)
    return ""


def list_numbers(folder: str) -> list[int]:
    with contextlib.suppress(OSError):
        return [int(name) for name in os.listdir(folder) if name.isdigit()]
    return []


def is_alive(pid: int) -> bool:
    task = read_task(f"/proc/{pid}")
    # A process whose first thread has ended looks like a zombie too.
    return task is not None and (task.state not in "ZX" or len(list_numbers(f"/proc/{pid}/task")) > 1)


def read_io(pid: int, name: str) -> int:
    return int(find_field(read_text(f"/proc/{pid}/io"), name) or 0)


def read_limit_of_files(pid: int) -> int | None:
    found = re.search(r"^Max open files +(\d+)", read_text(f"/proc/{pid}/limits"), re.MULTILINE)
    return int(found[1]) if found else None


def count_packets(pid: int) -> int:
    """Return those that its network namespace has received and sent, but for loopback's."""
    rows = (line.replace(":", " ").split() for line in read_text(f"/proc/{pid}/net/dev").splitlines()[2:])
    return sum(int(row[2]) + int(row[10]) for row in rows if row[0] != "lo")


def read_waiting_seconds(thread: str) -> float:
    """Return for how long it has been ready to run, and had no CPU."""
    fields = read_text(f"{thread}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0


def read_kernel_stack(thread: str) -> frozenset[str]:
    return frozenset(re.findall(r"\] (\w+)", read_text(f"{thread}/stack")))


def is_stream(path: str) -> bool:
    with contextlib.suppress(OSError):
        return stat.S_IFMT(os.stat(path).st_mode) in STREAMS
    return False


def list_outputs(pid: int) -> set[str]:
    return set(map(read_link, filter(is_stream, (f"/proc/{pid}/fd/{number}" for number in (1, 2))))) - {""}


def is_waiting_to_write(thread: str, outputs: set[str]) -> bool:
    call = read_text(f"{thread}/syscall").split()
    is_write = len(call) > 1 and call[0] in WRITES[os.uname().machine]
    return is_write and read_link(f"{thread}/fd/{int(call[1], 16)}") in outputs


@dataclass
class Family:
    """A process, its descendants, and any process that shares the mount namespace, if one is given."""

    members: set[int]
    mount_namespace: str = ""
    seen: set[int] = field(default_factory=set)

    def update(self) -> None:
        """Only a new process is looked at, so a machine with thousands of them costs little."""
        present = set(list_numbers("/proc")) - {os.getpid()}
        tasks = {pid: read_task(f"/proc/{pid}") for pid in present - self.seen}
        parents = {pid: task.parent for pid, task in tasks.items() if task}
        self.seen = present
        self.members &= present
        if self.mount_namespace:
            self.members |= {pid for pid in parents if read_link(f"/proc/{pid}/ns/mnt") == self.mount_namespace}
        while children := {pid for pid, parent in parents.items() if parent in self.members} - self.members:
            self.members |= children

    def list_threads(self) -> dict[int, str]:
        """Return the folder of each, by its number."""
        return {tid: f"/proc/{pid}/task/{tid}" for pid in self.members for tid in list_numbers(f"/proc/{pid}/task")}
