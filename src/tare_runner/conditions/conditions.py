"""The conditions that one run asked for, and whether this machine can provide them."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tare_model.benchmark import ScaledBenchmark
from tare_model.errors import TareError, UsageError
from tare_model.machine import Machine
from tare_model.neighbour import Neighbour, NeighbourLoad
from tare_model.obstacles import NAMESPACES_REMEDY
from tare_model.parameter import read_cpu_list, write_cpu_list
from tare_model.request import Request
from tare_runner.conditions.cooling import DEFAULT_LIMIT, Cooling
from tare_runner.conditions.tuning import Tuning
from tare_runner.machine.memory import available_memory_mib


@dataclass(frozen=True)
class Conditions:
    """An emulated machine has none of these."""

    tuning: Tuning | None = None
    cooling: Cooling | None = None
    # By kind.
    neighbours: dict[str, NeighbourLoad] = field(default_factory=dict)

    @classmethod
    def for_request(cls, request: Request, machine: Machine, tuning: Tuning) -> "Conditions":
        method, kinds = (
            request.method,
            (Neighbour.parse(case.neighbour).kind for case in request.cases if case.neighbour),
        )
        for case in request.cases:
            require_neighbours_cpus(Neighbour.parse(case.neighbour))
        cooling = Cooling(method.cool_down, method.cool_limit or DEFAULT_LIMIT) if method.cool_down else None
        return cls(tuning, cooling, {kind: NeighbourLoad.for_machine(kind, machine) for kind in kinds})

    def require_steady(self) -> None:
        if self.tuning:
            self.tuning.require_steady()

    def require_possible(
        self,
        guest_cpus: int | None,
        benchmarks: Sequence[ScaledBenchmark],
        machine: Machine,
        scratch: Path,
        say: Callable[[str], None],
    ) -> None:
        """Refuse what cannot be had. This comes before anything is written, so a refusal costs no result folder."""
        if self.tuning and self.tuning.took_cpus and (guest_cpus or 0) > machine.cpus:
            raise TareError(
                f"with SMT off this machine has {machine.cpus} CPUs, fewer than the guests' {guest_cpus}. "
                "Lower --guest-cpus, or add --tune-except smt."
            )
        for load in self.neighbours.values():
            require_room_for_neighbour(load, benchmarks, machine, scratch)
        if self.cooling:
            self.cooling.require_reachable(say)


def require_neighbours_cpus(neighbour: Neighbour) -> None:
    if (cpus := neighbour.limits.get("cpuset")) and not read_cpu_list(cpus) <= (allowed := os.sched_getaffinity(0)):
        raise UsageError(f"the neighbour cannot have cpuset={cpus}, since Tare has the CPUs {write_cpu_list(allowed)}")


def require_room_for_neighbour(
    load: NeighbourLoad, benchmarks: Sequence[ScaledBenchmark], machine: Machine, scratch: Path
) -> None:
    # Without namespaces, nothing would end the workers after `kill -9`.
    if problem := machine.capabilities.namespace_problem:
        raise TareError(f"--neighbour needs namespaces, which cannot be made here: {problem}. {NAMESPACES_REMEDY}")
    if load.kind == "disk" and not machine.scratch_is_disk:
        raise TareError(
            f"--neighbour disk needs a disk, and {scratch} is on {machine.scratch_filesystem}. "
            "Choose another --scratch."
        )
    sizes = machine.capabilities.sizes
    for kind, largest, free in (
        ("memory", max(benchmark.memory_mib(sizes) for benchmark in benchmarks), available_memory_mib()),
        ("disk", max(benchmark.disk_mib(sizes) for benchmark in benchmarks), shutil.disk_usage(scratch).free >> 20),
    ):
        if (needed := load.total_mib(kind)) and needed + largest > free:
            raise TareError(
                f"the neighbour needs {needed} MiB of {kind} and a benchmark {largest}, and {free} are free"
            )
