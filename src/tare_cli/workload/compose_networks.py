"""A service's networks and ports."""

import itertools
import re
from collections.abc import Iterable, Iterator

from tare_cli.workload.compose_options import Options, spell
from tare_cli.workload.compose_parser import Table
from tare_model.container import Network
from tare_model.errors import UsageError

MOST_PORTS = 1000
# Tare's own peer listens below these.
SPARE_PORTS = 20000
IPAM_OPTIONS = {"subnet": "--subnet", "gateway": "--gateway", "ip_range": "--ip-range"}


def list_create_options(name: str, declared: Table, options: Options) -> Iterator[str]:
    if declared.get("external") or declared.get("driver", "bridge") != "bridge":
        options.changes.append(f"the network {name} is a new bridge")
        return
    yield from (option for key, option in (("internal", "--internal"), ("enable_ipv6", "--ipv6")) if declared.get(key))
    for pool in declared.get("ipam", {}).get("config", []):
        yield from (f"{option}={pool[key]}" for key, option in IPAM_OPTIONS.items() if key in pool)
    for key, value in declared.get("driver_opts", {}).items():
        if key == "com.docker.network.driver.mtu":
            yield f"--opt={key}={value}"
        else:
            options.changes.append(f"the network {name} is made without {key}")


def read_networks(table: Table, declared: Table, names: list[str], options: Options) -> list[Network]:
    """Return first the one that its ports are published on. `names` are its names on all of them."""
    networks = []
    joined = {name: place or {} for name, place in table.get("networks", {}).items()}
    for name, place in sorted(joined.items(), key=lambda item: -int(item[1].get("priority", 0))):
        addresses = [
            f"{flag}={place[key]}"
            for key, flag in (("ipv4_address", "--ip"), ("ipv6_address", "--ip6"))
            if key in place
        ]
        for key in sorted(place.keys() - {"aliases", "priority", "ipv4_address", "ipv6_address"}):
            options.leave_out(f"networks.{name}.{key}")
        creation = list(list_create_options(name, declared.get(name, {}), options))
        aliases = [*names, *place.get("aliases", [])]
        networks.append(Network(name=f"tare_{name}", options=creation, aliases=aliases, addresses=addresses))
        if name != "default" or creation:
            options.engine_keys.add("networks")
    return sorted(networks, key=lambda network: "--internal" in network.options)


def read_mode(table: Table, options: Options) -> str:
    mode: str = table.get("network_mode", "")
    if mode.startswith("service:"):
        options.joins["network"] = mode.removeprefix("service:")
        return ""
    if mode not in ("", "host", "none", "bridge", "default"):
        raise UsageError(f"network_mode is {mode}, which is not among the things that Tare starts")
    if mode == "none":
        options.engine_keys.add("network_mode")
    return mode


def list_extra_hosts(table: Table) -> list[str]:
    hosts = [re.sub(r"[=:]\[?([^\]]*)\]?$", r":\1", each, count=1) for each in table.get("extra_hosts", [])]
    if odd := [each for each in hosts if not re.fullmatch(r"[\w.-]+:[\w.:-]+", each, re.ASCII)]:
        raise UsageError(f"extra_hosts cannot have {odd[0]!r}")
    return hosts


def list_exposed(entries: Iterable[str]) -> list[str]:
    """Return them one by one, such as 80/tcp."""
    matches = filter(None, (re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?(?:/(\w+))?", str(each)) for each in entries))
    return [f"{n}/{each[3] or 'tcp'}" for each in matches for n in range(int(each[1]), int(each[2] or each[1]) + 1)]


def list_ports(table: Table) -> list[str]:
    """On the host's network nothing is published, so there `expose` serves as well."""
    ports = [f"{port['target']}/{port.get('protocol', 'tcp')}" for port in table.get("ports", [])]
    ports += list_exposed(table.get("expose", [])) if table.get("network_mode") == "host" else []
    if len(ports) > MOST_PORTS:
        raise UsageError(f"it publishes {len(ports)} ports, and the limit is {MOST_PORTS}")
    return list(dict.fromkeys(ports))


def is_for_localhost(table: Table) -> bool:
    """Return whether its first port is published only on loopback, which Docker serves by its userland proxy."""
    ports = table.get("ports", [])
    addresses = [port.get("host_ip", "") for port in ports if port["target"] == ports[0]["target"]]
    return bool(addresses) and all(each.startswith("127.") or each == "::1" for each in addresses)


def list_moved(table: Table) -> Iterator[tuple[int, str]]:
    """Yield each number that the file gives to a port on the machine, and that port."""
    for port in table.get("ports", []):
        if (outer := int(port.get("published", "").partition("-")[0] or 0)) not in (0, port["target"]):
            yield outer, f"{port['target']}/{port.get('protocol', 'tcp')}"


def publish(tables: dict[str, Table], first: Iterable[str]) -> dict[str, dict[str, int]]:
    """Return, by service, where a load reaches each port: at its own number, or if that is taken, at another."""
    order = list(dict.fromkeys([*first, *tables]))
    published: dict[str, dict[str, int]] = {name: {} for name in tables}
    taken: set[str] = set()
    wanted = {port for table in tables.values() for port in list_ports(table)}
    for name in order:
        for port in list_ports(tables[name]):
            inner, _, kind = port.partition("/")
            given = (outer for outer, each in list_moved(tables[name]) if each == port)
            free = (
                n for n in itertools.chain(given, itertools.count(SPARE_PORTS)) if f"{n}/{kind}" not in taken | wanted
            )
            published[name][port] = next(free) if port in taken else int(inner)
            taken.add(f"{published[name][port]}/{kind}")
    return published


def publish_as_written(table: Table, taken: set[str]) -> Iterator[str]:
    """Yield options for the file's own numbers, for a service that comes by the host's network."""
    for outer, port in list_moved(table):
        if (claim := f"{outer}/{port.partition('/')[2]}") not in taken:
            taken.add(claim)
            yield from spell("--publish", f"{outer}:{port}")
