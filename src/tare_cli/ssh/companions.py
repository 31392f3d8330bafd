"""The machines that take part in a run without being its host: the peer of the network tests, and a managed VM."""

import contextlib
import ipaddress
import json
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tare_cli.request.build import Plan
from tare_cli.request.other_machines import choose_subnet
from tare_cli.request.target import Target
from tare_cli.ssh.board import Board, RemoteBuild, build_remote
from tare_cli.ssh.link import Link
from tare_cli.sudo.helper import as_root, as_user
from tare_model.errors import TareError, UsageError
from tare_model.machine import Machine
from tare_model.request import Request
from tare_model.serialization import decode, encode
from tare_model.settings import DEFAULT_SCRATCH
from tare_model.setup import compare_json
from tare_runner.sandbox.channel import PlatformBroken, last_lines
from tare_runner.sandbox.sandbox import START_LIMIT
from tare_runner.sandbox.ssh import connection

# The peer may have gone meanwhile, and a finished run must not wait more seconds than this for it.
STOP_LIMIT = 10


def is_link_address(address: str) -> bool:
    try:
        return not ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False


def locate_peer(plan: Plan) -> Plan:
    """Return the plan with the peer's address. Unless the user gave that, it is the one that SSH reaches."""
    if not (peer := plan.request.machines.peer):
        return plan
    link = Link(peer.destination, peer.config)
    address = peer.address or "".join(link.last_line([*link.ssh_command(), 'echo "$SSH_CONNECTION"']).split()[2:3])
    if not is_link_address(address):
        raise UsageError(f"'{address}' is not the peer's address on a link. Give that with --peer-address.")
    return replace(plan, request=plan.request.with_options(peer=replace(peer, address=address)))


def sandbox_argument(request: Request, scratch: Path | str, needs_disk: bool = False) -> str:
    """Return what the verbs `check`, `lab` and `peer` of tare_runner.remote take."""
    return json.dumps({"scratch": str(scratch), "peer": encode(request.machines.peer), "disk": needs_disk})


def install_peer(target: Target, request: Request) -> tuple[Board, list[str]]:
    """Return the peer, and the command that serves there. It may be of another architecture than the target."""
    assert request.machines.peer
    board = Board.reach(Link(request.machines.peer.destination, request.machines.peer.config))
    benchmarks = target.network_benchmarks(request.host, request.benchmarks)
    served = replace(request, host=Target(target.catalog, board.machine).host, benchmarks=benchmarks)
    build = build_remote(served, [], realtime_limit=True)
    board.install(build)
    return board, build.command("peer", sandbox_argument(request, DEFAULT_SCRATCH))


def check_machine(link: Link, build: RemoteBuild, argument: str) -> Machine:
    """Return what the machine is, once a sandbox has opened there and any peer has answered it."""
    return decode(Machine, json.loads(link.last_line(link.root_command(*build.command("check", argument)))))


@contextlib.contextmanager
def connect_peer(target: Target, request: Request, scratch: Path) -> Iterator[Request]:
    """The peer serves while this connection is open. It says nothing, so it outlasts a dropped link."""
    if not request.machines.peer:
        yield request
        return
    # An earlier attempt's peer may not have noticed that it was left.
    request = request.with_options(peer=replace(request.machines.peer, subnet=choose_subnet()))
    board, command = install_peer(target, request)
    with connection(board.link.root_command(*command, "tied", keep_alive=False), STOP_LIMIT) as (channel, _):
        try:
            channel.expect("ready", START_LIMIT)
        except PlatformBroken as error:
            cause = last_lines(error.output) or error.cause
            raise TareError(f"{board.link.destination} cannot be the peer: {cause}") from None
        program = build_remote(request, target.platforms_to_fetch(request)).program
        check = as_root(
            subprocess.run, [program, "check", sandbox_argument(request, scratch)], capture_output=True, text=True
        )
        if check.returncode:
            raise TareError(last_lines(check.stderr))
        yield request


def prepare_vm(target: Target, request: Request) -> Request:
    """Return the request with what the VM is, and the command that opens a sandbox in it."""
    if not (vm := request.machines.vm):
        return request
    board = Board.reach(Link(vm.destination, vm.config))
    if board.machine.architecture != target.machine.architecture:
        raise UsageError(
            f"{vm.destination} is {board.machine.architecture} and this machine is not, so this cannot be its native. "
            "Run Tare on the VM's own host, or name a run of that hardware with --baseline."
        )
    build = build_remote(request, target.platforms_to_fetch(request))
    board.install(build)
    needs_disk = any(target.catalog.benchmarks[request.host][name].disk for name in request.benchmarks)
    argument = sandbox_argument(request, DEFAULT_SCRATCH, needs_disk)
    machine = check_machine(board.link, build, argument)
    if vm.machine and vm.machine != machine:
        changes = ", ".join(map(str, compare_json(encode(vm.machine), encode(machine))))
        raise TareError(f"{vm.destination} has changed since this run began, and samples must not be mixed: {changes}")
    command = as_user(board.link.root_command(*build.command("lab", argument)))
    return request.with_options(vm=replace(vm, machine=machine, command=command))


@contextlib.contextmanager
def connect_companions(target: Target, request: Request, scratch: Path) -> Iterator[Request]:
    """Make the peer and the VM ready, if a run on this machine has them."""
    with connect_peer(target, request, scratch) as connected:
        yield prepare_vm(target, connected)
