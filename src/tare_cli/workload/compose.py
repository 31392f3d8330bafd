"""Makes the containers that a run starts from a Compose project. A `docker run` line and a manifest become one too."""

import graphlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tare_cli.workload import compose_networks as networking
from tare_cli.workload.compose_mounts import Mounts
from tare_cli.workload.compose_options import Options
from tare_cli.workload.compose_parser import Project, Table
from tare_model.container import Container
from tare_model.errors import UsageError
from tare_model.workload import MAIN_IMAGE

MOST_SERVICES = 50
# A job that is the whole workload has the time limit of a command.
JOB_SECONDS = 600
SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


@dataclass(frozen=True)
class Service:
    # What the result folder records. The rest may hold secrets.
    public: Container
    # As Compose's parser gives it.
    table: Table
    # The user's files, and the texts of secrets and configs, by where they go in the service's image.
    copies: dict[str, Path]
    texts: dict[str, str]
    modes: dict[str, int]


@dataclass(frozen=True)
class ComposeFile:
    # What a message calls it.
    source: str
    project: str
    # Each comes after those that it depends on.
    services: list[Service]
    archives: list[Path]
    # The service that a load is for.
    front: str
    # They are refused together with the images that cannot be had.
    problems: list[str]

    @property
    def port(self) -> int | None:
        return next((each.public.ports[0] for each in self.services if each.public.name == self.front), None)

    @property
    def port_variables(self) -> dict[str, str]:
        public = (service.public for service in self.services if service.public.published)
        ports = {
            each.name: each.published[f"{each.ports[0]}/tcp" if each.ports else min(each.published)] for each in public
        }
        return {f"TARE_PORT_{re.sub('[^A-Z0-9]', '_', name.upper())}": str(port) for name, port in ports.items()}


def read_seconds(text: str) -> float:
    """Go writes a duration as 1m30s."""
    return sum(float(number) * SECONDS[unit] for number, unit in re.findall(r"([\d.]+)(ms|µs|ns|h|m|s)", text))


def list_replicas(services: dict[str, Table]) -> dict[str, list[str]]:
    counts = {name: table.get("scale", table.get("deploy", {}).get("replicas", 1)) for name, table in services.items()}
    if not 0 < (total := sum(counts.values())) <= MOST_SERVICES:
        raise UsageError(f"it must start from 1 to {MOST_SERVICES} containers, and starts {total}")
    return {name: [name] if count == 1 else [f"{name}-{n + 1}" for n in range(count)] for name, count in counts.items()}


def expand_replicas(services: dict[str, Table]) -> dict[str, Table]:
    """Return a table for each container, with its `service`, after those that it depends on."""
    replicas, tables = list_replicas(services), dict[str, Table]()
    for service, table in services.items():
        needs = {
            name: how["condition"]
            for other, how in table.get("depends_on", {}).items()
            for name in replicas.get(other, [])
        }
        tables |= {name: table | {"depends_on": needs, "x-service": service} for name in replicas[service]}
    if len(tables) < sum(map(len, replicas.values())):
        raise UsageError("a replica has the name of another service")
    order = graphlib.TopologicalSorter({name: table["depends_on"] for name, table in tables.items()}).static_order()
    return {name: tables[name] for name in order}


def list_names(name: str, tables: dict[str, Table]) -> list[str]:
    table, links = tables[name], (link.partition(":") for other in tables.values() for link in other.get("links", []))
    aliases = [alias for linked, _, alias in links if linked == table["x-service"]]
    names = [name, table["x-service"], *aliases, table.get("container_name"), table.get("hostname")]
    return list(dict.fromkeys(filter(None, names)))


