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


class HiddenMemory:
    def __init__(self) -> None:
        self.folders: dict[tuple[str, str], Path | None] = {}

    def read_kib(self, process: tuple[str, str]) -> int | None:
        """Return its proportional set, or None if it has ended or is out of sight, as under gVisor."""
        folder = self.folders.get(process)
        # A later container may get the numbers of an earlier one.
        if process not in self.folders or (folder and identify(folder) != process):
            found = (each for each in Path("/proc").glob("[0-9]*") if identify(each) == process)
            folder = self.folders[process] = next(found, None)
        with contextlib.suppress(OSError):
            if folder and (line := re.search(r"^Pss: +(\d+)", (folder / "smaps_rollup").read_text(), re.MULTILINE)):
                return int(line[1])
        return None

    def correct(self, usage: str) -> str:
        """Return the three numbers of a line of usage.c, with the true memory of each process that it lists."""
        seconds, kib, faults, *hidden = usage.split()
        total = int(kib)
        for namespace, number, counted in (entry.split(",") for entry in hidden):
            total += (self.read_kib((namespace, number)) or int(counted)) - int(counted)
        return f"{seconds} {total} {faults}"
