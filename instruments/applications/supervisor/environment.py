"""What an application's processes are told about where the others are."""

import re

from containers import Place

LOOPBACK = "127.0.0.1"


def cyclone(own: str, addresses: list[str], most: int) -> str:
    """Cyclone DDS asks only these addresses, and never multicasts, so discovery cannot leave the run."""
    peers = "".join(f'<Peer address="{address}"/>' for address in sorted(set(addresses)))
    return (
        f'<General><Interfaces><NetworkInterface address="{own}"/></Interfaces>'
        "<AllowMulticast>false</AllowMulticast></General>"
        f"<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>{most}"
        f"</MaxAutoParticipantIndex><Peers>{peers}</Peers></Discovery>"
        '<Internal><SocketReceiveBufferSize max="16MB"/></Internal>'
    )


def environment(groups: list[list[str]], places: list[Place], number: int) -> dict[str, str]:
    together = len({place.network for place in places}) == 1
    addresses = [LOOPBACK if together else place.address for place in places]
    hosts = {
        f"TARE_HOST_{re.sub(r'[^A-Z0-9]', '_', name.upper())}": address
        for group, address in zip(groups, addresses, strict=True)
        for name in group
    }
    # A process takes the first free port, and each port is asked.
    most = 1 + (sum(map(len, groups)) if together else max(map(len, groups)))
    return {
        "HOME": "/scratch/work",
        "LC_ALL": "C",
        "CYCLONEDDS_URI": cyclone(addresses[number], addresses, most),
    } | hosts
