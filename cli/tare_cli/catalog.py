"""The names that Nix knows, and the turning of a command line into a request."""

import argparse
import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tare_runner import machine
from tare_runner.errors import UsageError, require_known
from tare_runner.plan import BASELINE, CONTROL, Request, layers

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
        return self.hosts[host]["machine"] == os.uname().machine and self.hosts[host]["model"] in machine.model()

    def this_host(self) -> str:
        """Of the hosts that fit, the one that names the model."""
        return max(filter(self.fits, self.hosts), key=lambda host: len(self.hosts[host]["model"]))

    def require_platform(self, platform: str) -> None:
        stack = layers(platform)
        for engine in stack:
            require_known("platform", engine, [*self.engines, *([BASELINE, CONTROL] if len(stack) == 1 else [])])
        if len(stack) > 1:
            raise UsageError(f"'{platform}' cannot be stacked: nothing runs inside the container engine {stack[0]}")

    def request(self, given: argparse.Namespace) -> Request:
        require_known("study", given.study, self.studies)
        study = self.studies[given.study]
        host = given.host or self.this_host()
        require_known("host", host, self.hosts)
        scale = given.scale or study["scale"]
        require_known("scale", scale, SCALES)
        benchmarks = names(given.benchmarks, "benchmarks") or study["benchmarks"]
        for benchmark in benchmarks:
            require_known("benchmark", benchmark, self.benchmarks[host])
        platforms = names(given.platforms, "platforms") or study["platforms"]
        for platform in platforms:
            self.require_platform(platform)
        return Request(
            study=given.study,
            host=host,
            # Every figure is relative to native, so it always runs.
            platforms=list(dict.fromkeys([BASELINE, *platforms])),
            benchmarks=benchmarks,
            scale=scale,
            rounds=given.rounds or study["rounds"],
            seed=secrets.randbelow(1_000_000) if given.seed is None else given.seed,
            margin=study["margin"],
            timeout=given.timeout,
        )
