"""A veth pair from the machine's own network to the peer. The user's own engine, and its native, send through one."""

import secrets
import socket
from dataclasses import dataclass


@dataclass(frozen=True)
class MachineLink:
    # The third byte of its addresses, which are from the range that RFC 2544 sets aside for benchmarks.
    subnet: int

    @classmethod
    def unused(cls) -> "MachineLink":
        cards = {name for _, name in socket.if_nameindex()}
        return secrets.choice([link for link in map(cls, range(1, 255)) if link.card not in cards])

    @property
    def card(self) -> str:
        return f"tare-link{self.subnet}"

    @property
    def own_address(self) -> str:
        return f"198.18.{self.subnet}.1"

    @property
    def peer_address(self) -> str:
        return f"198.18.{self.subnet}.2"
