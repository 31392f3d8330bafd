"""Counts what only the whole machine shows: cycles, exits from guests, requests to the disk, and joules."""

import contextlib
import ctypes
import glob
import os
import struct
import time
from collections.abc import Iterator
from pathlib import Path

from tare_runner.machine.sensors import find_meters, read_bytes, read_number

PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}
# An event's type and number, as in linux/perf_event.h.
CYCLES = (0, 0)
# With these, a read also says for how long the event was enabled, and for how long it really counted.
READ_TIMES = 3
CLOSE_ON_EXEC = 8
REASONS = {
    "cycles": "another program shared the CPUs' counters",
    "vm_exits": "the hypervisor's counters are not in /sys/kernel/debug",
    "disk_requests": "the scratch folder is not on one block device",
}


def open_event(event: tuple[int, int], cpu: int) -> int:
    """Begin to count the event on one CPU, for every process."""
    # This is the first 64 bytes of perf_event_attr, which every kernel takes.
    return open_perf_event(struct.pack("=IIQQQQ24x", event[0], 64, event[1], 0, 0, READ_TIMES), -1, cpu)


def open_perf_event(attributes: bytes, thread: int, cpu: int) -> int:
    number, *others = map(ctypes.c_long, (PERF_EVENT_OPEN[os.uname().machine], thread, cpu, -1, CLOSE_ON_EXEC))
    descriptor: int = ctypes.CDLL(None, use_errno=True).syscall(number, attributes, *others)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def read_event(descriptor: int) -> int | None:
    """Return the count, or None if the counter had to be shared with others and so missed some."""
    count, enabled, running = struct.unpack("=3Q", os.read(descriptor, 24))
    return count if running >= enabled else None


class MachineCounters:
    """It adds up what happens during each `counting`. Other programs' work is in the sums too."""

    def __init__(self, scratch: Path, root: Path = Path("/"), event: tuple[int, int] = CYCLES) -> None:
        device = scratch.stat().st_dev
        self.disk = str(root / f"sys/dev/block/{os.major(device)}:{os.minor(device)}/stat")
        # The hypervisor's folder sums up all its guests. Only root can look into it.
        self.exits = glob.glob(f"{glob.escape(str(root))}/sys/kernel/debug/*/exits")
        self.event, self.meters = event, find_meters(root)
        self.sums: dict[str, float] = {}
        # By counter, why it has no sum.
        self.uncounted = {} if self.meters else {"joules": "this machine has no energy meter"}

    def open_events(self, cleanup: contextlib.ExitStack) -> list[int]:
        descriptors = []
        try:
            for cpu in os.sched_getaffinity(0):
                descriptors.append(open_event(self.event, cpu))
                cleanup.callback(os.close, descriptors[-1])
        except PermissionError:
            self.uncounted["cycles"] = "this user may not read the CPUs' counters"
        except OSError:
            self.uncounted["cycles"] = "this machine shows no counters of its CPUs"
        return descriptors

    def read(self, events: list[int]) -> dict[str, int | None]:
        cycles, disk = list(map(read_event, events)), read_bytes(self.disk).split()
        return {
            "cycles": None if None in cycles else sum(filter(None, cycles)),
            "vm_exits": read_number(self.exits[0]) if self.exits else None,
            # The completed reads and writes.
            "disk_requests": int(disk[0]) + int(disk[4]) if disk else None,
        }

    @contextlib.contextmanager
    def counting(self) -> Iterator[None]:
        with contextlib.ExitStack() as cleanup:
            events = self.open_events(cleanup)
            energies, began = [read_number(meter.path) for meter in self.meters], time.monotonic()
            before = self.read(events)
            yield
            after, seconds = self.read(events), time.monotonic() - began
        steps: dict[str, float | None] = {
            name: None if (first := before[name]) is None or last is None else last - first
            for name, last in after.items()
        }
        for meter, energy in zip(self.meters, energies, strict=True):
            steps[f"joules {meter.name}"] = meter.joules(energy, read_number(meter.path), seconds)
        for name, step in steps.items():
            if step is None or step < 0:
                self.uncounted.setdefault(name, REASONS.get(name, "its meter could not be read"))
            else:
                self.sums[name] = self.sums.get(name, 0) + step

    def totals(self) -> dict[str, float]:
        return {name: total for name, total in self.sums.items() if name not in self.uncounted}
