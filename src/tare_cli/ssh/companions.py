"""The machines that take part in a run without being its host: the peer of the network tests, and a managed VM."""

import argparse
import contextlib
import ipaddress
import json
import secrets
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.catalog import Catalog
from tare_cli.planning import usable_platforms
from tare_cli.remote.board import Board, Outpost, build
from tare_cli.remote.link import Link
from tare_runner.channel import Broken, gist
from tare_model.errors import TareError, UsageError
from tare_runner.far_lab import connection
from tare_runner.lab import START_LIMIT
from tare_runner.plan import Request, layers
from tare_runner.workspace import DEFAULT_PARENT

# The peer may have gone meanwhile, and a finished run must not wait for it.
STOP_LIMIT = 10


def say(name: str, line: str) -> None:
    # In one write, as several machines speak at once. A closed pipe must not end a long run.
    with contextlib.suppress(OSError):
        print(f"{name}: {line}\n", end="", file=sys.stderr, flush=True)


def link_to(place: dict[str, Any]) -> Link:
    return Link(place["destination"], place["config"])


def config_of(given: argparse.Namespace) -> str | None:
    if given.ssh_config and not given.ssh_config.is_file():
        raise UsageError(f"{given.ssh_config} is not a file")
    return given.ssh_config and str(given.ssh_config.resolve())


def new_subnet() -> int:
    return 1 + secrets.randbelow(255)


def peer_of(catalog: Catalog, request: Request, given: argparse.Namespace) -> dict[str, Any]:
    if not any(catalog.benchmarks[request.host][name].get("network") for name in request.benchmarks):
        raise UsageError("no benchmark of this run is a network test, so --peer would do nothing")
    if not catalog.machine.root:
        raise UsageError("--peer needs root, to add a network card to the link")
    link = Link(given.peer, config_of(given))
    address = given.peer_address or "".join(link.output([*link.ssh(), 'echo "$SSH_CONNECTION"']).split()[2:3])
    try:
        if ipaddress.ip_address(address).is_loopback:
            raise ValueError
    except ValueError:
        raise UsageError(f"'{address}' is not the peer's address on a link. Give that with --peer-address.") from None
    return {"destination": link.destination, "config": link.config, "address": address, "subnet": new_subnet()}


def named(catalog: Catalog, request: Request, given: argparse.Namespace) -> Request:
    managed = [one for one in request.platforms if any(catalog.engines[name]["managed"] for name in layers(one))]
    if given.vm and not managed:
        if given.platforms:
            raise UsageError("no platform of this run uses --vm. Add vm, or a stack such as vm+docker.")
        request = replace(request, platforms=[*request.platforms, "vm"])
    if managed and given.platforms and not given.vm:
        raise UsageError(f"{managed[0]} needs --vm HOST")
    if given.peer_address and not given.peer:
        raise UsageError("--peer-address needs --peer")
    if given.ssh_config and not (given.ssh or given.peer or given.vm):
        raise UsageError("no machine is reached over SSH, so --ssh-config would do nothing")
    vm = {"destination": given.vm, "config": config_of(given)} if given.vm else None
    return replace(request, vm=vm, peer=peer_of(catalog, request, given) if given.peer else None)


def orders(catalog: Catalog, request: Request, scratch: Path | str, disk: bool = False) -> str:
    """What the far end's verbs take."""
    peer = request.peer and {name: request.peer[name] for name in ("address", "subnet")}
    disk = disk and any(catalog.benchmarks[request.host][name]["disk"] for name in request.benchmarks)
    return json.dumps({"scratch": str(scratch), "peer": peer, "disk": disk})


def supply_peer(catalog: Catalog, request: Request) -> tuple[Board, list[str]]:
    """The peer, and the command that serves there. It may be of another architecture."""
    assert request.peer
    board = Board.reach(link_to(request.peer))
    tests = [name for name in request.benchmarks if catalog.benchmarks[request.host][name].get("network")]
    outpost = build(
        replace(request, host=board.catalog(catalog).this_host(), benchmarks=tests, neighbour=None), [], True
    )
    board.supply(outpost, lambda line: say(board.link.destination, line))
    return board, outpost.command("peer", orders(catalog, request, DEFAULT_PARENT))


def checked(link: Link, outpost: Outpost, order: str) -> dict[str, Any]:
    return dict(json.loads(link.output(link.as_root(*outpost.command("check", order)))))


@contextlib.contextmanager
def with_peer(catalog: Catalog, request: Request, scratch: Path) -> Iterator[Request]:
    """The peer serves while this connection is open, which outlasts a dropped link since it says nothing."""
    if not request.peer:
        yield request
        return
    # An earlier attempt's peer may not have noticed that it was left.
    request = replace(request, peer=request.peer | {"subnet": new_subnet()})
    board, command = supply_peer(catalog, request)
    tied = board.link.as_root(*command, "tied", watchful=False)
    with connection(tied, STOP_LIMIT) as (channel, _):
        try:
            channel.expect("ready", START_LIMIT)
        except Broken as error:
            raise TareError(
                f"{board.link.destination} cannot be the peer: {gist(error.output) or error.cause}"
            ) from None
        own = build(request, usable_platforms(catalog, request), None)
        done = subprocess.run([own.program, "check", orders(catalog, request, scratch)], capture_output=True, text=True)
        if done.returncode:
            raise TareError(gist(done.stderr))
        yield request


def with_vm(catalog: Catalog, request: Request) -> Request:
    if not request.vm:
        return request
    board = Board.reach(link_to(request.vm))
    name = board.link.destination
    if board.facts["architecture"] != catalog.machine.architecture:
        raise UsageError(
            f"{name} is {board.facts['architecture']} and this machine is not, so this cannot be its native. "
            "Run Tare on the VM's own host, or name a run of that hardware with --baseline."
        )
    outpost = build(request, usable_platforms(catalog, request), None)
    board.supply(outpost, lambda line: say(name, line))
    order = orders(catalog, request, DEFAULT_PARENT, disk=True)
    found = checked(board.link, outpost, order)
    if (before := request.vm.get("machine", found)) != found:
        changed = ", ".join(
            f"{key} was {value} and is {found.get(key)}" for key, value in before.items() if found.get(key) != value
        )
        raise TareError(f"{name} has changed since this run began, and samples must not be mixed: {changed}")
    return replace(
        request, vm=request.vm | {"machine": found, "command": board.link.as_root(*outpost.command("lab", order))}
    )


@contextlib.contextmanager
def attending(catalog: Catalog, request: Request, scratch: Path) -> Iterator[Request]:
    """For a run on this machine."""
    with with_peer(catalog, request, scratch) as served:
        yield with_vm(catalog, served)
