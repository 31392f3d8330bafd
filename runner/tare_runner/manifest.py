"""What Nix decided: the benchmarks, the engines and the store paths that carry them."""

import json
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

    @property
    def seconds(self) -> float:
        return float(self.parameters["seconds"])


@dataclass(frozen=True)
class Engine:
    name: str
    needs_root: bool
    state: str
    enter: Command
    services: list[dict[str, Any]]
    load: list[Command]
    run: Command
    seconds: float
    remedy: str
    guest: bool
    probe: str | None


@dataclass(frozen=True)
class Manifest:
    data: dict[str, Any]

    @classmethod
    def read(cls, path: str | Path) -> "Manifest":
        return cls(json.loads(Path(path).read_text()))

    def benchmark(self, name: str, scale: str) -> Benchmark:
        entry = self.data["benchmarks"][name]
        entry = entry | {"name": name, "metrics": metrics_at(entry, scale), "parameters": entry["scales"][scale]}
        return Benchmark(**{field.name: entry[field.name] for field in fields(Benchmark)})

    def engine(self, name: str) -> Engine:
        entry = self.data["engines"][name]
        entry = entry | {"name": name, "needs_root": entry["needsRoot"]}
        return Engine(**{field.name: entry[field.name] for field in fields(Engine)})

    def program(self, name: str) -> str:
        return f"{self.data['payload']}/bin/{name}"

    @property
    def agent(self) -> Command:
        return [self.program("tare-agent"), self.data["payload"]]
