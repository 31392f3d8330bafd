"""Looks at a subject again and again for some seconds, and records what it saw."""

import contextlib
import os
import random
import re
import time
from dataclasses import dataclass, field

from tare_cli.inspection import layer, processes
from tare_cli.inspection.control_groups import GroupReading, Groups
from tare_cli.inspection.processes import TICKS_A_SECOND, Family, read_io, read_link, read_task
from tare_cli.inspection.profile import Profile
from tare_cli.inspection.subject import Subject
from tare_model.errors import TareError
from tare_runner.machine.files import read_text

# After each look, Tare pauses for so long that the looks take at most this share of one CPU, and the profile is on
# for at most that share of the time. Together with the scan of the layer, that keeps the subject's cost under 2%.
LOOKING_SHARE, PROFILING_SHARE, SCANNING_SHARE = 0.008, 0.04, 0.004
LEAST_PAUSE_SECONDS = 0.1
LEAST_SCAN_SECONDS = 0.02


@dataclass(frozen=True)
class Look:
    """What its threads were doing at one moment."""

    # Those that were on a CPU, or ready for one.
    running: int = 0
    # The kernel's functions in which any thread waited for a disk or a lock.
    blocked_in: frozenset[str] = frozenset()
    waits_for_output: bool = False


@dataclass(frozen=True)
class Usage:
    used: int
    limit: int

    @property
    def share(self) -> float:
        return self.used / self.limit


@dataclass(kw_only=True)
class Observation:
    seconds: float = 0
    has_ended: bool = False
    looks: list[Look] = field(default_factory=list)
    # The kernel's functions at each sample of the profile.
    samples: list[frozenset[str]] = field(default_factory=list)
    first: GroupReading = field(default_factory=GroupReading)
    last: GroupReading = field(default_factory=GroupReading)
    cpu_seconds: float = 0
    waiting_seconds: float = 0
    allowed_cpus: list[int] = field(default_factory=list)
    # For each CPU that it may not use, the seconds for which that was idle.
    idle_elsewhere: list[float] = field(default_factory=list)
    # What it wrote anywhere, what of that was meant for a disk, and what its monitor took for the log.
    written_bytes: float = 0
    stored_bytes: float = 0
    logged_bytes: float = 0
    # They are counted only if it has a network of its own.
    packets: float = 0
    # Of the process that is nearest to its limit.
    open_files: Usage | None = None
    shared_memory: Usage | None = None
    changes: layer.Changes | None = None
    # By what could not be read, the reason.
    unread: dict[str, str] = field(default_factory=dict)


def read_idle_seconds() -> dict[int, float]:
    rows = re.findall(r"^cpu(\d+) \d+ \d+ \d+ (\d+) (\d+)", read_text("/proc/stat"), re.MULTILINE)
    return {int(cpu): (int(idle) + int(waiting)) / TICKS_A_SECOND for cpu, idle, waiting in rows}


