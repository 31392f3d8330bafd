"""The workload that the [application] table of a study file describes."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from tare_cli.toml_file import KeyTypes, require_keys, require_type
from tare_cli.workload.definition import Workload, anchor_installable
from tare_cli.workload.dockerfile import Dockerfile
from tare_cli.workload.named_images import read_image
from tare_cli.workload.toolchain import find_toolchain
from tare_model.benchmark import Better, Metric
from tare_model.errors import UsageError, errors_in
from tare_model.settings import LIST, SWITCH, TEXT
from tare_model.workload import ContainerCommand

# A [service] has these too.
ROOT_KEYS: KeyTypes = {
    "image": TEXT,
    "dockerfile": TEXT,
    "with": LIST,
    "with_nix": LIST,
    "mount": LIST,
    "bind": LIST,
    "from_machine": SWITCH,
    "workdir": TEXT,
    "ready_within": (float,),
}
APPLICATION_KEYS: KeyTypes = {**ROOT_KEYS, "devices": LIST, "containers": (dict,)}
CONTAINER_KEYS = {"command": TEXT, "ready": TEXT}
MOST_CONTAINERS = 200
RESERVED_NAMES = ("engine", "launch", "start", "total")


def read_root(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Return the fields of a workload that ROOT_KEYS give."""
    if not 0 < table.get("ready_within", 1) < 1e6:
        raise UsageError("ready_within must be a number of seconds above 0")
    if "image" in table and "dockerfile" in table:
        raise UsageError("it has both image and dockerfile. Give one")
    built = Dockerfile.at(folder.absolute() / table["dockerfile"]) if "dockerfile" in table else None
    mounts, binds = ([(folder / each).resolve() for each in table.get(key, [])] for key in ("mount", "bind"))
    return {
        "image": read_image(table["image"], folder) if "image" in table else built,
        "packages": table.get("with", []),
        "installables": [anchor_installable(name, folder) for name in table.get("with_nix", [])],
        "mounts": mounts + binds,
        "binds": binds,
        "toolchain": find_toolchain(os.environ, mounts + binds) if table.get("from_machine") else None,
        "workdir": folder.absolute() / table["workdir"] if "workdir" in table else None,
        "ready_within": table.get("ready_within", Workload.ready_within),
    }


def define_start_metrics(parts: Collection[str]) -> dict[str, Metric]:
    if taken := [name for name in RESERVED_NAMES if name in parts]:
        raise UsageError(f"'{taken[0]}' is the name of a figure of the whole, so a container needs another")
    metrics = {
        f"{name}_{phase}": Metric("s", Better.LOWER, part=name != "total")
        for phase in ("first", "rerun")
        for name in ("launch", "start", "total", *parts)
    }
    return metrics | {"memory": Metric("MiB", Better.LOWER)}


def parse_application(table: Mapping[str, Any], folder: Path) -> Workload:
    """Check the table. Its paths count from the folder of the study file."""
    require_keys(table, APPLICATION_KEYS, required=["containers"])
    if len(table["containers"]) > MOST_CONTAINERS:
        raise UsageError(f"it may have at most {MOST_CONTAINERS} containers")
    containers = [parse_container(name, container) for name, container in table["containers"].items()]
    return Workload(
        **read_root(table, folder),
        metrics=define_start_metrics(table["containers"]),
        containers=containers,
        devices=table.get("devices", []),
    )


def parse_container(name: str, table: Any) -> ContainerCommand:
    require_type(f"containers.{name}", table, dict)
    with errors_in(f"containers.{name}"):
        require_keys(table, CONTAINER_KEYS, required=CONTAINER_KEYS)
        if not re.fullmatch(r"[a-z][a-z0-9-]*", name) or name in RESERVED_NAMES:
            raise UsageError("a name has a-z, 0-9 and -, and is not engine, launch, start or total")
        if not table["ready"].isprintable():
            raise UsageError("ready must be a part of one line")
    return ContainerCommand(name=name, command=table["command"], ready=table["ready"])
