"""The far ends of a run: a sandbox in a managed VM, and the peer of the network tests."""

import contextlib
import json
import os
import select
import signal
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tare_model.commands import fill
from tare_model.errors import TareError
from tare_model.manifest import Manifest
from tare_model.other_machines import Peer
from tare_model.serialization import encode
from tare_runner.machine.describe import describe_machine
from tare_runner.sandbox.instance import Instance
from tare_runner.sandbox.macvlan import Macvlan
from tare_runner.sandbox.sandbox import START_LIMIT, Sandbox
from tare_runner.sandbox.workspace import new_workspace

# This is what the agent says when it starts.
READY = b"\x1etare ready 0\n"
# A switch needs some seconds to learn of the two new cards.
PING_WAIT = 15


@dataclass(frozen=True)
class SandboxOrder:
    """What the near end asks for."""

    scratch: str
    peer: Peer | None
    # Whether the run has a benchmark that needs a disk.
    disk: bool


@contextlib.contextmanager
def make_sandbox(manifest: Manifest, order: SandboxOrder, linked: bool, at_peer: bool = False) -> Iterator[Sandbox]:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with new_workspace(Path(order.scratch)) as workspace:
        sandbox = Sandbox.best(manifest, workspace)
        if not sandbox.isolated:
            raise TareError(f"namespaces cannot be made: {sandbox.problem}")
        link = Macvlan(order.peer.address, order.peer.subnet, at_peer) if linked and order.peer else None
        yield replace(sandbox, link=link)


def check_machine(manifest: Manifest, order: SandboxOrder, _: list[str]) -> None:
    """Print what this machine is, once a sandbox has opened and the peer has answered."""
    with make_sandbox(manifest, order, linked=True) as sandbox, sandbox.open() as channel:
        machine = describe_machine(sandbox.workspace.path)
        if order.disk and not machine.scratch_is_disk:
            raise TareError(f"{order.scratch} is on {machine.scratch_filesystem}, which is not a disk")
        link = sandbox.link
        if link and channel.job(["ping", "-c", "1", "-w", str(PING_WAIT), link.peer_address], START_LIMIT).status:
            raise TareError(
                "the peer does not answer over the link. Each end adds a MAC address to its card, which Wi-Fi does not "
                "pass, and a hypervisor's switch only when told to."
            )
    print(json.dumps(encode(machine)))


def lend_sandbox(manifest: Manifest, order: SandboxOrder, options: list[str]) -> None:
    """Pass this connection's input and output to a new sandbox, and remove the sandbox when the input ends.

    The options are the name of the run, then `cable` for the link to the peer, and the `files` of a workload.
    """
    run, *rest = options
    files = "".join(option for option in rest if option != "cable")
    with make_sandbox(manifest, order, "cable" in rest) as sandbox, replace(sandbox, files=files).open() as channel:
        # The near end starts the engines, and cannot undo what they leave here.
        for engine in manifest.engines.values():
            if engine.undo and not engine.on_machine:
                sandbox.workspace.undo_with(fill(engine.undo, {**manifest.paths, "run": run}))
        os.write(1, READY)
        destinations = {0: channel.to_agent, channel.from_agent: 1}
        while True:
            for source in select.select(list(destinations), [], [])[0]:
                if not (data := os.read(source, 1 << 16)):
                    return
                while data:
                    data = data[os.write(destinations[source], data) :]


def serve_as_peer(manifest: Manifest, order: SandboxOrder, options: list[str]) -> None:
    """Serve until stopped. With the option `tied`, also stop when the input ends."""
    with make_sandbox(manifest, order, linked=True, at_peer=True) as sandbox, sandbox.open() as channel:
        Instance(sandbox, channel, []).start_peers(list(manifest.benchmarks.values()), list)
        os.write(1, READY)
        select.select([0, channel.from_agent] if "tied" in options else [channel.from_agent], [], [])
