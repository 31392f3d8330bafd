"""The names that Nix knows, and the turning of a command line into a request."""

import argparse
import itertools
import json
import os
import re
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tare_cli import parameters, study_file
from tare_cli.subject import Subject
from tare_cli.toml_file import naming
from tare_model.errors import UsageError, require_known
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
    machine: Subject = field(default_factory=Subject.here)

    @classmethod
    def read(cls) -> "Catalog":
        return cls(**json.loads(Path(os.environ["TARE_CATALOG"]).read_text()))

    def fits(self, host: str) -> bool:
        # A host image knows only its own host.
        model = len(self.hosts) == 1 or self.hosts[host]["model"] in self.machine.model
        return model and bool(self.hosts[host]["machine"] == self.machine.architecture)

    def this_host(self) -> str:
        """Of the hosts that fit, the one that names the model."""
        return max(filter(self.fits, self.hosts), key=lambda host: len(self.hosts[host]["model"]))

    def require_platform(self, platform: str) -> None:
        stack = layers(platform)
        for engine in stack:
            require_known("platform", engine, [*self.engines, *([BASELINE, CONTROL] if len(stack) == 1 else [])])
        if "@" in platform:
            if not re.fullmatch(r"[1-9]\d*|many", platform.partition("@")[2]):
                raise UsageError(f"'{platform}' needs a number of containers, or `many`, after its @")
            if stack[-1] not in self.engines or self.engines[stack[-1]]["guest"]:
                raise UsageError(f"'{platform}' cannot be split: it has no container engine")
            if not self.engines[stack[-1]]["connects"]:
                raise UsageError(f"'{platform}' cannot be split: the containers of {stack[-1]} cannot reach each other")
        for outer, inner in itertools.pairwise(stack):
            if not self.engines[outer]["guest"]:
                raise UsageError(f"'{platform}' cannot be stacked: nothing runs inside the container engine {outer}")
            if self.engines[inner]["guest"] and not (self.engines[inner]["nests"] and self.engines[outer]["nests"]):
                raise UsageError(f"'{platform}' cannot be stacked: {inner} cannot boot from the disk of {outer}")
            if self.engines[inner]["needsPartition"] or self.engines[inner]["cluster"]:
                raise UsageError(f"'{platform}' cannot be stacked: {inner} must be outermost")

    def require_guest_settings(self, given: argparse.Namespace, platforms: list[str]) -> None:
        engines = {name: self.engines[name] for platform in platforms for name in layers(platform)}
        wanting = [name for name, engine in engines.items() if engine["needsPartition"]]
        # A study's own such platform is skipped instead, so that the rest of it can run.
        if wanting and given.platforms and not given.partition:
            raise UsageError(f"{wanting[0]} needs --partition DEVICE, which it will overwrite")
        if given.partition and not wanting:
            raise UsageError("no platform of this run uses --partition")
        if (given.guest_cpus or given.guest_memory) and not any(
            engine["guest"] and not engine["managed"] for engine in engines.values()
        ):
            raise UsageError("no platform of this run is a guest, so --guest-cpus and --guest-memory would do nothing")
        if given.dom0_cpus and not any(engine["apart"] for engine in engines.values()):
            raise UsageError("no platform of this run is a Xen guest, so --dom0-cpus would do nothing")
        # Dom0 sees only its own share, so there the engine asks Xen.
        too_much = (given.guest_memory or 0) > self.machine.memory_mib and not self.machine.under_xen
        if given.guest_memory and (given.guest_memory < LEAST_GUEST_MEMORY or too_much):
            raise UsageError(f"--guest-memory must be from {LEAST_GUEST_MEMORY} to {self.machine.memory_mib} MiB here")

    def require_cluster(self, given: argparse.Namespace, platforms: list[str]) -> None:
        """A cluster is only ever one that was named in full."""
        wanting = [name for platform in platforms for name in layers(platform) if self.engines[name]["cluster"]]
        if (given.kubeconfig, given.context) == (None, None) and not (wanting and given.platforms):
            return
        if not wanting:
            raise UsageError("no platform of this run uses --kubeconfig or --context")
        if not (given.kubeconfig and given.context):
            raise UsageError(
                f"{wanting[0]} needs both --kubeconfig FILE and --context NAME, and never uses a default. "
                "`sudo ./tare node --kubeconfig FILE` starts a cluster."
            )
        if not os.path.isfile(given.kubeconfig) or not os.access(given.kubeconfig, os.R_OK):
            raise UsageError(f"{given.kubeconfig} is not a file that can be read")

    def require_benchmark(self, host: str, name: str) -> None:
        require_known("benchmark", name, self.benchmarks[host])

    def own_study(self, path: Path, host: str) -> dict[str, Any]:
        """A file is checked whole, even where a flag replaces a part of it."""
        study = study_file.read(path, self.studies)
        with naming(path):
            require_known("scale", study["scale"], SCALES)
            for name in [*study["benchmarks"], *study.get("parameters", {})]:
                self.require_benchmark(host, name)
            for platform in study["platforms"]:
                self.require_platform(platform)
            if unused := sorted(study.get("parameters", {}).keys() - set(study["benchmarks"])):
                raise UsageError(f"it has parameters for {unused[0]}, which is not among its benchmarks")
        return study

    def parameters(self, name: str, study: dict[str, Any], host: str, scale: str) -> dict[str, dict[str, Any]]:
        papers = study["atPaperScale"].get("parameters", {}) if scale == "paper" else {}
        own, found = study.get("parameters", {}), {}
        for benchmark in papers | own:
            with naming(f"{name}: parameters of {benchmark}"):
                given = papers.get(benchmark, {}) | own.get(benchmark, {})
                found[benchmark] = parameters.checked(self.benchmarks[host][benchmark], scale, given)
        return found

    def study(self, given: argparse.Namespace) -> dict[str, Any]:
        """The one that was asked for, with its `name` and `host`."""
        host = given.host or self.this_host()
        require_known("host", host, self.hosts)
        name = given.study or ("quick" if self.fits(host) else "smoke")
        if name not in self.studies and study_file.is_file(name):
            return self.own_study(Path(name), host) | {"name": Path(name).stem, "host": host}
        require_known("study", name, self.studies)
        return dict(self.studies[name], name=name, host=host)

    def including(self, name: str, definition: dict[str, Any]) -> "Catalog":
        """With the user's own workload as one more benchmark."""
        return replace(self, benchmarks={host: known | {name: definition} for host, known in self.benchmarks.items()})

    def request(self, given: argparse.Namespace, study: dict[str, Any]) -> Request:
        host, name = study["host"], given.study or study["name"]
        scale = given.scale or study["scale"]
        require_known("scale", scale, SCALES)
        benchmarks = names(given.benchmarks, "benchmarks") or list(dict.fromkeys(study["benchmarks"]))
        for benchmark in benchmarks:
            self.require_benchmark(host, benchmark)
        platforms = names(given.platforms, "platforms") or study["platforms"]
        for platform in platforms:
            self.require_platform(platform)
        self.require_guest_settings(given, platforms)
        self.require_cluster(given, platforms)
        seed = secrets.randbelow(1_000_000) if self.fits(host) else 1
        rounds = (study | study["atPaperScale"] if scale == "paper" else study)["rounds"]
        return Request(
            study=study["name"],
            host=host,
            # Every figure is relative to native, so it always runs.
            platforms=list(dict.fromkeys([BASELINE, *platforms])),
            benchmarks=benchmarks,
            scale=scale,
            rounds=given.rounds or rounds,
            seed=seed if given.seed is None else given.seed,
            margin=study["margin"],
            timeout=given.timeout,
            guest_cpus=given.guest_cpus or study.get("guest_cpus"),
            dom0_cpus=given.dom0_cpus or study.get("dom0_cpus"),
            guest_memory=given.guest_memory,
            partition=given.partition
            and (given.partition if self.machine.destination else os.path.realpath(given.partition)),
            parameters={
                key: one for key, one in self.parameters(name, study, host, scale).items() if key in benchmarks
            },
            kubeconfig=given.kubeconfig and os.path.abspath(given.kubeconfig),
            context=given.context,
            study_file=study.get("text"),
            paper=study["paper"],
        )
