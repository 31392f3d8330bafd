"""All that Nix has definitions of: enough to list, plan and refuse before anything is fetched."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tare_model.benchmark import Benchmark
from tare_model.engine import Engine, name_engines
from tare_model.machine import Machine
from tare_model.platform import NamedPlatform, add_named_platforms
from tare_model.serialization import decode_fields, stored_as
from tare_model.study import Study


@dataclass(frozen=True, kw_only=True)
class Host:
    """A kind of machine."""

    # What Debian calls its architecture, and what the kernel calls it.
    arch: str
    architecture: str = field(metadata=stored_as("machine"))
    description: str = ""
    # Text that the model name of such a machine holds, or nothing if any model will do.
    model: str = ""


@dataclass(frozen=True, kw_only=True)
class Catalog:
    hosts: dict[str, Host]
    engines: dict[str, Engine]
    studies: dict[str, Study]
    # By host, since a host sets some parameters.
    benchmarks: dict[str, dict[str, Benchmark]]
    eras: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, value: Any) -> "Catalog":
        catalog = decode_fields(cls, value)
        return replace(catalog, engines=name_engines(catalog.engines))

    def is_host(self, machine: Machine, host: str) -> bool:
        """Return whether the machine is of that kind. A host image knows only its own host, whatever the model."""
        model_fits = len(self.hosts) == 1 or self.hosts[host].model in machine.model
        return model_fits and self.hosts[host].architecture == machine.architecture

    def host_of(self, machine: Machine) -> str | None:
        """Return the host that describes the machine most closely."""
        fitting = [host for host in self.hosts if self.is_host(machine, host)]
        return max(fitting, key=lambda host: len(self.hosts[host].model)) if fitting else None

    def with_named_platforms(self, named: Mapping[str, NamedPlatform]) -> "Catalog":
        return replace(self, engines=add_named_platforms(self.engines, named))

    def with_benchmark(self, name: str, benchmark: Benchmark) -> "Catalog":
        """Return it with the user's own workload as one more benchmark."""
        return replace(self, benchmarks={host: known | {name: benchmark} for host, known in self.benchmarks.items()})
