"""The disk and memory that a run needs, and the refusal of one that would run out half way."""

import math
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from tare_runner import machine
from tare_model.errors import TareError
from tare_runner.manifest import Benchmark, fill

# For the guest's own kernel and systemd.
GUEST_SYSTEM_MIB = 128


def sizes() -> dict[str, int]:
    """Sizes in MiB that follow from this machine, and that a benchmark's parameter may name."""
    caches = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    largest = max((int(machine.read(str(path)).removesuffix("K") or 0) for path in caches), default=0)
    return {"twice_memory": 2 * machine.memory_mib(), "beyond_caches": max(64, largest * 4 // 1024)}


def product(factors: Iterable[object], benchmark: Benchmark) -> int:
    return math.ceil(math.prod(map(float, fill(map(str, factors), sizes() | benchmark.parameters))))


def disk_mib(benchmark: Benchmark) -> int:
    return product([benchmark.parameters.get("megabytes", 0)], benchmark) if benchmark.disk else 0


def memory_mib(benchmark: Benchmark) -> int:
    return product(benchmark.memory or [0], benchmark)


def require_disk(benchmarks: Iterable[Benchmark], scale: str, scratch: Path, images: int = 0) -> None:
    free = shutil.disk_usage(scratch).free >> 20
    for benchmark in sorted(benchmarks, key=disk_mib, reverse=True):
        if (needed := disk_mib(benchmark)) + images > free:
            besides = f" and the engines' images {images} MiB" if images else ""
            raise TareError(
                f"{benchmark.name} needs {needed} MiB at {scale} scale{besides}, and {scratch} has {free} MiB free. "
                "Free some space, or choose another folder with --scratch."
            )


def available_memory() -> int:
    """What the kernel can give without swapping, within the limits of this cgroup and those above it."""
    found = [int(machine.field(machine.read("/proc/meminfo"), "MemAvailable").split()[0]) >> 10]
    for line in machine.read("/proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controllers):
            groups = (Path(path), *Path(path).parents)
            limits = (machine.read(f"/sys/fs/cgroup/{controllers}{group}/{name}") for group in groups)
            found += [int(limit) >> 20 for limit in limits if limit.isdigit()]
    return min(found)


def require_memory(benchmarks: Iterable[Benchmark], scale: str, guests: Mapping[str, int], here: bool = True) -> None:
    """`guests` gives the memory of each platform that is a guest. Without `here`, only guests run benchmarks."""
    places = {"this machine": available_memory()} if here else {}
    places |= {name: size - GUEST_SYSTEM_MIB for name, size in guests.items()}
    for benchmark in sorted(benchmarks, key=memory_mib, reverse=True):
        for place, free in places.items():
            if (needed := memory_mib(benchmark)) > free:
                remedy = "Raise --guest-memory" if place in guests else "Free some memory"
                raise TareError(
                    f"{benchmark.name} needs {needed} MiB of memory at {scale} scale, and {place} has {free} MiB free. "
                    f"{remedy}, choose a smaller scale, or leave it out with --benchmarks."
                )
