"""Refuses a run that would run out of disk or memory half way."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from tare_model.benchmark import ScaledBenchmark
from tare_model.errors import TareError, concerning
from tare_runner.machine.describe import machine_sizes
from tare_runner.machine.memory import available_memory_mib

# For the guest's own kernel and systemd.
GUEST_SYSTEM_MIB = 128


def require_disk(benchmarks: Iterable[ScaledBenchmark], scale: str, scratch: Path, images_mib: int = 0) -> None:
    free, sizes = shutil.disk_usage(scratch).free >> 20, machine_sizes()
    for benchmark in sorted(benchmarks, key=lambda benchmark: -benchmark.disk_mib(sizes)):
        if (needed := benchmark.disk_mib(sizes)) + images_mib > free:
            besides = f" and the engines' images {images_mib} MiB" if images_mib else ""
            with concerning(f"benchmark.{benchmark.name}", "scale"):
                raise TareError(
                    f"{benchmark.name} needs {needed} MiB at {scale} scale{besides}, and {scratch} has {free} MiB "
                    "free. Free some space, or choose another folder with --scratch."
                )


def require_memory(
    benchmarks: Iterable[ScaledBenchmark], scale: str, guests: Mapping[str, int], here: bool = True
) -> None:
    """`guests` gives the memory of each platform that is a guest. Without `here`, only guests run benchmarks."""
    places, sizes = {"this machine": available_memory_mib()} if here else {}, machine_sizes()
    places |= {name: size - GUEST_SYSTEM_MIB for name, size in guests.items()}
    for benchmark in sorted(benchmarks, key=lambda benchmark: -benchmark.memory_mib(sizes)):
        for place, free in places.items():
            if (needed := benchmark.memory_mib(sizes)) > free:
                remedy = "Raise --guest-memory" if place in guests else "Free some memory"
                lack = f"needs {needed} MiB of memory at {scale} scale, and {place} has {free} MiB free"
                with concerning(f"benchmark.{benchmark.name}", f"platform.{place}", "guest_memory", "scale"):
                    raise TareError(
                        f"{benchmark.name} {lack}. {remedy}, choose a smaller scale, or leave it out with --benchmarks."
                    )