def parse_service(name: str, tables: dict[str, Table], options: Options, mounts: Mounts) -> Container:
    table, names = tables[name], list_names(name, tables)
    options.read(table)
    mounts.read(table)
    networks = networking.read_networks(table, mounts.project.table.get("networks", {}), names, options)
    host_names = list(dict.fromkeys([*names, *(alias for network in networks for alias in network.aliases)]))
    if odd := [each for each in host_names if not re.fullmatch(r"[\w.-]+", each, re.ASCII)]:
        raise UsageError(f"{odd[0]!r} is not a host name")
    mode, ports = networking.read_mode(table, options), networking.list_ports(table)
    if absent := set(options.joins.values()) - tables.keys():
        raise UsageError(f"it shares a namespace of {min(absent)}, which is not one container")
    awaited = {other["depends_on"].get(name) for other in tables.values()}
    health, is_job = table.get("healthcheck", {}), bool(table.get("x-job"))
    patience = read_seconds(health.get("start_period", "")) + health.get("retries", 3) * read_seconds(
        health.get("interval", "")
    )
    stays = ports or table.get("restart") in ("always", "unless-stopped") or "service_healthy" in awaited
    return Container(
        name=name,
        image=MAIN_IMAGE,
        host_names=host_names,
        ports=[int(port.partition("/")[0]) for port in ports if port.endswith("/tcp")],
        listens=list(dict.fromkeys([*ports, *networking.list_exposed(table.get("expose", []))])),
        volumes=list(mounts.volumes.values()),
        tmpfs=mounts.tmpfs,
        limits=options.limits,
        # A dollar sign of the user's names nothing of Tare's.
        options=[word.replace("$", "$$") for word in options.needed],
        networks=networks,
        network_mode=mode,
        joins=options.joins,
        extra_hosts=networking.list_extra_hosts(table),
        engine_keys=sorted(options.engine_keys),
        changes=options.changes,
        after_start=[other for other, condition in table["depends_on"].items() if condition == "service_started"],
        after_ready=[other for other, condition in table["depends_on"].items() if condition != "service_started"],
        completes="service_completed_successfully" in awaited or is_job,
        may_end=not stays,
        keeps_input_open=bool(table.get("stdin_open") or table.get("tty")),
        ready_within=max(JOB_SECONDS if is_job else Container.ready_within, patience),
    )


def choose_front(services: Sequence[Service], order: list[str]) -> str:
    """Return the first with a port that no other depends on, or else the first with a port."""
    needed = {name for each in services for name in each.table["depends_on"]}
    in_order = sorted(services, key=lambda each: order.index(each.table["x-service"]))
    return min((each.public.name for each in in_order if each.public.ports), key=needed.__contains__, default="")


def add_ports(services: list[Service], front: str) -> list[Service]:
    published = networking.publish({each.public.name: each.table for each in services}, filter(None, [front]))
    taken = {f"{outer}/{port.partition('/')[2]}" for each in published.values() for port, outer in each.items()}
    # Nothing else could tell at which numbers the ports are published.
    is_seen = any(
        each.public.network_mode == "host" or "host-gateway" in str(each.public.extra_hosts) for each in services
    )
    with_ports = []
    for service, old in ((each, each.public) for each in services):
        is_moved = is_seen and old.network_mode != "host"
        more = list(networking.publish_as_written(service.table, taken)) if is_moved else []
        keys = [*old.engine_keys, *(["the outer numbers of ports"] if more else [])]
        new = replace(old, published=published[old.name], options=[*old.options, *more], engine_keys=keys)
        if old.name == front and networking.is_for_localhost(service.table):
            new = replace(new, limits=old.limits | {"proxy": "on"})
        with_ports.append(replace(service, public=new))
    return with_ports


def parse_project(project: Project, source: str, archives: list[Path], ceilings: Mapping[str, int]) -> ComposeFile:
    tables, volume_names = expand_replicas(project.table.get("services") or {}), dict[str, str]()
    services, problems = [], []
    for name, table in tables.items():
        options = Options(name, ceilings, changes=list(project.changes))
        mounts = Mounts(project, options, volume_names)
        try:
            public = parse_service(name, tables, options, mounts)
        except UsageError as error:
            options.problems.append(str(error))
            public = Container(name=name, image=MAIN_IMAGE, host_names=[name])
            table = table | {"ports": []}
        services.append(Service(public, table, mounts.copies, mounts.texts, mounts.modes))
        problems += [f"{table['x-service']}: {problem}" for problem in options.problems]
    front = choose_front(services, list(project.table["services"]))
    return ComposeFile(source, project.table["name"], add_ports(services, front), archives, front, problems)
