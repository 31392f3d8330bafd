"""--neighbour: a competing workload in a second instance of the platform, with proof that it worked."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tare_runner import machine, needs
from tare_runner.channel import Broken, gist
from tare_runner.lab import Lab
from tare_runner.manifest import Engine
from tare_runner.measure import Measurement
from tare_runner.platforms import Platform, require
from tare_runner.sensors import processes

TICKS = os.sysconf("SC_CLK_TCK")
# For each kind, the unit of its rate, and how many of the kernel's counts make one.
KINDS = {"cpu": ("CPUs", TICKS), "memory": ("MiB/s", 1 << 20), "disk": ("MiB/s", 1 << 20)}
# For a guest's own system and an engine in it.
GUEST_MIB = 512
# Seconds in which each worker must finish one piece of work. On a busy SD card a piece takes several.
FIRST_PIECE, NEXT_PIECE = 120.0, 30.0


@dataclass(frozen=True)
class Load:
    """The same on every platform."""

    kind: str
    workers: int
    # Of memory or disk, for each worker.
    mib: int

    @classmethod
    def of(cls, kind: str) -> "Load":
        cpus = len(os.sched_getaffinity(0))
        buffer = max(64, math.ceil(needs.sizes()["beyond_caches"] / cpus))
        return cls(kind, *{"cpu": (cpus, 0), "memory": (cpus, buffer), "disk": (4, 64)}[kind])

    def total_mib(self, kind: str) -> int:
        return self.workers * self.mib if kind == self.kind else 0

    def guest_mib(self, engines: list[Engine]) -> int:
        """A guest inside another gets three quarters of it."""
        depth = sum(engine.guest for engine in engines)
        return depth and math.ceil((GUEST_MIB + self.total_mib("memory")) / 0.75 ** (depth - 1))

    def obstacle(self, engines: list[Engine], guest_memory: int | None) -> tuple[str, str] | None:
        """A cause and a remedy, if the platform cannot have this neighbour."""
        if any(one.cluster or one.managed or one.apart or one.needs_partition for one in engines):
            return "Tare cannot start a second one for the neighbour", "Measure it without --neighbour."
        room = machine.memory_mib() - self.guest_mib(engines)
        if self.guest_mib(engines) and (guest_memory or machine.memory_mib() * 0.75) > room:
            cause = f"its guest and the neighbour's, of {self.guest_mib(engines)} MiB, do not both fit in memory"
            return cause, f"Give --guest-memory less than {max(room, 0)}."
        return None


@dataclass(frozen=True)
class Neighbour:
    platform: Platform
    load: Load

    def call(self, *words: object) -> str:
        command = ["within", self.platform.lab.working_path, "tare-neighbour", *map(str, words)]
        return require(self.platform.channel.job(command, self.platform.limit), "its workload")

    def counts(self) -> list[int]:
        output = self.call("count", self.load.kind)
        if len(words := output.split()) != self.load.workers or not all(map(str.isdigit, words)):
            raise Broken("its work could not be counted", output)
        return list(map(int, words))

    def advanced(self, before: list[int], deadline: float) -> list[int]:
        """The counts, once every worker's has risen."""
        while not all(map(int.__gt__, counts := self.counts(), before)):
            if time.monotonic() > deadline:
                raise Broken("a worker did no work", "")
            time.sleep(0.02)
        return counts

    def host_ticks(self) -> int | None:
        proc = self.platform.lab.proc(self.platform.channel)
        return found[0] if proc and (found := processes(proc)) else None

    def beside(self, measure: Callable[[], Measurement]) -> Measurement:
        """The workers run from before the measurement until after it, or it has no values."""
        result = Measurement("", 0)
        try:
            self.call("start", self.load.kind, self.load.workers, self.load.mib)
            before = self.advanced([0] * self.load.workers, time.monotonic() + FIRST_PIECE)
            started, first = time.monotonic(), self.host_ticks()
            result = measure()
            measured, last = time.monotonic() - started, self.host_ticks()
            after = self.advanced(before, started + NEXT_PIECE)
            unit, counted = KINDS[self.load.kind]
            rate = (sum(after) - sum(before)) / counted / (time.monotonic() - started)
            self.call("stop")
        except Broken as error:
            cause = f"the neighbour failed: {gist(error.output, 1) or error.cause}"
            output = f"{result.output}\n--- the neighbour\n{error.output}{self.platform.console()}"
            return Measurement(output, result.seconds, cause=cause, broken=True)
        work: dict[str, object] = {"rate": round(rate, 3), "unit": unit}
        if first is not None and last is not None:
            work["cpus"] = round((last - first) / TICKS / measured, 3)
        return replace(result, extras=result.extras | {"neighbour": work})


@contextlib.contextmanager
def next_door(lab: Lab, engines: list[Engine], load: Load) -> Iterator[tuple[Neighbour, dict[str, str]]]:
    """Starts it idle, with what it looks like from inside. Its lab and its engine's state are its own."""
    own = replace(lab, workspace=lab.workspace.second())
    with own.open() as channel:
        platform = Platform(own, channel, engines, {"guest_memory": load.guest_mib(engines) or ""})
        try:
            platform.start()
            facts = platform.facts()
        except Broken as error:
            raise Broken(f"the neighbour did not start: {error.cause}", error.output + platform.console()) from None
        yield Neighbour(platform, load), facts
