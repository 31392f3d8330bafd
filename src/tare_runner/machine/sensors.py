"""Reads the kernel's counters of CPU, memory, energy and throttling. A sensor that a machine lacks is left out."""

import os
import re
import weakref
from dataclasses import dataclass
from pathlib import Path

from tare_runner.machine.cgroups import find_groups_with_quota
from tare_runner.machine.files import read_text
from tare_runner.machine.thermometers import find_thermometers

PAGE_MIB = os.sysconf("SC_PAGE_SIZE") / (1 << 20)
# The bits of the Raspberry Pi firmware's word. Each has a twin, 16 places up, that stays set.
FIRMWARE_BITS = ("under-voltage", "frequency cap", "firmware throttling", "soft temperature limit")


def read_bytes(path: str) -> bytes:
    """Return a small file's bytes, or none. This is several times cheaper than `open`, which matters at every tick."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(descriptor, 1 << 15)
    except OSError:
        return b""
    finally:
        os.close(descriptor)


def read_number(path: str, base: int = 10) -> int | None:
    try:
        return int(read_bytes(path), base)
    except ValueError:
        return None


def number_after(text: bytes, name: bytes) -> int:
    """Return the number after a name that starts a line."""
    _, found, rest = (b"\n" + text).partition(b"\n" + name)
    return int(rest.split(None, 1)[0]) if found else 0


def read_processes(proc: str) -> tuple[int, float] | None:
    """Return the CPU ticks and resident MiB of all that a /proc lists. A parent has its ended children's ticks."""
    ticks = pages = 0
    try:
        names = os.listdir(proc)
    except OSError:
        return None
    for name in filter(str.isdigit, names):
        if fields := read_bytes(f"{proc}/{name}/stat").rpartition(b")")[2].split():
            ticks += sum(map(int, fields[11:15]))
            pages += int(fields[21])
    return ticks, pages * PAGE_MIB


@dataclass(frozen=True)
class Meter:
    """A counter of microjoules, or a gauge of microwatts."""

    name: str
    path: str
    counts: bool
    wraps_at: int | None = None

    def joules(self, before: int | None, after: int | None, seconds: float) -> float | None:
        if before is None or after is None:
            return None
        if not self.counts:
            return (before + after) / 2e6 * seconds
        if after < before:
            return (after - before + self.wraps_at) / 1e6 if self.wraps_at else None
        return (after - before) / 1e6


def find_meters(root: Path) -> list[Meter]:
    """Return the energy meters. Their domains overlap, so they are never added up."""
    meters = [
        Meter(
            f"RAPL {read_text(zone / 'name')} ({zone.name.partition(':')[2]})",
            str(zone / "energy_uj"),
            True,
            read_number(str(zone / "max_energy_range_uj")),
        )
        for zone in sorted(root.glob("sys/class/powercap/intel-rapl:*"))
    ]
    for path in sorted(root.glob("sys/class/hwmon/*/[ep]*")):
        if match := re.fullmatch(r"((energy|power)\d+)_(input|average)", path.name):
            if match[3] == "average" and path.with_name(f"{match[1]}_input").exists():
                continue
            channel = read_text(path.with_name(f"{match[1]}_label")) or match[1]
            name = f"{read_text(path.with_name('name'))} {channel} ({path.parent.name})"
            meters.append(Meter(name, str(path), match[2] == "energy"))
    return [meter for meter in meters if read_number(meter.path) is not None]


class Sensors:
    def __init__(self, root: Path = Path("/")) -> None:
        def paths(pattern: str) -> list[str]:
            return sorted(map(str, root.glob(pattern)))

        self.proc = str(root / "proc")
        self.meters = find_meters(root)
        self.thermal_counts = paths("sys/devices/system/cpu/cpu*/thermal_throttle/*_throttle_count")
        # A Pi's scaling_cur_freq hides throttling, so its firmware is asked.
        self.firmware = paths("sys/devices/platform/soc*/*:firmware/get_throttled")
        self.alarms = [
            path
            for path in paths("sys/class/hwmon/*/in0_lcrit_alarm")
            if read_text(Path(path).with_name("name")) == "rpi_volt"
        ]
        self.thermometers = list(find_thermometers(root)) or paths("sys/class/thermal/thermal_zone*/temp")
        # A kernel that was booted without pressure stall information has files that cannot be read.
        pressures = {name: f"{self.proc}/pressure/{name}" for name in ("cpu", "memory", "io")}
        self.pressures = {name: path for name, path in pressures.items() if read_text(path)}
        self.quotas = [str(group / "cpu.stat") for group in find_groups_with_quota(root)]
        self.descriptors: dict[str, int] = {}

    @classmethod
    def if_readable(cls, root: Path = Path("/")) -> "Sensors | None":
        """Return None where the kernel's counters are hidden, since that must not cost the run."""
        try:
            sensors = cls(root)
            sensors.cpu()
        except (OSError, ValueError):
            return None
        return sensors

    def read_again(self, path: str) -> bytes:
        """Read a file of the kernel's that is read very often. To open it takes longer than that, so it stays open."""
        if path not in self.descriptors:
            self.descriptors[path] = os.open(path, os.O_RDONLY)
            weakref.finalize(self, os.close, self.descriptors[path])
        return os.pread(self.descriptors[path], 1 << 15, 0)

    def cpu(self) -> tuple[int, int, int, int]:
        """Return four counts of ticks: all, busy, waiting for I/O, and stolen."""
        user, nice, system, idle, iowait, irq, softirq, steal = map(
            int, self.read_again(f"{self.proc}/stat").split(None, 9)[1:9]
        )
        busy = user + nice + system + irq + softirq
        return busy + idle + iowait + steal, busy, iowait, steal

    def memory_mib(self) -> float:
        text = read_bytes(f"{self.proc}/meminfo")
        return (number_after(text, b"MemTotal:") - number_after(text, b"MemAvailable:")) / 1024

    def swapped_pages(self) -> int:
        text = read_bytes(f"{self.proc}/vmstat")
        return number_after(text, b"pswpin ") + number_after(text, b"pswpout ")

    def stalls(self) -> dict[str, float]:
        """Return, by resource, the seconds since boot in which some task has waited for it."""
        first_lines = {name: self.read_again(path).partition(b"\n")[0] for name, path in self.pressures.items()}
        return {name: int(line.partition(b"total=")[2] or 0) / 1e6 for name, line in first_lines.items()}

    def celsius(self) -> float | None:
        return max((value / 1000 for value in map(read_number, self.thermometers) if value is not None), default=None)

    def throttle_counts(self) -> dict[str, int]:
        """Return, by cause, numbers that rise when the CPUs are held back."""
        counts = {}
        if self.thermal_counts:
            counts["heat"] = sum(read_number(path) or 0 for path in self.thermal_counts)
        if self.quotas:
            counts["CPU quota"] = sum(number_after(read_bytes(path), b"nr_throttled ") for path in self.quotas)
        return counts | self.firmware_bits(16)

    def throttled_now(self) -> dict[str, int]:
        alarm = {"under-voltage": max(read_number(path) or 0 for path in self.alarms)} if self.alarms else {}
        return alarm | self.firmware_bits(0)

    def firmware_bits(self, first: int) -> dict[str, int]:
        words = [word for path in self.firmware if (word := read_number(path, 16)) is not None]
        return {cause: word >> bit & 1 for word in words for bit, cause in enumerate(FIRMWARE_BITS, first)}
