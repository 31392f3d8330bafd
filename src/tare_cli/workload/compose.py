"""Reads a Compose file into the services that a run starts."""

import json
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tare_cli.backend import nix
from tare_cli.workload.compose_keys import require_supported
from tare_model.errors import UsageError, errors_in
from tare_model.workload import MAIN_IMAGE, ComposeService, Volume

MOST_BYTES, MOST_SERVICES, READ_LIMIT = 1 << 20, 50, 60
NANOSECONDS = 1e9
SIZE_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}
# In a service's image, the folders that its bind mounts start from, and the files that it has bind mounts for.
BOUND_FOLDERS, BOUND_FILES = "/.tare/binds", "/.tare/files"


@dataclass(frozen=True)
class Service:
    # What the result folder records. The rest may hold secrets.
    public: ComposeService
    # As Compose's parser gives it.
    table: Mapping[str, Any]
    # The user's files, by where their copies go in the service's image.
    copies: dict[str, Path]


@dataclass(frozen=True)
class ComposeFile:
    path: Path
    project: str
    # Each comes after those that it depends on.
    services: list[Service]
    archives: list[Path] = field(default_factory=list)

    @property
    def port(self) -> int | None:
        """The port that a load is for: the first of a service that no other depends on, or else the first of all."""
        public = [service.public for service in self.services]
        needed = {name for each in public for name in (*each.after_start, *each.after_ready)}
        return next(
            (each.ports[0] for each in sorted(public, key=lambda each: each.name in needed) if each.ports), None
        )

    @property
    def port_variables(self) -> dict[str, str]:
        public = (service.public for service in self.services if service.public.ports)
        return {f"TARE_PORT_{re.sub('[^A-Z0-9]', '_', each.name.upper())}": str(each.ports[0]) for each in public}


def read_compose(path: Path, archives: list[Path]) -> ComposeFile:
    with errors_in(path):
        if not path.is_file() or path.stat().st_size > MOST_BYTES:
            raise UsageError(f"it must be a file of at most {MOST_BYTES >> 20} MiB")
        reader = nix.build("lab.composeReader") / "bin/read-compose"
        try:
            done = subprocess.run([reader, path], capture_output=True, text=True, timeout=READ_LIMIT, check=False)
        except subprocess.TimeoutExpired:
            raise UsageError(f"Compose's parser had not read it after {READ_LIMIT} s") from None
        # Its one warning is of a variable that has no value, and with an empty one the services would be others.
        if unset := re.search(r"The (\S+) variable is not set", done.stderr):
            raise UsageError(f"the variable {unset[1]} is not set. Put it in the file .env beside it")
        if done.returncode:
            raise UsageError(re.sub(r"^[\w.]+Error: ", "", " ".join(done.stderr.split())))
        return parse_compose(json.loads(done.stdout), path, archives)


def parse_compose(file: dict[str, Any], path: Path, archives: list[Path]) -> ComposeFile:
    # A service of a profile starts only when that is asked for.
    tables = [table for table in file["services"] if not table.get("profiles")]
    if not 0 < len(tables) <= MOST_SERVICES:
        raise UsageError(f"it must have from 1 to {MOST_SERVICES} services outside any profile, and has {len(tables)}")
    require_supported(file | {"services": tables})
    volume_names: dict[str, str] = {}
    services = []
    for table in tables:
        with errors_in(f"services.{table['name']}"):
            services.append(parse_service(table, tables, volume_names))
    listeners: dict[int, str] = {}
    for service in (each.public for each in services):
        for port in service.ports:
            if (other := listeners.setdefault(port, service.name)) != service.name:
                raise UsageError(f"{other} and {service.name} both listen on {port}, and native has only one network")
    return ComposeFile(path, file["name"], services, archives)


