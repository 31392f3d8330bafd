"""What Nix decided: the benchmarks, the engines and the store paths that carry them."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from string import Template
from typing import Any

Command = list[str]


def fill(command: Iterable[str], values: Mapping[str, object]) -> Command:
    """Replaces each $name. A parameter may itself name a value."""
    resolved = {key: Template(str(value)).safe_substitute(values) for key, value in values.items()}
    return [Template(word).safe_substitute(resolved) for word in command]


def unknown_names(command: Iterable[str], values: Mapping[str, object]) -> list[str]:
    return [name for word in command for name in Template(word).get_identifiers() if name not in values]


def metrics_at(definition: Mapping[str, Any], scale: str) -> dict[str, dict[str, str]]:
    """A scale may report only some of its benchmark's metrics."""
    metrics = definition["metrics"]
    return {name: metrics[name] for name in definition["scales"][scale].get("metrics", metrics)}


def fields_of(kind: type, entry: Mapping[str, Any]) -> dict[str, Any]:
    """Nix writes needs_root as needsRoot."""
    return {one.name: entry[re.sub("_(.)", lambda next: next[1].upper(), one.name)] for one in fields(kind)}


def with_parameters(
    definitions: Mapping[str, Any], scale: str, parameters: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """The benchmarks' definitions as a study sets them. A parameter that was set no longer grows."""
    tuned = dict(definitions)
    for name, given in parameters.items():
        merged = definitions[name]["scales"][scale] | given
        if merged.get("grow") in given:
            del merged["grow"]
        tuned[name] = definitions[name] | {"scales": definitions[name]["scales"] | {scale: merged}}
    return tuned


@dataclass(frozen=True)
class Benchmark:
    """A benchmark at one scale."""

    name: str
    tool: str
    prepare: list[Command]
    command: Command
    metrics: dict[str, dict[str, str]]
    parameters: dict[str, Any]
    peer: dict[str, Any] | None
    disk: bool
    outside: bool
    needs_root: bool
    # Factors whose product is the memory that it needs, in MiB.
    memory: list[Any]
    # Its `splits` and `devices`, if it is an application of several processes.
    application: dict[str, Any] | None

    @classmethod
    def at(cls, name: str, entry: Mapping[str, Any], scale: str) -> "Benchmark":
        own = {"name": name, "metrics": metrics_at(entry, scale), "parameters": entry["scales"][scale]}
        return cls(**fields_of(cls, {**entry, **own}))

    @property
    def seconds(self) -> float:
        return float(self.parameters["seconds"])


@dataclass(frozen=True)
class Engine:
    name: str
    needs_root: bool
    needs_partition: bool
    state: str
    enter: Command
    services: list[dict[str, Any]]
    load: list[Command]
    run: Command
    seconds: float
    remedy: str
    guest: bool
    probe: str | None
    # Commands for an engine that lives outside the lab: `peer`, `address` and `undo`.
    cluster: dict[str, Command] | None
    device: str | None
    keeps_writes: bool
    # Someone else starts it, and it is reached over SSH.
    managed: bool
    # It runs only where the machine was booted for it, and native then cannot.
    apart: bool
    # Commands that run outside the lab, for what would outlive it: `start` and `undo`.
    keeper: dict[str, Command] | None
    # Why this kind of host can never run it.
    unsupported: str


@dataclass(frozen=True)
class Manifest:
    data: dict[str, Any]

    @classmethod
    def read(cls, path: str | Path) -> "Manifest":
        return cls(json.loads(Path(path).read_text()))

    def benchmark(self, name: str, scale: str) -> Benchmark:
        return Benchmark.at(name, self.data["benchmarks"][name], scale)

    def with_parameters(self, scale: str, parameters: Mapping[str, Mapping[str, Any]]) -> "Manifest":
        return Manifest(self.data | {"benchmarks": with_parameters(self.data["benchmarks"], scale, parameters)})

    @property
    def image_mib(self) -> int:
        """What each container engine stores."""
        return Path(self.data["paths"]["rootfs"]).stat().st_size >> 20 if "rootfs" in self.data["paths"] else 0

    def engine(self, name: str) -> Engine:
        return Engine(**fields_of(Engine, self.data["engines"][name] | {"name": name}))

    def stack(self, layers: list[str]) -> list[Engine]:
        """The user's workload has a root of its own, which is entered where no container does so."""
        engines = [self.engine(name) for name in layers]
        bare = self.data["root"] and all(engine.guest for engine in engines)
        return [*engines, self.engine("chroot")] if bare else engines

    def program(self, name: str) -> str:
        return f"{self.data['payload']}/bin/{name}"

    @property
    def agent(self) -> Command:
        return [self.program("tare-agent"), self.data["payload"]]