class Watcher:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.seen, self.profile = subject, Observation(), Profile()
        self.groups, self.outputs = Groups.around(subject.pid), processes.list_outputs(subject.pid)
        self.family = Family({subject.pid}, read_link(f"/proc/{subject.pid}/ns/mnt") if subject.is_whole else "")
        networks = {read_link(f"/proc/{pid}/ns/net") for pid in (subject.pid, subject.monitor or "self")}
        self.has_own_network = subject.network_mode != "host" if subject.network_mode else len(networks - {""}) > 1
        self.counts: dict[str, float] = {}
        self.busy_threads: set[int] = set()

    def grown(self, name: str, count: float) -> float:
        """Return by how much a counter has grown since it was last read. A sum falls when a process ends."""
        growth, self.counts[name] = count - self.counts.get(name, count), count
        return max(growth, 0)

    def read_counters(self) -> None:
        seen, pids, pid = self.seen, self.family.members, self.subject.pid
        tasks = filter(None, (read_task(f"/proc/{each}") for each in pids))
        seen.cpu_seconds += self.grown("cpu", sum(task.cpu_seconds for task in tasks))
        seen.written_bytes += self.grown("written", sum(read_io(each, "wchar") for each in pids))
        seen.stored_bytes += self.grown("stored", sum(read_io(each, "write_bytes") for each in pids))
        if self.subject.monitor:
            seen.logged_bytes += self.grown("logged", read_io(self.subject.monitor, "rchar"))
        if self.has_own_network:
            seen.packets += self.grown("packets", processes.count_packets(pid))
        with contextlib.suppress(OSError):
            space = os.statvfs(f"/proc/{pid}/root/dev/shm")
            usage = Usage((space.f_blocks - space.f_bfree) * space.f_frsize, space.f_blocks * space.f_frsize)
            if usage.limit and usage.used >= (seen.shared_memory or usage).used:
                seen.shared_memory = usage

    def read_threads(self) -> Look:
        running, blocked_in, waits_for_output, self.busy_threads = 0, frozenset[str](), False, set()
        for tid, thread in self.family.list_threads().items():
            if task := read_task(thread):
                if self.grown(thread, task.cpu_seconds) or task.state in "RD":
                    # Its parent may be about to start the next one, as a shell or make does.
                    self.busy_threads |= {tid} | ({task.parent} & self.family.members)
                running += task.state == "R"
                if task.state == "D":
                    blocked_in |= processes.read_kernel_stack(thread)
                elif task.state == "S" and self.outputs and not waits_for_output:
                    waits_for_output = processes.is_waiting_to_write(thread, self.outputs)
        return Look(running, blocked_in, waits_for_output)

    def read_slow_counters(self) -> None:
        """These are read only at the start and the end."""
        for thread in self.family.list_threads().values():
            self.seen.waiting_seconds += self.grown(f"waiting {thread}", processes.read_waiting_seconds(thread))
        idle = {cpu: self.grown(f"idle {cpu}", seconds) for cpu, seconds in read_idle_seconds().items()}
        self.seen.idle_elsewhere = [idle[cpu] for cpu in idle if cpu not in self.seen.allowed_cpus]
        for pid in self.family.members:
            if limit := processes.read_limit_of_files(pid):
                usage = Usage(len(processes.list_numbers(f"/proc/{pid}/fd")), limit)
                self.seen.open_files = max(usage, self.seen.open_files or usage, key=lambda each: each.share)

    def look(self) -> bool:
        """Return whether it still runs. The groups of a container that has ended are gone, or soon will be."""
        self.family.update()
        reading = self.groups.read()
        if not processes.is_alive(self.subject.pid):
            return False
        self.seen.last = reading
        self.read_counters()
        self.seen.looks.append(self.read_threads())
        return True

    def follow(self, seconds: float) -> None:
        began = time.monotonic()
        while (left := seconds - self.seen.seconds) > 0:
            profiled = self.profile.take_burst(random.sample(sorted(self.busy_threads), len(self.busy_threads)))
            spent = self.grown("own", time.process_time())
            pause = max(LEAST_PAUSE_SECONDS, spent / LOOKING_SHARE, profiled / PROFILING_SHARE)
            # Even pauses could keep step with a quota's period.
            time.sleep(max(0, min(left - profiled, pause + random.uniform(0, LEAST_PAUSE_SECONDS))))
            if not self.look():
                self.seen.has_ended = True
                return
            self.seen.seconds = time.monotonic() - began

    def read_layer(self, upper: str, since: float) -> None:
        # The path holds in the engine's mount namespace, which may not be this one.
        path = f"/proc/{self.subject.monitor or 'self'}/root{upper}"
        try:
            allowed = max(LEAST_SCAN_SECONDS, SCANNING_SHARE * self.seen.seconds)
            self.seen.changes = layer.find_changes(path, since, allowed)
        except OSError as error:
            self.seen.unread["the files of its overlay layer"] = str(error.strerror).lower()


def can_look_inside(pid: int) -> bool:
    return bool(read_link(f"/proc/{pid}/root"))


def watch(subject: Subject, seconds: float) -> Observation:
    watcher, upper = Watcher(subject), layer.find_upper_folder(subject.pid)
    seen = watcher.seen
    if not can_look_inside(subject.pid):
        seen.unread["its output, open files and /dev/shm"] = "permission denied"
    if not (watcher.groups.cpu or watcher.groups.memory):
        seen.unread["its cgroup"] = "it is not mounted here"
    with contextlib.suppress(ProcessLookupError):
        seen.allowed_cpus = sorted(os.sched_getaffinity(subject.pid))
    if watcher.look():
        since, seen.first = time.time(), seen.last
        watcher.read_slow_counters()
        watcher.follow(seconds)
    if not seen.seconds:
        raise TareError(f"{subject.name} ended before it could be watched")
    watcher.read_slow_counters()
    if upper and not seen.has_ended:
        watcher.read_layer(upper, since)
    seen.samples = watcher.profile.name_functions()
    if watcher.profile.problem:
        seen.unread["its profile"] = watcher.profile.problem
    return seen
