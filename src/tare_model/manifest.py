"""What Nix built for a run: the benchmarks, the engines and the store paths that carry them."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tare_model.benchmark import Benchmark
from tare_model.commands import Command
from tare_model.engine import Engine, name_engines
from tare_model.gpus import GpuTools
from tare_model.platform import Platform, add_named_platforms
from tare_model.request import Request
from tare_model.serialization import NOT_STORED, decode_fields, stored_as
from tare_model.workload import PinnedWorkload, WorkloadImages, describe_workloads


@dataclass(frozen=True, kw_only=True)
class SandboxTools:
    """The programs that make a sandbox, and the tree that is its root."""

    setpriv: str = ""
    unshare: str = ""
    nsenter: str = ""
    ip: str = ""
    blkid: str = ""
    network: str = ""
    machine_link: str = field(default="", metadata=stored_as("machineLink"))
    delegate: str = ""
    enter_root: str = field(default="", metadata=stored_as("room"))
    root: str = ""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    benchmarks: dict[str, Benchmark]
    engines: dict[str, Engine] = field(default_factory=dict)
    # The store path that holds the measured tools and the agent.
    payload: str = ""
    # perf, which only an explanation has.
    profiler: str = ""
    # The Debian release of the lock.
    lock: str = ""
    tools: SandboxTools = field(default_factory=SandboxTools, metadata=stored_as("lab"))
    gpu: GpuTools = field(default_factory=GpuTools)
    # Store paths that engines' commands name, such as $oci.
    paths: dict[str, str] = field(default_factory=dict)
    # The digest of the root of the user's own workload, and the engine that enters it where no container does.
    root: str | None = None
    root_engine: str | None = field(default=None, metadata=stored_as("rootEngine"))
    workload_images: WorkloadImages | None = field(default=None, metadata=stored_as("workloadImages"))
    # By kind, what each of the user's own neighbours runs in.
    neighbours: dict[str, "Manifest"] = field(default_factory=dict)
    # The JSON as Nix wrote it. A result folder records all of it, and not only what this release reads.
    source: dict[str, Any] = field(default_factory=dict, compare=False, metadata=NOT_STORED)

    @classmethod
    def from_json(cls, value: Any) -> "Manifest":
        manifest = decode_fields(cls, value)
        return replace(manifest, engines=name_engines(manifest.engines), source=value)

    @classmethod
    def read(cls, path: str | Path) -> "Manifest":
        return cls.from_json(json.loads(Path(path).read_text()))

    def to_json(self) -> dict[str, Any]:
        return self.source

    def for_request(self, request: Request) -> "Manifest":
        """Return it with what never passes through Nix: the user's names for platforms, and the workload's metrics."""
        benchmarks = dict(self.benchmarks)
        if (workload := request.workload) and (built := benchmarks.get(workload.name)):
            own = {name: getattr(workload.definition, name) for name in ("metrics", "scales", "slices", "patterns")}
            description = describe_workloads(request.workloads)
            versions = workload.versions | built.versions
            benchmarks[workload.name] = replace(built, description=description, versions=versions, **own)
        neighbours = {
            kind: built.with_users_settings(request, request.neighbours.get(kind))
            for kind, built in self.neighbours.items()
        }
        return replace(self.with_users_settings(request, workload), benchmarks=benchmarks, neighbours=neighbours)

    def with_users_settings(self, request: Request, workload: PinnedWorkload | None) -> "Manifest":
        engines = add_named_platforms(self.engines, request.variation.named_platforms)
        if (images := self.workload_images) and workload:
            images = replace(images, binds=workload.binds, machine_folders=workload.machine_folders)
            images = replace(images, compose=workload.compose)
        return replace(self, engines=engines, workload_images=images)

    def stack(self, platform: Platform) -> list[Engine]:
        """Return all the engines that start a platform, with the one that enters the workload's root if need be."""
        stack = platform.stack(self.engines)
        if self.root_engine and not any(engine.enters_image for engine in stack):
            return [*stack, self.engines[self.root_engine]]
        return stack

    def program(self, name: str) -> str:
        """Return the path of one of the payload's programs. A whole path stays as it is."""
        return str(Path(self.payload, "bin", name))

    @property
    def agent(self) -> Command:
        return [self.program("tare-agent"), self.payload]
