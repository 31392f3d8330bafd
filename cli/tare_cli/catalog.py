"""The names that Nix knows, and the turning of a command line into a request."""

import argparse
import itertools
import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tare_runner import machine
from tare_runner.errors import UsageError, require_known
from tare_runner.plan import BASELINE, CONTROL, Request, layers

LEAST_GUEST_MEMORY = 256
SCALES = ("smoke", "quick", "paper")


def names(text: str | None, kind: str) -> list[str] | None:
    if text is None:
        return None
    found = list(dict.fromkeys(name.strip() for name in text.split(",") if name.strip()))
    if not found:
        raise UsageError(f"--{kind} names nothing")
    return found


@dataclass(frozen=True)
class Catalog:
    hosts: dict[str, Any]
    engines: dict[str, Any]
    studies: dict[str, Any]
    # By host, since a host sets some parameters.
    benchmarks: dict[str, dict[str, Any]]

    @classmethod
    def read(cls) -> "Catalog":
        return cls(**json.loads(Path(os.environ["TARE_CATALOG"]).read_text()))

    def fits(self, host: str) -> bool:
        # A host image knows only its own host.
        model = len(self.hosts) == 1 or self.hosts[host]["model"] in machine.model()
        return model and bool(self.hosts[host]["machine"] == os.uname().machine)

    def this_host(self) -> str:
        """Of the hosts that fit, the one that names the model."""
        return max(filter(self.fits, self.hosts), key=lambda host: len(self.hosts[host]["model"]))

    def require_platform(self, platform: str) -> None:
        stack = layers(platform)
        for engine in stack:
            require_known("platform", engine, [*self.engines, *([BASELINE, CONTROL] if len(stack) == 1 else [])])
        for outer, inner in itertools.pairwise(stack):
            if not self.engines[outer]["guest"]:
                raise UsageError(f"'{platform}' cannot be stacked: nothing runs inside the container engine {outer}")
            if self.engines[inner]["guest"] and not (self.engines[inner]["nests"] and self.engines[outer]["nests"]):
                raise UsageError(f"'{platform}' cannot be stacked: {inner} cannot boot from the disk of {outer}")
            if self.engines[inner]["needsPartition"]:
                raise UsageError(f"'{platform}' cannot be stacked: {inner} must be outermost")

    def require_guest_settings(self, given: argparse.Namespace, platforms: list[str]) -> None:
        engines = {name: self.engines[name] for platform in platforms for name in layers(platform)}
        wanting = [name for name, engine in engines.items() if engine["needsPartition"]]
        if wanting and not given.partition:
            raise UsageError(f"{wanting[0]} needs --partition DEVICE, which it will overwrite")
        if given.partition and not wanting:
            raise UsageError("no platform of this run uses --partition")
        if (given.guest_cpus or given.guest_memory) and not any(engine["guest"] for engine in engines.values()):
            raise UsageError("no platform of this run is a guest, so --guest-cpus and --guest-memory would do nothing")
        if given.guest_memory and not LEAST_GUEST_MEMORY <= given.guest_memory <= machine.memory_mib():
            raise UsageError(f"--guest-memory must be from {LEAST_GUEST_MEMORY} to {machine.memory_mib()} MiB here")

    def request(self, given: argparse.Namespace) -> Request:
        host = given.host or self.this_host()
        require_known("host", host, self.hosts)
        name = given.study or ("quick" if self.fits(host) else "smoke")
        require_known("study", name, self.studies)
        study = self.studies[name]
        scale = given.scale or study["scale"]
        require_known("scale", scale, SCALES)
        benchmarks = names(given.benchmarks, "benchmarks") or study["benchmarks"]
        for benchmark in benchmarks:
            require_known("benchmark", benchmark, self.benchmarks[host])
        platforms = names(given.platforms, "platforms") or study["platforms"]
        for platform in platforms:
            self.require_platform(platform)
        self.require_guest_settings(given, platforms)
        seed = secrets.randbelow(1_000_000) if self.fits(host) else 1
        return Request(
            study=name,
            host=host,
            # Every figure is relative to native, so it always runs.
            platforms=list(dict.fromkeys([BASELINE, *platforms])),
            benchmarks=benchmarks,
            scale=scale,
            rounds=given.rounds or study["rounds"],
            seed=seed if given.seed is None else given.seed,
            margin=study["margin"],
            timeout=given.timeout,
            guest_cpus=given.guest_cpus,
            guest_memory=given.guest_memory,
            partition=given.partition and os.path.realpath(given.partition),
        )
