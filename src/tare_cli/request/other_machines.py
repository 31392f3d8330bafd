"""Puts the machines of --ssh, --peer and --vm in the request. Nothing here connects to them."""

import secrets

from tare_cli.request.target import Target
from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.other_machines import ManagedVm, OtherMachines, Peer


def resolve_ssh_config(flags: Flags) -> str | None:
    if not flags.ssh_config:
        return None
    if not flags.ssh_config.is_file():
        raise UsageError(f"{flags.ssh_config} is not a file")
    return str(flags.ssh_config.resolve())


def choose_subnet() -> int:
    return 1 + secrets.randbelow(255)


def choose_other_machines(flags: Flags, host: str, benchmarks: list[str], target: Target) -> OtherMachines:
    if flags.peer_address and not flags.peer:
        raise UsageError("--peer-address needs --peer")
    if flags.ssh_config and not (flags.ssh or flags.peer or flags.vm):
        raise UsageError("no machine is reached over SSH, so --ssh-config would do nothing")
    config, peer = resolve_ssh_config(flags), None
    if flags.peer:
        if not target.network_benchmarks(host, benchmarks):
            raise UsageError("no benchmark of this run is a network test, so --peer would do nothing")
        if not target.machine.capabilities.is_root:
            raise UsageError("--peer needs root, to add a network card to the link")
        peer = Peer(destination=flags.peer, config=config, address=flags.peer_address or "", subnet=choose_subnet())
    return OtherMachines(
        ssh=target.machine.destination if flags.ssh else None,
        peer=peer,
        vm=ManagedVm(destination=flags.vm, config=config) if flags.vm else None,
    )
