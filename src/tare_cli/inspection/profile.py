"""Samples where in the kernel some threads spend their CPU time. It reads none of their memory.

A sampled thread pays at each switch of context and each fork. So it is sampled only in short bursts.
"""

import bisect
import contextlib
import fcntl
import mmap
import os
import struct
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tare_model.errors import describe_error
from tare_runner.machine.counters import open_perf_event

# These are as in linux/perf_event.h.
SOFTWARE, CPU_CLOCK = 1, 0
SAMPLE_CALLCHAIN = 1 << 5
INHERIT, EXCLUDE_CALLCHAIN_USER = 1 << 1, 1 << 22
SET_OUTPUT = 0x2405
RECORD_SAMPLE = 9
DATA_HEAD_OFFSET = 1024
# An entry from here up is a mark, and no address.
CONTEXT_MAX = (1 << 64) - 4095

PERIOD_NANOSECONDS = 250_000
BURST_SECONDS = 0.01
RING_PAGES = 8
# Each thread needs an event on each of its CPUs, and each event is an open file.
MOST_EVENTS = 256
ATTRIBUTES = struct.pack(
    "=IIQQQQQ16x", SOFTWARE, 64, CPU_CLOCK, PERIOD_NANOSECONDS, SAMPLE_CALLCHAIN, 0, INHERIT | EXCLUDE_CALLCHAIN_USER
)


def read_ring(ring: mmap.mmap) -> Iterator[list[int]]:
    """Yield the addresses of each sample. A ring is read only once, so the kernel never wraps around in it."""
    place, end = mmap.PAGESIZE, mmap.PAGESIZE + struct.unpack_from("=Q", ring, DATA_HEAD_OFFSET)[0]
    while place < end:
        kind, _, size = struct.unpack_from("=IHH", ring, place)
        if kind == RECORD_SAMPLE:
            entries = struct.unpack_from(f"={size // 8 - 2}Q", ring, place + 16)
            yield [address for address in entries if address < CONTEXT_MAX]
        place += size


@dataclass
class Profile:
    # The kernel's stack at each sample, which is empty where the thread was in its own code.
    samples: list[list[int]] = field(default_factory=list)
    # Why the kernel refuses, if it does.
    problem: str = ""

    def take_burst(self, threads: Sequence[int]) -> float:
        """Sample as many of the threads as there are events for, and their new children. Return for how long."""
        if self.problem or not threads:
            return 0
        with contextlib.ExitStack() as opened:
            try:
                rings = open_rings(threads, opened)
            except OSError as error:
                self.problem = describe_error(error).lower()
                return 0
            began = time.monotonic()
            time.sleep(BURST_SECONDS)
            self.samples += (sample for ring in rings for sample in read_ring(ring))
        return time.monotonic() - began

    def name_functions(self) -> list[frozenset[str]]:
        """Return the kernel's functions on the stack of each sample."""
        addresses = {address for sample in self.samples for address in sample}
        # Each line begins with an address of 16 digits, so the lines sort and search as they are.
        lines = sorted(Path("/proc/kallsyms").read_bytes().splitlines()) if addresses else []
        if lines and lines[-1].startswith(b"0" * 16):
            self.problem = "the kernel hides the addresses of its functions"
            return []
        found = {address: lines[bisect.bisect(lines, b"%016x ~" % address) - 1] for address in addresses}
        # The compiler gives a function that it has rewritten a suffix, such as .isra.0.
        names = {address: line.split()[2].decode().partition(".")[0] for address, line in found.items()}
        return [frozenset(names[address] for address in sample) for sample in self.samples]


def open_rings(threads: Sequence[int], opened: contextlib.ExitStack) -> list[mmap.mmap]:
    """Begin to sample, with a ring for each CPU."""
    rings, owners, count = [], dict[int, int](), 0
    for thread in threads:
        with contextlib.suppress(ProcessLookupError):
            for cpu in os.sched_getaffinity(thread):
                event = open_perf_event(ATTRIBUTES, thread, cpu)
                opened.callback(os.close, event)
                count += 1
                if cpu in owners:
                    fcntl.ioctl(event, SET_OUTPUT, owners[cpu])
                else:
                    rings.append(opened.enter_context(mmap.mmap(event, (RING_PAGES + 1) * mmap.PAGESIZE)))
                    owners[cpu] = event
        if count >= MOST_EVENTS:
            break
    return rings
