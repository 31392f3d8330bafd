"""The competing workload of --neighbour, and the room that it takes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tare_model.engine import GUEST_MEMORY_PERCENT, Engine
from tare_model.machine import Machine

# For a guest's own system and an engine in it.
GUEST_SYSTEM_MIB = 512


@dataclass(frozen=True)
class NeighbourLoad:
    """It is the same on every platform."""

    kind: str
    workers: int
    # Of memory or disk, for each worker.
    mib: int

    @classmethod
    def for_machine(cls, kind: str, machine: Machine) -> "NeighbourLoad":
        cpus = max(1, machine.cpus)
        buffer = max(64, math.ceil(machine.capabilities.sizes.get("beyond_caches", 0) / cpus))
        return cls(kind, *{"cpu": (cpus, 0), "memory": (cpus, buffer), "disk": (4, 64)}[kind])

    def total_mib(self, kind: str) -> int:
        return self.workers * self.mib if kind == self.kind else 0

    def guest_mib(self, stack: Sequence[Engine]) -> int:
        """Return the size of the neighbour's outermost guest, or 0 if the platform has none."""
        if not (depth := sum(engine.is_virtual_machine for engine in stack)):
            return 0
        return math.ceil((GUEST_SYSTEM_MIB + self.total_mib("memory")) / (GUEST_MEMORY_PERCENT / 100) ** (depth - 1))