def parse_service(table: dict[str, Any], tables: list[dict[str, Any]], volume_names: dict[str, str]) -> Service:
    name, links = table["name"], [link.partition(":") for other in tables for link in other.get("links", [])]
    conditions = {link.partition(":")[0]: "service_started" for link in table.get("links", [])} | list_conditions(table)
    if absent := conditions.keys() - {other["name"] for other in tables}:
        raise UsageError(f"it depends on {min(absent)}, which starts only in a profile")
    aliases = [alias for network in table.get("networks", {}).values() for alias in (network or {}).get("aliases", [])]
    aliases += [alias for linked, _, alias in links if linked == name]
    aliases += [table[key] for key in ("container_name", "hostname") if key in table]
    host_names = [each for each in dict.fromkeys([name, *aliases]) if each]
    if odd := [each for each in host_names if not re.fullmatch(r"[\w.-]+", each, re.ASCII)]:
        raise UsageError(f"{odd[0]!r} is not a host name")
    volumes, copies = parse_volumes(table, volume_names)
    health = table.get("healthcheck", {})
    patience = health.get("start_period", 0) + health.get("retries", 3) * health.get("interval", 0)
    number = tables.index(table)
    public = ComposeService(
        name=name,
        image=f"service{number}" if number else MAIN_IMAGE,
        host_names=host_names,
        ports=list(dict.fromkeys(port["target"] for port in table.get("ports", []))),
        volumes=volumes,
        limits=parse_limits(table),
        after_start=[other for other, condition in conditions.items() if condition == "service_started"],
        after_ready=[other for other, condition in conditions.items() if condition != "service_started"],
        completes=any(list_conditions(other).get(name) == "service_completed_successfully" for other in tables),
        ready_within=max(ComposeService.ready_within, patience / NANOSECONDS),
    )
    return Service(public, table, copies)


def list_conditions(table: Mapping[str, Any]) -> dict[str, str]:
    return {name: wanted["condition"] for name, wanted in table.get("depends_on", {}).items()}


def is_part_of_machine(path: Path) -> bool:
    """Return whether it is no folder of files, as Docker's socket is."""
    return (path.exists() and not path.is_dir()) or path.parts[1:2] in [(), ("dev",), ("proc",), ("sys",)]


def parse_volumes(table: Mapping[str, Any], names: dict[str, str]) -> tuple[list[Volume], dict[str, Path]]:
    """`names` holds those of the volumes so far, by their sources. The first service to have one fills it."""
    volumes, copies = [], {}
    for mount in table.get("volumes", []):
        target, source = mount["target"].rstrip("/"), mount["source"] or f"{table['name']}:{mount['target']}"
        if not re.fullmatch(r"(/(?!\.\.(/|$))[^/:$\n]+)+", target):
            raise UsageError(f"a volume cannot be put at {mount['target']!r}")
        bound = Path(source).resolve() if mount["type"] == "bind" else None
        if bound and bound.is_file():
            copies[f"{BOUND_FILES}{target}"] = bound
            continue
        if bound and is_part_of_machine(bound):
            raise UsageError(f"{source} is a part of the machine, and a bind mount is a copy of files")
        is_first = source not in names
        name = names.setdefault(source, str(len(names)))
        origin = f"{BOUND_FOLDERS}/{name}" if bound else target
        volumes.append(Volume(name=name, target=target, origin=origin if is_first else ""))
        # Docker makes an empty folder for a source that does not exist.
        if is_first and bound and bound.exists():
            copies[origin] = bound
    return volumes, copies


def parse_limits(table: Mapping[str, Any]) -> dict[str, str]:
    deployed = table.get("deploy", {}).get("resources", {}).get("limits", {})
    limits = {"cpuset": str(table["cpuset"])} if table.get("cpuset") else {}
    if cpus := str(table.get("cpus") or deployed.get("cpus") or ""):
        if not (number := re.fullmatch(r"\d{0,3}(\.\d{1,2})?(?:(?<=\.\d\d)0*)?", cpus)):
            raise UsageError(f"cpus must be a number in steps of 0.01, and is {cpus}")
        limits |= {"cpus": f"{float(number[0]):g}"} if float(cpus) else {}
    if memory := str(table.get("mem_limit") or deployed.get("memory") or ""):
        size = re.fullmatch(r"(\d+\.?\d*) ?([kmg]?)i?b?", memory.lower())
        if not size or (mib := float(size[1]) * SIZE_UNITS[size[2]] / SIZE_UNITS["m"]) < 1:
            raise UsageError(f"the limit of memory must be a size such as 256m, and is {memory}")
        limits["memory"] = f"{round(mib)}m"
    return limits
