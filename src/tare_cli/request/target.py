"""The machine to measure, which need not be this one, with the definitions that apply to it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tare_cli.sudo.helper import as_root
from tare_model.benchmark import Benchmark
from tare_model.case import Case
from tare_model.catalog import Catalog
from tare_model.engine import Engine
from tare_model.errors import TareError
from tare_model.machine import Capabilities, Machine
from tare_model.obstacles import Obstacle, case_obstacle, folders_obstacle, is_worth_fetching
from tare_model.platform import NamedPlatform, Platform
from tare_model.request import Request
from tare_runner.machine.describe import describe_machine


@dataclass(frozen=True)
class Target:
    catalog: Catalog
    machine: Machine

    @classmethod
    def this_machine(cls, catalog: Catalog, scratch: Path) -> "Target":
        return cls(catalog, as_root(describe_machine, scratch, list(catalog.engines.values())))

    @property
    def host(self) -> str:
        """The kind of machine that it is. It is an error if Tare has no host of its architecture."""
        if not (host := self.catalog.host_of(self.machine)):
            raise TareError(
                f"{self.machine.destination or 'this machine'} runs a kernel for {self.machine.architecture}. "
                "Tare needs 64-bit Linux on x86 or ARM."
            )
        return host

    def is_host(self, host: str) -> bool:
        return self.catalog.is_host(self.machine, host)

    def as_root(self) -> "Target":
        capabilities = replace(self.machine.capabilities, is_root=True)
        return replace(self, machine=replace(self.machine, capabilities=capabilities))

    def with_benchmark(self, name: str, benchmark: Benchmark) -> "Target":
        return replace(self, catalog=self.catalog.with_benchmark(name, benchmark))

    def with_named_platforms(self, named: Mapping[str, NamedPlatform]) -> "Target":
        return replace(self, catalog=self.catalog.with_named_platforms(named))

    def engines_of(self, platforms: Iterable[Platform]) -> list[Engine]:
        """Return every layer of these platforms, with its settings."""
        return [engine for platform in platforms for engine in platform.stack(self.catalog.engines)]

    def network_benchmarks(self, host: str, names: Iterable[str]) -> list[str]:
        definitions = self.catalog.benchmarks[host]
        return [name for name in names if name in definitions and definitions[name].peer]

    def machine_for(self, request: Request) -> Machine:
        """Return the machine that the run takes place on. One that QEMU emulates has none of this one's limits."""
        if self.is_host(request.host):
            return self.machine
        capabilities = self.machine.capabilities
        return Machine(capabilities=Capabilities(memory_mib=capabilities.memory_mib, sizes=capabilities.sizes))

    def find_obstacle(self, case: Case, request: Request) -> Obstacle | None:
        return case_obstacle(case, self.catalog.engines, self.machine_for(request), request)

    def platforms_to_fetch(self, request: Request) -> list[Platform]:
        """Return the platforms that may run there, so that only their packages are fetched."""
        engines, machine = self.catalog.engines, self.machine_for(request)
        fitting = (each for each in request.platforms if not folders_obstacle(each.stack(engines), request))
        return [platform for platform in fitting if is_worth_fetching(platform, engines, machine)]
