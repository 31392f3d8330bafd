"""Reads the kernel's counters of CPU, memory, energy and throttling. A sensor that a machine lacks is left out."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from tare_runner.cooling import thermometers

PAGE_MIB = os.sysconf("SC_PAGE_SIZE") / (1 << 20)
# The bits of the Raspberry Pi firmware's word. Each has a twin, 16 places up, that stays set.
FIRMWARE_BITS = ("under-voltage", "frequency cap", "firmware throttling", "soft temperature limit")


def slurp(path: str) -> bytes:
    """Several times cheaper than `open`, which matters at every tick."""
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


def number(path: str, base: int = 10) -> int | None:
    try:
        return int(slurp(path), base)
    except ValueError:
        return None


def named(text: bytes, name: bytes) -> int:
    """The number after a name that starts a line."""
    _, found, rest = (b"\n" + text).partition(b"\n" + name)
    return int(rest.split(None, 1)[0]) if found else 0


def label(path: Path) -> str:
    return slurp(str(path)).decode(errors="replace").strip()


def processes(proc: str) -> tuple[int, float] | None:
    """The CPU ticks and resident MiB of all that a /proc lists. A parent has its ended children's ticks."""
    ticks = pages = 0
    try:
        names = os.listdir(proc)
    except OSError:
        return None
    for name in filter(str.isdigit, names):
        if fields := slurp(f"{proc}/{name}/stat").rpartition(b")")[2].split():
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


def meters(root: Path) -> list[Meter]:
    """Their domains overlap, so they are never added up."""
    found = [
        Meter(
            f"RAPL {label(zone / 'name')} ({zone.name.partition(':')[2]})",
            str(zone / "energy_uj"),
            True,
            number(str(zone / "max_energy_range_uj")),
        )
        for zone in sorted(root.glob("sys/class/powercap/intel-rapl:*"))
    ]
    for path in sorted(root.glob("sys/class/hwmon/*/[ep]*")):
        if match := re.fullmatch(r"((energy|power)\d+)_(input|average)", path.name):
            if match[3] == "average" and path.with_name(f"{match[1]}_input").exists():
                continue
            channel = label(path.with_name(f"{match[1]}_label")) or match[1]
            name = f"{label(path.with_name('name'))} {channel} ({path.parent.name})"
            found.append(Meter(name, str(path), match[2] == "energy"))
    return [meter for meter in found if number(meter.path) is not None]


class Sensors:
    def __init__(self, root: Path = Path("/")) -> None:
        def paths(pattern: str) -> list[str]:
            return sorted(map(str, root.glob(pattern)))

        self.proc = str(root / "proc")
        self.meters = meters(root)
        self.thermal_counts = paths("sys/devices/system/cpu/cpu*/thermal_throttle/*_throttle_count")
        # A Pi's scaling_cur_freq hides throttling, so its firmware is asked.
        self.firmware = paths("sys/devices/platform/soc*/*:firmware/get_throttled")
        self.alarms = [
            path
            for path in paths("sys/class/hwmon/*/in0_lcrit_alarm")
            if label(Path(path).with_name("name")) == "rpi_volt"
        ]
        self.thermometers = list(thermometers(root)) or paths("sys/class/thermal/thermal_zone*/temp")
        self.quotas: list[str] = []
        with contextlib.suppress(IndexError):
            own = Path(re.findall(r"^0::/(.*)", label(root / "proc/self/cgroup"), re.MULTILINE)[0])
            groups = (root / "sys/fs/cgroup" / group for group in (own, *own.parents))
            self.quotas = [str(group / "cpu.stat") for group in groups if label(group / "cpu.max")[:1].isdigit()]

    @classmethod
    def if_readable(cls, root: Path = Path("/")) -> "Sensors | None":
        """A sandbox may hide the kernel's counters, and that must not cost the run."""
        try:
            sensors = cls(root)
            sensors.cpu()
        except (OSError, ValueError):
            return None
        return sensors

    def cpu(self) -> tuple[int, int, int, int]:
        """Ticks: all, busy, waiting for I/O, and stolen."""
        user, nice, system, idle, iowait, irq, softirq, steal = map(int, slurp(f"{self.proc}/stat").split(None, 9)[1:9])
        busy = user + nice + system + irq + softirq
        return busy + idle + iowait + steal, busy, iowait, steal

    def memory_mib(self) -> float:
        text = slurp(f"{self.proc}/meminfo")
        return (named(text, b"MemTotal:") - named(text, b"MemAvailable:")) / 1024

    def swapped_pages(self) -> int:
        text = slurp(f"{self.proc}/vmstat")
        return named(text, b"pswpin ") + named(text, b"pswpout ")

    def celsius(self) -> float | None:
        return max((value / 1000 for value in map(number, self.thermometers) if value is not None), default=None)

    def throttle_counts(self) -> dict[str, int]:
        """By cause: numbers that rise when the CPUs are held back."""
        counts = {}
        if self.thermal_counts:
            counts["heat"] = sum(number(path) or 0 for path in self.thermal_counts)
        if self.quotas:
            counts["CPU quota"] = sum(named(slurp(path), b"nr_throttled ") for path in self.quotas)
        return counts | self.firmware_bits(16)

    def throttled_now(self) -> dict[str, int]:
        alarm = {"under-voltage": max(number(path) or 0 for path in self.alarms)} if self.alarms else {}
        return alarm | self.firmware_bits(0)

    def firmware_bits(self, first: int) -> dict[str, int]:
        words = [word for path in self.firmware if (word := number(path, 16)) is not None]
        return {cause: word >> bit & 1 for word in words for bit, cause in enumerate(FIRMWARE_BITS, first)}
