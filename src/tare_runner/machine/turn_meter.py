"""Adds up what the machine did during one platform's slices. They are too short for a thread to watch."""

import contextlib
import time
from collections.abc import Iterator

from tare_model.entries import Usage
from tare_runner.machine.sampler import SHORTEST_STEP
from tare_runner.machine.sensors import Sensors, read_number, read_processes


class TurnMeter:
    def __init__(self, sensors: Sensors, proc: str | None) -> None:
        """`proc` is a /proc that lists the platform's processes alone."""
        self.sensors, self.proc = sensors, proc
        self.seconds = self.cost = 0.0
        # All the CPUs' ticks, and those that were busy, waiting for I/O and stolen.
        self.ticks = [0, 0, 0, 0]
        self.joules: dict[str, float | None] = {meter.name: 0 for meter in sensors.meters}
        self.stalls = dict.fromkeys(sensors.pressures, 0.0)
        self.platform_before: tuple[int, float] | None = None
        self.swapped_before, self.throttle_counts_before = sensors.swapped_pages(), sensors.throttle_counts()

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        sensors, cost_before = self.sensors, time.thread_time()
        if self.proc and not self.seconds:
            self.platform_before = read_processes(self.proc)
        meters, ticks = [read_number(meter.path) for meter in sensors.meters], sensors.cpu()
        stalls = sensors.stalls()
        self.cost += time.thread_time() - cost_before
        began = time.monotonic()
        yield
        seconds, cost_before = time.monotonic() - began, time.thread_time()
        self.seconds += seconds
        self.ticks = [so_far + new - old for so_far, old, new in zip(self.ticks, ticks, sensors.cpu(), strict=True)]
        for name, after in sensors.stalls().items():
            self.stalls[name] += after - stalls[name]
        for meter, before in zip(sensors.meters, meters, strict=True):
            so_far, step = self.joules[meter.name], meter.joules(before, read_number(meter.path), seconds)
            self.joules[meter.name] = None if so_far is None or step is None else so_far + step
        self.cost += time.thread_time() - cost_before

    def series(self) -> dict[str, list[float]]:
        """Return one point for all the turns. The platform's memory is not among it, since the tool has ended."""
        total, busy, iowait, steal = self.ticks
        if total <= 0 or self.seconds < SHORTEST_STEP:
            return {}
        ticks = {"host_cpu": busy, "iowait": iowait, "steal": steal}
        if self.proc and self.platform_before and (after := read_processes(self.proc)):
            ticks["platform_cpu"] = after[0] - self.platform_before[0]
        shares = {name: [round(min(100, max(0, 100 * count / total)), 1)] for name, count in ticks.items()}
        return {"seconds": [round(self.seconds, 3)], "host_memory": [round(self.sensors.memory_mib(), 1)], **shares}

    def usage(self) -> Usage:
        sensors, cost_before = self.sensors, time.thread_time()
        before = self.throttle_counts_before
        throttled = {cause: count > before.get(cause, count) for cause, count in sensors.throttle_counts().items()}
        for cause, state in sensors.throttled_now().items():
            throttled[cause] = throttled.get(cause, False) or bool(state)
        return Usage(
            seconds=round(self.seconds, 3),
            series=self.series(),
            joules={name: round(joules, 4) for name, joules in self.joules.items() if joules is not None},
            swapped_pages=sensors.swapped_pages() - self.swapped_before,
            throttled=throttled,
            celsius=sensors.celsius(),
            stalls={name: round(seconds, 6) for name, seconds in self.stalls.items()},
            cost=round(self.cost + time.thread_time() - cost_before, 6),
        )
