"""Reads from outside a container the memory of processes that have changed their user, which usage.c may not read."""

import contextlib
import os
import re
from pathlib import Path


def identify(folder: Path) -> tuple[str, str] | None:
    """Return a process's PID namespace, and its number there."""
    with contextlib.suppress(OSError):
        if numbers := re.search(r"^NSpid:.*\s(\d+)$", (folder / "status").read_text(errors="replace"), re.MULTILINE):
            return os.readlink(folder / "ns/pid"), numbers[1]
    return None


def read_proportional_kib(folder: Path) -> int | None:
    with contextlib.suppress(OSError):
        if line := re.search(r"^Pss: +(\d+)", (folder / "smaps_rollup").read_text(), re.MULTILINE):
            return int(line[1])
    return None


class HiddenMemory:
    """It serves one start, since later containers get the same numbers for their namespaces."""

    def __init__(self) -> None:
        self.folders: dict[tuple[str, str] | None, Path | None] = {}
        # The last reading comes when the processes are ending, so the one before stands in for it.
        self.latest: dict[tuple[str, str], int] = {}

    def read_kib(self, process: tuple[str, str]) -> int | None:
        """Return its proportional set, or None if it is out of sight, as under gVisor."""
        if process not in self.folders:
            self.folders[process] = None
            self.folders |= {identify(each): each for each in Path("/proc").glob("[0-9]*")}
        if (folder := self.folders[process]) and (kib := read_proportional_kib(folder)):
            self.latest[process] = kib
        return self.latest.get(process)

    def correct(self, usage: str) -> str:
        """Return the three numbers of a line of usage.c, with the true memory of each process that it lists."""
        seconds, kib, faults, *hidden = usage.split()
        total = int(kib)
        for namespace, number, counted in (entry.split(",") for entry in hidden):
            total += (self.read_kib((namespace, number)) or int(counted)) - int(counted)
        return f"{seconds} {total} {faults}"
