"""Watches the host and the platform while one benchmark runs. See `usage` in docs/reference/results.md."""

import itertools
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from tare_model.entries import Usage
from tare_runner.machine.sensors import Sensors, read_number, read_processes

Result = TypeVar("Result")
INTERVAL = 1.0
# Where a reading is dear, as with hundreds of processes, readings are spaced out to keep to this share of a core.
MAX_COST = 0.002
# The kernel counts in hundredths of a second, so a shorter step would be mostly rounding.
SHORTEST_STEP = 0.1


@dataclass(frozen=True)
class HostReading:
    time: float
    cpu: tuple[int, int, int, int]
    memory: float
    platform: tuple[int, float] | None
    meters: list[int | None]
    throttled: dict[str, int]
    stalls: dict[str, float] = field(default_factory=dict)


def take_reading(sensors: Sensors, proc: str | None) -> HostReading:
    return HostReading(
        time.monotonic(),
        sensors.cpu(),
        sensors.memory_mib(),
        read_processes(proc) if proc else None,
        [read_number(meter.path) for meter in sensors.meters],
        sensors.throttled_now(),
        sensors.stalls(),
    )


def series(readings: list[HostReading]) -> dict[str, list[float]]:
    """Return a point for each step between readings. CPU is in percent of all CPUs, and memory in MiB."""
    # The tool has ended by the last reading, so the one before it has a say in the last step's memory.
    last_memory = max((reading.platform[1] for reading in readings[-2:] if reading.platform), default=0)
    # A short last step joins the one before.
    if len(readings) > 2 and readings[-1].time - readings[-2].time < (readings[-2].time - readings[-3].time) / 2:
        readings = [*readings[:-2], readings[-1]]
    whole = all(reading.platform for reading in readings)
    points: dict[str, list[float]] = {}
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
        points.setdefault("seconds", []).append(round(after.time - readings[0].time, 3))
        for name, value in point.items():
            points.setdefault(name, []).append(round(value, 1))
    return points


def energy(sensors: Sensors, readings: list[HostReading]) -> dict[str, float]:
    joules = {}
    for place, meter in enumerate(sensors.meters):
        steps = [
            meter.joules(before.meters[place], after.meters[place], after.time - before.time)
            for before, after in itertools.pairwise(readings)
        ]
        if None not in steps:
            joules[meter.name] = round(sum(filter(None, steps)), 4)
    return joules


def summarise(
    sensors: Sensors, readings: list[HostReading], swapped_before: int, throttle_counts_before: dict[str, int]
) -> Usage:
    throttled = {
        cause: count > throttle_counts_before.get(cause, count) for cause, count in sensors.throttle_counts().items()
    }
    for cause, state in (item for reading in readings for item in reading.throttled.items()):
        throttled[cause] = throttled.get(cause, False) or bool(state)
    return Usage(
        seconds=round(readings[-1].time - readings[0].time, 3),
        series=series(readings),
        joules=energy(sensors, readings),
        swapped_pages=sensors.swapped_pages() - swapped_before,
        throttled=throttled,
        celsius=sensors.celsius(),
        stalls={name: round(readings[-1].stalls[name] - before, 6) for name, before in readings[0].stalls.items()},
    )


def watch(
    sensors: Sensors, proc: str | None, work: Callable[[], Result], interval: float = INTERVAL
) -> tuple[Result, Usage]:
    """Do the work while a thread takes readings. `proc` is a /proc that lists the platform's processes alone."""
    began = time.thread_time()
    swapped, throttle_counts = sensors.swapped_pages(), sensors.throttle_counts()
    readings, costs, ended = [take_reading(sensors, proc)], [], threading.Event()

    def keep_reading() -> None:
        # The first comes early, to catch a tool that runs for under a second.
        pause, spent = interval / 4, 0.0
        while not ended.wait(pause):
            readings.append(take_reading(sensors, proc))
            pause = max(interval, (time.thread_time() - spent) / MAX_COST)
            spent = time.thread_time()
        costs.append(time.thread_time())

    thread = threading.Thread(target=keep_reading, daemon=True)
    thread.start()
    costs.append(time.thread_time() - began)
    try:
        result = work()
    finally:
        began = time.thread_time()
        ended.set()
    thread.join()
    readings.append(take_reading(sensors, proc))
    usage = summarise(sensors, readings, swapped, throttle_counts)
    return result, replace(usage, cost=round(sum(costs) + time.thread_time() - began, 6))
