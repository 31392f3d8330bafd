"""Reads the limits around a process, and what they have done to it, from cgroups of either version."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tare_runner.machine.files import read_text, unescape_path

# Version 1 writes "no limit" as a number just below 2 to the 63.
NO_LIMIT = 1 << 62
UNIFIED = ""


@dataclass(frozen=True)
class Quota:
    cpus: float
    period_seconds: float
    periods: int
    throttled_periods: int
    # This adds up over the CPUs.
    throttled_seconds: float


@dataclass(frozen=True)
class MemoryLimit:
    size: int
    # How often it was reached, so that the kernel had to free some.
    hits: int


@dataclass(frozen=True)
class GroupReading:
    """The limits are by level: 0 is the process's own group, and 1 the one around it, such as its pod's."""

    quotas: dict[int, Quota] = field(default_factory=dict)
    memory_limits: dict[int, MemoryLimit] = field(default_factory=dict)
    kills: int = 0
    # The pages that it had to read again, after the kernel had taken them away.
    refaults: int = 0
    # By resource, the seconds for which some task has waited for it.
    pressure: dict[str, float] = field(default_factory=dict)


def read_counts(path: Path) -> dict[str, int]:
    return {name: int(count) for name, count in re.findall(r"^(\w+) (\d+)$", read_text(path), re.MULTILINE)}


def read_numbers(group: Path, *names: str) -> list[int]:
    """Return what these files hold, without the words "max" and "-1"."""
    return [int(word) for name in names for word in read_text(group / name).split() if word.isdigit()]


def read_quota(group: Path) -> Quota | None:
    if len(numbers := read_numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")) < 2:
        return None
    (quota, period), counts = numbers, read_counts(group / "cpu.stat")
    seconds = counts.get("throttled_usec", 0) / 1e6 + counts.get("throttled_time", 0) / 1e9
    return Quota(quota / period, period / 1e6, counts.get("nr_periods", 0), counts.get("nr_throttled", 0), seconds)


def read_memory_limit(group: Path) -> MemoryLimit | None:
    size = min(read_numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes"), default=NO_LIMIT)
    if size >= NO_LIMIT:
        return None
    # The plain file also counts what the limits of the groups inside it have done.
    events = read_counts(group / "memory.events.local") or read_counts(group / "memory.events")
    failures = sum(read_numbers(group, "memory.failcnt", "memory.memsw.failcnt"))
    return MemoryLimit(size, events.get("max", 0) + events.get("high", 0) + failures)


def read_pressure(group: Path) -> dict[str, float]:
    texts = {name: read_text(group / f"{name}.pressure") for name in ("cpu", "memory", "io")}
    totals = {name: re.match(r"some .* total=(\d+)", text) for name, text in texts.items()}
    return {name: int(total[1]) / 1e6 for name, total in totals.items() if total}


def list_hierarchies(root: Path) -> Iterator[tuple[list[str], Path, Path]]:
    """Yield the controllers of each, the group that is mounted, and where."""
    for line in read_text(root / "proc/self/mountinfo").splitlines():
        fields = line.split(" ")
        if (kind := fields[fields.index("-") + 1]) in ("cgroup", "cgroup2"):
            mounted, place = (Path(unescape_path(path)) for path in fields[3:5])
            yield fields[-1].split(",") if kind == "cgroup" else [UNIFIED], mounted, root / place.relative_to("/")


def find_levels(pid: int, controller: str, root: Path) -> list[Path]:
    """Return its group and those around it, or nothing if they are out of sight."""
    rows = (line.split(":", 2) for line in read_text(root / f"proc/{pid}/cgroup").splitlines())
    paths = {name: Path(path) for _, names, path in rows for name in names.split(",")}
    name = controller if controller in paths else UNIFIED
    if not (path := paths.get(name)) or ".." in path.parts:
        return []
    for controllers, mounted, place in list_hierarchies(root):
        if name in controllers and path.is_relative_to(mounted):
            inner = path.relative_to(mounted)
            return [place / level for level in (inner, *inner.parents)]
    return []


@dataclass(frozen=True)
class Groups:
    cpu: list[Path]
    memory: list[Path]
    unified: list[Path]

    @classmethod
    def around(cls, pid: int, root: Path = Path("/")) -> "Groups":
        return cls(*(find_levels(pid, controller, root) for controller in ("cpu", "memory", UNIFIED)))

    def read(self) -> GroupReading:
        counts: dict[str, int] = {}
        # A group with no controller of its own is counted in the nearest one around it.
        if own := next((group for group in self.memory if (group / "memory.stat").exists()), None):
            for name in ("memory.stat", "memory.events", "memory.oom_control"):
                counts |= read_counts(own / name)
        refaults = sum(count for name, count in counts.items() if name.startswith("workingset_refault"))
        return GroupReading(
            {level: quota for level, group in enumerate(self.cpu) if (quota := read_quota(group))},
            {level: limit for level, group in enumerate(self.memory) if (limit := read_memory_limit(group))},
            counts.get("oom_kill", 0),
            max(refaults, counts.get("pgmajfault", 0)),
            # The top group's pressure is the whole machine's.
            read_pressure(self.unified[0]) if self.unified[1:] else {},
        )
