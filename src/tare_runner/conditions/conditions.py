"""What surrounds each measurement: the tuning, the wait to cool down, and the neighbour."""

import contextlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from tare_runner import knobs, machine, needs
from tare_runner.cooling import DEFAULT_LIMIT, Cooling
from tare_model.errors import TareError
from tare_runner.journal import Journal
from tare_runner.lab import Lab
from tare_runner.neighbour import Load, Neighbour, next_door
from tare_runner.obstacles import NAMESPACES, NOT_DISKS, Obstacle
from tare_runner.plan import Launch, Request, layers
from tare_runner.tuning import Tuning


@dataclass(frozen=True)
class Conditions:
    lab: Lab
    request: Request
    tuning: Tuning
    cooling: Cooling | None
    load: Load | None

    @classmethod
    def of(cls, lab: Lab, request: Request, tuning: Tuning) -> "Conditions":
        cooling = Cooling(request.cool_down, request.cool_limit or DEFAULT_LIMIT) if request.cool_down else None
        return cls(lab, request, tuning, cooling, Load.of(request.neighbour) if request.neighbour else None)

    def header(self) -> dict[str, Any]:
        return {
            "knobs": knobs.state(self.tuning.root),
            "tuned": self.tuning.notes,
            "neighbour": self.load and asdict(self.load),
        }

    def require_possible(self, say: Callable[[str], None]) -> None:
        """Before anything is written, so that a refusal costs no result folder."""
        cpus = len(os.sched_getaffinity(0))
        if self.tuning.took_cpus and (self.request.guest_cpus or 0) > cpus:
            raise TareError(
                f"with SMT off this machine has {cpus} CPUs, fewer than the guests' {self.request.guest_cpus}. "
                "Lower --guest-cpus, or add --tune-except smt."
            )
        if self.load:
            self.require_room(self.load)
        if self.cooling:
            self.cooling.require_reachable(say)

    def require_room(self, load: Load) -> None:
        scratch = self.lab.workspace.path.parent
        # Without them, nothing would end the workers after `kill -9`.
        if not self.lab.isolated:
            raise TareError(
                f"--neighbour needs namespaces, which cannot be made here: {self.lab.obstacle}. {NAMESPACES}"
            )
        if load.kind == "disk" and (filesystem := machine.mount_of(scratch)[0]) in NOT_DISKS:
            raise TareError(
                f"--neighbour disk needs a disk, and {scratch} is on {filesystem}. Choose another --scratch."
            )
        benchmarks = [self.lab.manifest.benchmark(name, self.request.scale) for name in self.request.benchmarks]
        for kind, need, free in (
            ("memory", needs.memory_mib, needs.available_memory()),
            ("disk", needs.disk_mib, shutil.disk_usage(scratch).free >> 20),
        ):
            if (own := load.total_mib(kind)) and own + (most := max(map(need, benchmarks))) > free:
                raise TareError(f"the neighbour needs {own} MiB of {kind} and a benchmark {most}, and {free} are free")

    def obstacle(self, platform: str) -> Obstacle | None:
        found = self.load and self.load.obstacle(self.lab.manifest.stack(layers(platform)), self.request.guest_memory)
        return Obstacle(*found) if found else None

    @contextlib.contextmanager
    def neighbour(self, launch: Launch, journal: Journal) -> Iterator[Neighbour | None]:
        if not self.load:
            yield None
            return
        started = time.monotonic()
        with next_door(self.lab, self.lab.manifest.stack(layers(launch.platform)), self.load) as (neighbour, facts):
            journal.append("neighbour", **asdict(launch), inside=facts, seconds=time.monotonic() - started)
            yield neighbour

    def cool(self, launch: Launch, benchmark: str, journal: Journal, say: Callable[[str], None]) -> None:
        if self.cooling:
            waited = self.cooling.wait(say)
            journal.append("cooling", **asdict(launch), benchmark=benchmark, **waited)
            if waited["celsius"] > self.cooling.celsius:
                say(f"still at {waited['celsius']:g} °C; measuring all the same, as the report will say")
