"""The work that competes with a case: its kind, its limits, and the room that it takes."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tare_model.engine import GUEST_MEMORY_PERCENT, Engine
from tare_model.errors import UsageError, require_known
from tare_model.machine import Machine
from tare_model.parameter import Format, Parameter, normalize
from tare_model.platform import Layer

# Tare's own. Any other kind is a key among the request's neighbours.
KINDS = ("cpu", "memory", "disk", "network")
# The settings that `--without neighbour` leaves out.
NEIGHBOUR_SETTINGS = ("neighbour", "neighbour_command", "neighbour_image", "neighbour_limits")
LIMITS = {
    "cpus": Parameter(
        description="a number of CPUs from 0.01",
        pattern=r"(?=.*[1-9])[0-9]{0,3}(\.[0-9]{1,2})?",
        format=Format.NUMBER,
        example="0.5",
    ),
    "memory": Parameter(description="a size in m or g", pattern="[1-9][0-9]{0,6}[mMgG]", example="256m"),
    "weight": Parameter(
        description="a number from 1 to 10000, where the workload has 100",
        pattern="[1-9][0-9]{0,3}|10000",
        example="10",
    ),
    "cpuset": Parameter(
        description="a list of CPUs",
        pattern="[0-9]{1,4}(-[0-9]{1,4})?(,[0-9]{1,4}(-[0-9]{1,4})?)*",
        format=Format.CPU_LIST,
        example="2-3",
    ),
}
# For a guest's own system and an engine in it, and for a neighbour of the user's that has no limit of memory.
GUEST_SYSTEM_MIB, OWN_MIB = 512, 1024


def parse_limits(text: str) -> str:
    """Return them as they stand in a neighbour's name, such as cpus=0.5:memory=256m."""
    limits = {}
    for setting in re.split(r"\s*[:,\s]\s*(?=[A-Za-z])", text.strip()):
        key, _, value = setting.partition("=")
        require_known("limit", key, LIMITS)
        if not (limit := LIMITS[key]).fits_pattern(value):
            raise UsageError(f"{key} must be {limit.description}, as in {key}={limit.example}, and is {value!r:.40}")
        if key in limits:
            raise UsageError(f"it has {key} twice. To compare two values, repeat the flag")
        limits[key] = normalize(value.lower(), limit.format)
    return ":".join(f"{key}={limits[key]}" for key in LIMITS if key in limits)


@dataclass(frozen=True)
class Neighbour:
    """What a case's `neighbour` says, such as cpu or command:cpus=0.5."""

    kind: str
    limits: Mapping[str, str]

    @classmethod
    def parse(cls, name: str) -> "Neighbour":
        layer = Layer.parse(name)
        return cls(layer.engine, dict(layer.settings))

    def __str__(self) -> str:
        return str(Layer(self.kind, tuple((key, self.limits[key]) for key in LIMITS if key in self.limits)))

    @property
    def memory_mib(self) -> int:
        """Its limit, or 0."""
        return int(normalize(self.limits.get("memory", "0"), Format.MEBIBYTES))

    def list_cgroup_limits(self, stack: Sequence[Engine]) -> list[str]:
        """Any process can be kept to some CPUs, and a guest's memory is its size."""
        has_guest = any(engine.is_virtual_machine for engine in stack)
        return [key for key in self.limits if key != "cpuset" and not (key == "memory" and has_guest)]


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
        # Both ends of a stream keep a CPU busy.
        sizes = {"cpu": (cpus, 0), "memory": (cpus, buffer), "disk": (4, 64), "network": (math.ceil(cpus / 2), 0)}
        return cls(kind, *sizes.get(kind, (1, 0)))

    def total_mib(self, kind: str) -> int:
        return self.workers * self.mib if kind == self.kind else 0

    def guest_mib(self, stack: Sequence[Engine], limit_mib: int = 0) -> int:
        """Return the size of the neighbour's outermost guest, or 0 if the platform has none."""
        if not (depth := sum(engine.is_virtual_machine for engine in stack)):
            return 0
        mib = limit_mib or (self.total_mib("memory") if self.kind in KINDS else OWN_MIB)
        return math.ceil((GUEST_SYSTEM_MIB + mib) / (GUEST_MEMORY_PERCENT / 100) ** (depth - 1))
