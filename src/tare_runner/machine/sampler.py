"""Watches the host and the platform while one benchmark runs. See `usage` in docs/results.md."""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tare_runner.sensors import Sensors, number, processes

INTERVAL = 1.0
# Where a reading is dear, as with hundreds of processes, readings are spaced out to keep to this share of a core.
MOST_COST = 0.002
# The kernel counts in hundredths of a second, so a shorter step would be mostly rounding.
SHORTEST_STEP = 0.1


@dataclass(frozen=True)
class Reading:
    time: float
    cpu: tuple[int, int, int, int]
    memory: float
    platform: tuple[int, float] | None
    meters: list[int | None]
    throttled: dict[str, int]


def take(sensors: Sensors, proc: str | None) -> Reading:
    return Reading(
        time.monotonic(),
        sensors.cpu(),
        sensors.memory_mib(),
        processes(proc) if proc else None,
        [number(meter.path) for meter in sensors.meters],
        sensors.throttled_now(),
    )


def series(readings: list[Reading]) -> dict[str, list[float]]:
    """A point for each step between readings. CPU is in percent of all the host's CPUs, and memory in MiB."""
    # The tool has ended by the last reading, so the one before it has a say in the last step's memory.
    last_memory = max((one.platform[1] for one in readings[-2:] if one.platform), default=0)
    # A short last step joins the one before.
    if len(readings) > 2 and readings[-1].time - readings[-2].time < (readings[-2].time - readings[-3].time) / 2:
        readings = [*readings[:-2], readings[-1]]
    whole = all(one.platform for one in readings)
    found: dict[str, list[float]] = {}
    for before, after in itertools.pairwise(readings):
        total, busy, iowait, steal = (new - old for old, new in zip(before.cpu, after.cpu, strict=True))
        if total <= 0 or after.time - before.time < SHORTEST_STEP:
            continue
        ticks = {"host_cpu": busy, "iowait": iowait, "steal": steal}
        point = {"host_memory": after.memory}
        if whole and before.platform and after.platform:
            ticks["platform_cpu"] = after.platform[0] - before.platform[0]
            point["platform_memory"] = last_memory if after is readings[-1] else after.platform[1]
        point |= {name: min(100, max(0, 100 * count / total)) for name, count in ticks.items()}
        found.setdefault("seconds", []).append(round(after.time - readings[0].time, 3))
        for name, value in point.items():
            found.setdefault(name, []).append(round(value, 1))
    return found


def energy(sensors: Sensors, readings: list[Reading]) -> dict[str, float]:
    found = {}
    for place, meter in enumerate(sensors.meters):
        steps = [
            meter.joules(before.meters[place], after.meters[place], after.time - before.time)
            for before, after in itertools.pairwise(readings)
        ]
        if None not in steps:
            found[meter.name] = round(sum(filter(None, steps)), 4)
    return found


@contextlib.contextmanager
def watching(sensors: Sensors, proc: str | None, interval: float = INTERVAL) -> Iterator[dict[str, Any]]:
    """Gives a dictionary, and fills it when the block ends. `proc` is a /proc that lists the platform alone."""
    usage: dict[str, Any] = {}
    began = time.thread_time()
    swapped, counts = sensors.swapped_pages(), sensors.throttle_counts()
    readings, costs, ended = [take(sensors, proc)], [], threading.Event()

    def keep_reading() -> None:
        # The first comes early, to catch a tool that runs for under a second.
        pause, spent = interval / 4, 0.0
        while not ended.wait(pause):
            readings.append(take(sensors, proc))
            pause = max(interval, (time.thread_time() - spent) / MOST_COST)
            spent = time.thread_time()
        costs.append(time.thread_time())

    thread = threading.Thread(target=keep_reading, daemon=True)
    thread.start()
    costs.append(time.thread_time() - began)
    try:
        yield usage
    finally:
        began = time.thread_time()
        ended.set()
    thread.join()
    readings.append(take(sensors, proc))
    throttled = {cause: count > counts.get(cause, count) for cause, count in sensors.throttle_counts().items()}
    for cause, state in (item for one in readings for item in one.throttled.items()):
        throttled[cause] = throttled.get(cause, False) or bool(state)
    usage |= {
        "seconds": round(readings[-1].time - readings[0].time, 3),
        "series": series(readings),
        "joules": energy(sensors, readings),
        "swapped_pages": sensors.swapped_pages() - swapped,
        "throttled": throttled,
        "celsius": sensors.celsius(),
    }
    usage["cost"] = round(sum(costs) + time.thread_time() - began, 6)
