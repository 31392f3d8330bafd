"""Adds up what the machine did during one platform's slices. They are too short for a thread to watch."""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping

from tare_model.entries import Usage
from tare_runner.machine.sampler import SHORTEST_STEP
from tare_runner.machine.sensors import Sensors, read_number, read_processes


class TurnMeter:
    def __init__(self, sensors: Sensors, proc: str | None, every: int = 1) -> None:
        """`proc` lists the platform's processes alone. One turn in `every` is read, and stands for them all."""
        self.sensors, self.proc, self.every = sensors, proc, every
        self.turns = 0
        self.seconds = self.seconds_read = self.cost = 0.0
        # All the CPUs' ticks, and those that were busy, waiting for I/O and stolen.
        self.ticks = [0, 0, 0, 0]
        self.joules: dict[str, float | None] = {meter.name: 0 for meter in sensors.meters}
        self.stalls = dict.fromkeys(sensors.pressures, 0.0)
        self.platform_before: tuple[int, float] | None = None
        self.swapped_before, self.throttle_counts_before = sensors.swapped_pages(), sensors.throttle_counts()
        self.began, self.ticks_before = time.monotonic(), sensors.cpu()[0]

    def watch(self, take_turn: Callable[[], None]) -> None:
        if self.proc and not self.turns:
            cost_before = time.thread_time()
            self.platform_before = read_processes(self.proc)
            self.cost += time.thread_time() - cost_before
        self.turns += 1
        if self.turns % self.every:
            began = time.monotonic()
            take_turn()
            self.seconds += time.monotonic() - began
        else:
            with self.reading():
                take_turn()

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        sensors, cost_before = self.sensors, time.thread_time()
        meters, ticks = [read_number(meter.path) for meter in sensors.meters], sensors.cpu()
        stalls = sensors.stalls()
        self.cost += time.thread_time() - cost_before
        began = time.monotonic()
        yield
        seconds, cost_before = time.monotonic() - began, time.thread_time()
        self.seconds += seconds
        self.seconds_read += seconds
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
        shares = {"host_cpu": busy / total, "iowait": iowait / total, "steal": steal / total}
        if self.proc and self.platform_before and (after := read_processes(self.proc)):
            # The platform's ticks are those of all its turns, and not only of those that were read.
            ticks_a_second = (self.sensors.cpu()[0] - self.ticks_before) / (time.monotonic() - self.began)
            shares["platform_cpu"] = (after[0] - self.platform_before[0]) / (ticks_a_second * self.seconds)
        percents = {name: [round(min(100, max(0, 100 * share)), 1)] for name, share in shares.items()}
        return {"seconds": [round(self.seconds, 3)], "host_memory": [round(self.sensors.memory_mib(), 1)], **percents}

    def for_all_turns(self, read: Mapping[str, float | None], digits: int) -> dict[str, float]:
        if not self.seconds_read:
            return {}
        scale = self.seconds / self.seconds_read if self.every > 1 else 1
        return {name: round(amount * scale, digits) for name, amount in read.items() if amount is not None}

    def usage(self) -> Usage:
        sensors, cost_before = self.sensors, time.thread_time()
        before = self.throttle_counts_before
        throttled = {cause: count > before.get(cause, count) for cause, count in sensors.throttle_counts().items()}
        for cause, state in sensors.throttled_now().items():
            throttled[cause] = throttled.get(cause, False) or bool(state)
        return Usage(
            seconds=round(self.seconds, 3),
            series=self.series(),
            joules=self.for_all_turns(self.joules, 4),
            swapped_pages=sensors.swapped_pages() - self.swapped_before,
            throttled=throttled,
            celsius=sensors.celsius(),
            stalls=self.for_all_turns(self.stalls, 6),
            cost=round(self.cost + time.thread_time() - cost_before, 6),
        )
