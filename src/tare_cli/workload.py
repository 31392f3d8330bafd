"""What the user says about a workload of their own, checked and turned into a benchmark's definition."""

import argparse
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tare_cli.toml_file import naming, require_kinds, require_type
from tare_model.errors import UsageError

APPLICATION = {
    "image": str,
    "with": list,
    "mount": list,
    "workdir": str,
    "devices": list,
    "ready_within": float,
    "containers": dict,
}
CONTAINER = {"command": str, "ready": str}
# Nothing is known of its length, and the time limit is twenty times this.
SECONDS = 30
MOST_CONTAINERS = 200


def lower(unit: str) -> dict[str, Any]:
    return {"unit": unit, "better": "lower"}


@dataclass(frozen=True)
class Workload:
    image: Path | None
    packages: list[str]
    mounts: list[Path]
    metrics: dict[str, dict[str, Any]]
    command: str | None = None
    pattern: str | None = None
    workdir: Path | None = None
    # By name: `command` and `ready`.
    containers: dict[str, dict[str, str]] = field(default_factory=dict)
    devices: list[str] = field(default_factory=list)
    ready_within: float = 60

    def __post_init__(self) -> None:
        if self.image and self.packages:
            raise UsageError("Debian packages cannot be added to an image. Build them into it")
        if self.image and not self.image.is_file():
            raise UsageError(f"{self.image} is not a file. `podman save -o FILE IMAGE` makes one")
        for name in self.packages:
            if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]", name):
                raise UsageError(f"'{name}' is not the name of a Debian package")
        for folder in self.mounts:
            if not folder.is_dir():
                raise UsageError(f"{folder} is not a folder")
            if folder.parts[1:2] in [(), ("dev",), ("nix",), ("proc",), ("run",), ("scratch",), ("sys",)]:
                raise UsageError(f"{folder} cannot be mounted, since each platform has its own")
        for device in self.devices:
            if not re.fullmatch(r"/dev/[\w./-]+", device) or not Path(device).is_char_device():
                raise UsageError(f"{device} is not a character device of this machine")

    @property
    def name(self) -> str:
        return "application" if self.containers else "command"

    @property
    def flags(self) -> list[str]:
        """Those that ask for it again."""
        given = [("command", self.command), ("image", self.image), ("metric", self.pattern), ("workdir", self.workdir)]
        given += [*self.metrics.get("value", {}).items(), *(("with", one) for one in self.packages)]
        return [f"--{name}={value}" for name, value in [*given, *(("mount", one) for one in self.mounts)] if value]

    @property
    def definition(self) -> dict[str, Any]:
        """As the catalog would have it."""
        what = ", ".join(self.containers) or self.command or "Its own command"
        splits = {"splits": ["1", str(len(self.containers)), "many"], "devices": self.devices}
        return {
            "description": what + (f", in {self.image.name}" if self.image else ""),
            "tool": self.name,
            "metrics": self.metrics,
            "scales": {
                scale: {"seconds": SECONDS, "metrics": list(self.metrics)} for scale in ("smoke", "quick", "paper")
            },
            "application": splits if self.containers else None,
            "parameters": [],
            "memory": [],
            **dict.fromkeys(("disk", "outside", "needsRoot"), False),
        }


def from_flags(given: argparse.Namespace) -> Workload | None:
    flags = {"--with": given.packages, "--mount": given.mount, "--metric": given.metric, "--workdir": given.workdir}
    if given.command is None and not given.image:
        if stray := [flag for flag, value in flags.items() if value]:
            raise UsageError(f"{stray[0]} needs --command or --image")
    elif given.command is not None and not given.command.strip():
        raise UsageError("--command is empty")
    if (given.metric is None) != (given.better is None) or (given.unit and given.metric is None):
        raise UsageError("--metric and --better go together, and --unit needs both")
    if given.command is None and not given.image:
        return None
    metrics = {"time": lower("s")}
    if given.metric is not None:
        try:
            groups = re.compile(given.metric).groups
        except re.error as error:
            raise UsageError(f"--metric is no regular expression: {error}") from None
        if groups != 1:
            raise UsageError("--metric needs one group in brackets around the number, as in 'score: (\\S+)'")
        metrics = {"value": {"unit": given.unit or "", "better": given.better}}
    packages = [name.strip() for names in given.packages for name in names.split(",")]
    mounts = [folder.resolve() for folder in given.mount]
    here = Path.cwd()
    workdir = here / given.workdir if given.workdir else here if any(map(here.is_relative_to, mounts)) else None
    image = given.image and given.image.absolute()
    return Workload(image, packages, mounts, metrics, given.command, given.metric, workdir)


def chosen(given: argparse.Namespace, study: Mapping[str, Any]) -> Workload | None:
    if (own := from_flags(given)) and (study["paper"] or "application" in study):
        raise UsageError(f"--command and --image cannot be added to {given.study}")
    if "application" in study:
        with naming(given.study):
            own = from_study(study["application"], Path(given.study).parent)
    if own and given.benchmarks not in (None, own.name):
        raise UsageError("a workload of your own runs in its own root, so it cannot share a run with --benchmarks")
    return own


def from_study(table: Mapping[str, Any], folder: Path) -> Workload:
    """Paths count from the study file's folder."""
    with naming("application"):
        require_kinds(table, APPLICATION, ["containers"])
        if not 0 < table.get("ready_within", 1) < 1e6:
            raise UsageError("ready_within must be a number of seconds above 0")
        if len(table["containers"]) > MOST_CONTAINERS:
            raise UsageError(f"it may have at most {MOST_CONTAINERS} containers")
        for name, one in table["containers"].items():
            require_type(f"containers.{name}", one, dict)
            with naming(f"containers.{name}"):
                require_kinds(one, CONTAINER, ["command", "ready"])
                if not re.fullmatch(r"[a-z][a-z0-9-]*", name) or name in ("engine", "launch", "start", "total"):
                    raise UsageError("a name has a-z, 0-9 and -, and is not engine, launch, start or total")
                if not one["ready"].isprintable():
                    raise UsageError("ready must be a part of one line")
        timed = ["launch", "start", "total", *table["containers"]]
        metrics = {
            f"{name}_{phase}": lower("s") | {"part": name != "total"} for phase in ("first", "rerun") for name in timed
        }
        return Workload(
            folder / table["image"] if "image" in table else None,
            table.get("with", []),
            [(folder / one).resolve() for one in table.get("mount", [])],
            metrics | {"memory": lower("MiB")},
            workdir=folder.absolute() / table["workdir"] if "workdir" in table else None,
            containers=table["containers"],
            devices=table.get("devices", []),
            ready_within=table.get("ready_within", 60),
        )
