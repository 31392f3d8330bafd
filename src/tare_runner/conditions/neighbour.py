"""--neighbour: a competing workload in a second instance of the platform, with proof that it worked."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tare_model.engine import Engine
from tare_model.entries import NeighbourWork
from tare_model.neighbour import NeighbourLoad
from tare_model.request import EngineOptions
from tare_runner.machine.sensors import read_processes
from tare_runner.sandbox.channel import PlatformBroken, last_lines
from tare_runner.sandbox.instance import Instance, engine_values
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.scoring import Measurement

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
# For each kind, the unit of its rate, and how many of the kernel's counts make one.
UNITS = {"cpu": ("CPUs", TICKS_PER_SECOND), "memory": ("MiB/s", 1 << 20), "disk": ("MiB/s", 1 << 20)}
# The seconds in which each worker must finish one piece of work. On a busy SD card a piece takes several.
FIRST_PIECE_LIMIT, NEXT_PIECE_LIMIT = 120.0, 30.0


@dataclass(frozen=True)
class Neighbour:
    instance: Instance
    load: NeighbourLoad
    # What it looks like from inside.
    facts: dict[str, str]

    def call(self, *words: object) -> str:
        command = ["within", self.instance.sandbox.working_path, "tare-neighbour", *map(str, words)]
        return self.instance.channel.job(command, self.instance.limit).require_success("its workload")

    def count_work(self) -> list[int]:
        output = self.call("count", self.load.kind)
        if len(words := output.split()) != self.load.workers or not all(map(str.isdigit, words)):
            raise PlatformBroken("its work could not be counted", output)
        return list(map(int, words))

    def wait_for_progress(self, before: list[int], deadline: float) -> list[int]:
        """Return the counts, once every worker's has risen."""
        while not all(map(int.__gt__, counts := self.count_work(), before)):
            if time.monotonic() > deadline:
                raise PlatformBroken("a worker did no work", "")
            time.sleep(0.02)
        return counts

    def host_ticks(self) -> int | None:
        proc = self.instance.sandbox.proc_folder(self.instance.channel)
        return totals[0] if proc and (totals := read_processes(proc)) else None

    def compete_with(self, measure: Callable[[], Measurement]) -> Measurement:
        """Keep the workers running from before the measurement until after it. If they stop, it has no values."""
        result = Measurement("", 0)
        try:
            self.call("start", self.load.kind, self.load.workers, self.load.mib)
            before = self.wait_for_progress([0] * self.load.workers, time.monotonic() + FIRST_PIECE_LIMIT)
            started, first_ticks = time.monotonic(), self.host_ticks()
            result = measure()
            measured_seconds, last_ticks = time.monotonic() - started, self.host_ticks()
            after = self.wait_for_progress(before, started + NEXT_PIECE_LIMIT)
            unit, counts_per_unit = UNITS[self.load.kind]
            rate = (sum(after) - sum(before)) / counts_per_unit / (time.monotonic() - started)
            self.call("stop")
        except PlatformBroken as error:
            cause = f"the neighbour failed: {last_lines(error.output, 1) or error.cause}"
            output = f"{result.output}\n--- the neighbour\n{error.output}{self.instance.read_console()}"
            return Measurement(output, result.seconds, cause=cause, broken=True)
        ticks = 0 if first_ticks is None or last_ticks is None else last_ticks - first_ticks
        cpus = round(ticks / TICKS_PER_SECOND / measured_seconds, 3)
        return replace(result, neighbour=NeighbourWork(rate=round(rate, 3), unit=unit, cpus=cpus))


@contextlib.contextmanager
def start_neighbour(sandbox: Sandbox, engines: list[Engine], load: NeighbourLoad) -> Iterator[Neighbour]:
    """Start it idle, in a sandbox and with an engine's state of its own."""
    sandbox = replace(sandbox, workspace=sandbox.workspace.nested("neighbour"))
    with sandbox.open() as channel:
        size = EngineOptions(guest_memory=load.guest_mib(engines) or None)
        # Pinned, its guest would be on the very CPUs of the measured one, though others were idle.
        instance = Instance(sandbox, channel, engines, engine_values(size) | {"guest_may_pin": "no"})
        try:
            instance.start()
            facts = instance.read_facts()
        except PlatformBroken as error:
            output = error.output + instance.read_console()
            raise PlatformBroken(f"the neighbour did not start: {error.cause}", output) from None
        yield Neighbour(instance, load, facts)
