"""Gives a sandbox its own network card on a real link, so that no address, route or rule of the machine changes."""

import json
import subprocess
import time
from dataclasses import dataclass

from tare_runner.sandbox.channel import PlatformBroken, last_lines

# After a boot, the link may not have its address yet.
LINK_WAIT = 30


@dataclass(frozen=True)
class Macvlan:
    # The peer's own address, which says on both machines which link is meant.
    towards: str
    # Runs that share a network keep apart by this.
    subnet: int
    at_peer: bool = False

    @property
    def peer_address(self) -> str:
        return f"198.18.{self.subnet}.2"

    @property
    def measured_address(self) -> str:
        return f"198.18.{self.subnet}.1"

    def find_device(self, ip: str) -> str:
        """Return the name of the machine's card on the link."""
        deadline = time.monotonic() + LINK_WAIT
        while True:
            done = subprocess.run(
                [ip, "-json", "route", "get", "fibmatch", self.towards], capture_output=True, text=True
            )
            route = json.loads(done.stdout)[0] if done.returncode == 0 else {}
            if (
                (route.get("type") == "local") == self.at_peer
                and "gateway" not in route
                and route.get("dev", "lo") != "lo"
            ):
                return str(route["dev"])
            if route or time.monotonic() > deadline:
                fault = "is on none of the peer's network cards" if self.at_peer else "is not a neighbour on any link"
                raise PlatformBroken(f"{self.towards} {fault}", done.stderr)
            time.sleep(1)

    def attach(self, ip: str, nsenter: str, pid: int) -> None:
        """Add the card to the network namespace of a process."""
        inside = [nsenter, f"--net=/proc/{pid}/ns/net", ip]
        own, other = self.measured_address, self.peer_address
        if self.at_peer:
            own, other = other, own
        commands = [
            [ip, "link", "add", "link", self.find_device(ip), "name", "cable", "netns", str(pid), "type", "macvlan"],
            [*inside, "address", "add", f"{own}/24", "dev", "cable"],
            [*inside, "link", "set", "cable", "multicast", "off", "up"],
        ]
        if self.at_peer:
            # Guests have addresses of their own.
            commands.append([*inside, "route", "add", "198.19.0.0/16", "via", other])
        for command in commands:
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                raise PlatformBroken(f"no macvlan card could be made ({last_lines(done.stderr)})", done.stderr)
