"""A neighbour: competing work in a second instance of the platform, for as long as each measurement lasts."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tare_model.engine import Engine
from tare_model.neighbour import KINDS, Neighbour, NeighbourLoad
from tare_model.request import EngineOptions, Request
from tare_runner.conditions.neighbour_limits import Limits, require_no_kill
from tare_runner.conditions.neighbour_work import RECEIVER, TICKS_PER_SECOND, OwnCommand, Workers
from tare_runner.machine.sensors import read_processes
from tare_runner.sandbox.channel import PlatformBroken
from tare_runner.sandbox.instance import Instance, engine_values
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.scoring import Measurement


@dataclass(frozen=True)
class RunningNeighbour:
    instance: Instance
    work: Workers | OwnCommand
    # What it looks like from inside.
    facts: dict[str, str]

    def host_ticks(self) -> int | None:
        proc = self.instance.sandbox.proc_folder(self.instance.channel)
        return totals[0] if proc and (totals := read_processes(proc)) else None

    def compete_with(self, measure: Callable[[], Measurement]) -> Measurement:
        """Keep it at work from before the measurement until after it. If it stops, the measurement has no values."""
        result = Measurement("", 0)
        try:
            self.work.start()
            started, first_ticks = time.monotonic(), self.host_ticks()
            result = measure()
            seconds, last_ticks = time.monotonic() - started, self.host_ticks()
            ticks = 0 if first_ticks is None or last_ticks is None else max(0, last_ticks - first_ticks)
            require_no_kill(self.instance)
            return replace(result, neighbour=self.work.stop(round(ticks / TICKS_PER_SECOND / seconds, 3)))
        except PlatformBroken as error:
            output = f"{result.output}\n--- the neighbour\n{error.output}{self.instance.read_console()}"
            return Measurement(output, result.seconds, cause=f"the neighbour failed: {error.cause}", broken=True)


def place_neighbour(sandbox: Sandbox, request: Request, kind: str) -> Sandbox:
    """Return a sandbox beside that one, with an engine's state of its own. The user's own kind also has its images."""
    # With the measured platform's link, it would have that one's address.
    sandbox = replace(sandbox, link=None, machine_link=None)
    if kind in KINDS:
        return replace(sandbox, workspace=sandbox.workspace.nested("neighbour"))
    manifest, files = sandbox.manifest.neighbours[kind], request.neighbours[kind].files
    return replace(sandbox, workspace=sandbox.workspace.nested(kind), manifest=manifest, files=files)


@contextlib.contextmanager
def start_neighbour(
    sandbox: Sandbox, stack: list[Engine], neighbour: Neighbour, load: NeighbourLoad
) -> Iterator[RunningNeighbour]:
    """Start it idle."""
    limits = Limits(neighbour, stack)
    sandbox, size = limits.apply_to(sandbox), load.guest_mib(stack, neighbour.memory_mib)
    with contextlib.ExitStack() as resources:
        with limits.on_its_cpus():
            channel = resources.enter_context(sandbox.open())
        # Pinned, its guest would be on the very CPUs of the measured one, though others were idle.
        values = engine_values(EngineOptions(guest_memory=size or None)) | {"guest_may_pin": "no"}
        instance = Instance(sandbox, channel, limits.engines, values)
        try:
            instance.start([RECEIVER] if load.kind == "network" else [])
            facts = instance.read_facts()
        except PlatformBroken as error:
            output = error.output + instance.read_console()
            raise PlatformBroken(f"the neighbour did not start: {error.cause}", output) from None
        if cause := limits.find_ineffective(instance, facts):
            raise PlatformBroken("the neighbour's limits are not in force", cause)
        yield RunningNeighbour(instance, Workers(instance, load) if load.kind in KINDS else OwnCommand(instance), facts)
