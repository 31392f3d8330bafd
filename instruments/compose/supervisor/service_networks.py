"""Lets the services reach each other: on the engine's own networks, or by files of hosts where it has none."""

import os
import socket
import subprocess
from pathlib import Path
from typing import Any

from containers import Place
from environment import LOOPBACK
from service_files import call

# Tare's own networks are all in 198.18.0.0/15.
APART, GATEWAY, PEER = "198.18.128.{}", "198.18.128.254", "198.18.0.2"
# In /proc/net, the states of a socket that waits for others.
LISTENING = {"tcp": "0A", "tcp6": "0A", "udp": "07", "udp6": "07"}


def list_open_ports(process: int) -> set[str]:
    """Return them for the process's whole network namespace."""
    tables = {name: Path(f"/proc/{process}/net/{name}") for name in LISTENING}
    return {
        f"{int(local.rpartition(':')[2], 16)}/{name[:3]}"
        for name, table in tables.items()
        if table.exists()
        for _, local, _, state, *_ in map(str.split, table.read_text().splitlines()[1:])
        if state == LISTENING[name]
    }


def find_own_address() -> str:
    """Return the one that a load calls. Connecting a UDP socket sends nothing."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((PEER, 9))
        return str(probe.getsockname()[0])


class Networks:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.services, self.client, self.is_shared = plan["services"], plan["client"], plan["shares_network"]
        # On a shared network, a service whose port is taken gets a namespace of its own.
        self.can_part = self.is_shared and not self.client
        self.record = Path(f"{plan['volumes']}.apart")
        clashing = self.record.read_text().split() if self.record.exists() else plan["clashing"]
        self.apart: set[str] = set(clashing) if self.can_part else set()
        self.numbers = {service["name"]: number for number, service in enumerate(self.services, 1)}

    def create(self) -> None:
        for name in self.apart:
            self.wire(name)
        for name, network in {each["name"]: each for service in self.services for each in service["networks"]}.items():
            if subprocess.run([*self.client, "network", "inspect", name], capture_output=True, check=False).returncode:
                call(
                    f"the network {name} could not be made",
                    *self.client,
                    "network",
                    "create",
                    *network["options"],
                    name,
                )

    def find_home(self, service: dict[str, Any]) -> int:
        """Return the number of the service whose network it is on, counted from 1."""
        return self.numbers[service["network_owner"]]

    def is_apart(self, service: dict[str, Any]) -> bool:
        return service["network_owner"] in self.apart

    def prefix(self, service: dict[str, Any]) -> list[str]:
        return ["nsenter", f"--net=/run/netns/tare{self.find_home(service)}"] if self.is_apart(service) else []

    def connect(self, places: list[Place]) -> None:
        addresses = {}
        for service, place in zip(self.services, places, strict=True):
            for network in service["networks"][1:]:
                options = [*(f"--alias={alias}" for alias in network["aliases"]), *network["addresses"]]
                command = [*self.client, "network", "connect", *options, network["name"], service["container"]]
                call(f"{service['name']} could not join its network", *command)
            shared = APART.format(self.find_home(service)) if self.is_apart(service) else LOOPBACK
            addresses[service["name"]] = shared if self.is_shared else place.address
        for service in self.services:
            if service["hosts"]:
                self.write_hosts(service, addresses)

    def write_hosts(self, reader: dict[str, Any], addresses: dict[str, str]) -> None:
        outside = GATEWAY if self.is_apart(reader) else LOOPBACK
        machine = outside if self.is_shared or not reader["extra_hosts"] else find_own_address()
        lines = [f"{LOOPBACK} localhost"]
        for name, _, address in (each.partition(":") for each in reader["extra_hosts"]):
            lines.append(f"{address.replace('host-gateway', machine)} {name}")
        for service in self.services:
            lines.append(" ".join([addresses[service["name"]].replace(LOOPBACK, outside), *service["host_names"]]))
        Path(reader["hosts"]).write_text("\n".join(lines) + "\n")

    def wire(self, name: str) -> None:
        """Make a namespace, with a routed link to the one around it."""
        what, card, address = (
            f"{name} could not be given a network",
            f"tare{self.numbers[name]}",
            APART.format(self.numbers[name]),
        )
        if os.path.exists(f"/run/netns/{card}"):
            return
        Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
        outside = [
            f"netns add {card}",
            f"link add {card} type veth peer name eth0 netns {card}",
            f"address add {GATEWAY}/32 dev {card}",
            f"link set {card} up",
            f"route add {address}/32 dev {card}",
        ]
        inside = ["link set lo up", f"address add {address}/32 dev eth0", "link set eth0 up"]
        inside.append(f"route add default via {GATEWAY} dev eth0 onlink")
        call(what, "ip", "-batch", "-", text="\n".join(outside) + "\n")
        call(what, "nsenter", f"--net=/run/netns/{card}", "ip", "-batch", "-", text="\n".join(inside) + "\n")

    def forward_ports(self) -> None:
        """Lead a load to the services that are apart. The rules keep no state, so other traffic is not tracked."""
        if not any(service["published"] for service in self.services if self.is_apart(service)):
            return
        inward, outward, outer_address = [], [], find_own_address()
        for service in self.services:
            address = APART.format(self.find_home(service))
            for port, outer in service["published"].items() if self.is_apart(service) else []:
                inner, _, kind = port.partition("/")
                arriving = f"ip saddr != {APART.format(0)}/24 ip daddr {outer_address} {kind} dport {outer}"
                inward.append(f"{arriving} ip daddr set {address} {kind} dport set {inner}")
                leaving = f"ip saddr {address} ip daddr != {APART.format(0)}/24 {kind} sport {inner}"
                outward.append(f"{leaving} ip saddr set {outer_address} {kind} sport set {outer}")
        lines = ["add table ip tare", "flush table ip tare"]
        for hook, rules in (("prerouting", inward), ("postrouting", outward)):
            lines.append(f"add chain ip tare {hook} {{ type filter hook {hook} priority raw; }}")
            lines += [f"add rule ip tare {hook} {rule}" for rule in rules]
        call("a port could not be published", "nft", "; ".join(lines))

    def find_clashing(self, processes: list[int], known: set[str]) -> set[str]:
        """With every service apart, return those that must stay so. One that a load reaches has the first claim."""
        taken, clashing = set[str](), set(known)
        for service, process in sorted(
            zip(self.services, processes, strict=True), key=lambda pair: not pair[0]["ports"]
        ):
            if service["name"] == service["network_owner"] and service["name"] not in known:
                if taken.isdisjoint(ports := list_open_ports(process)):
                    taken |= ports
                else:
                    clashing.add(service["name"])
        self.record.write_text(" ".join(clashing))
        return clashing
