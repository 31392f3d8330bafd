"""The far ends of a run: a lab in a managed VM, and the peer of the network tests."""

import contextlib
import json
import os
import select
import signal
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_runner import machine
from tare_runner.cable import Cable
from tare_model.errors import TareError
from tare_runner.lab import START_LIMIT, Lab
from tare_runner.manifest import Manifest
from tare_runner.obstacles import NOT_DISKS
from tare_runner.platforms import Platform
from tare_runner.workspace import new_workspace

# As the agent says it.
READY = b"\x1etare ready 0\n"
# For a switch to learn of the two new cards.
PING_WAIT = 15


@contextlib.contextmanager
def lab_of(manifest: Manifest, given: dict[str, Any], cabled: bool, at_peer: bool = False) -> Iterator[Lab]:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with new_workspace(Path(given["scratch"])) as workspace:
        lab = Lab.best(manifest, workspace)
        if not lab.isolated:
            raise TareError(f"namespaces cannot be made: {lab.obstacle}")
        yield replace(lab, cable=Cable(given["peer"]["address"], given["peer"]["subnet"], at_peer)) if cabled else lab


def check(manifest: Manifest, given: dict[str, Any], _: list[str]) -> None:
    """Prints what this machine is, once a lab has opened and the peer has answered."""
    with lab_of(manifest, given, bool(given["peer"])) as lab, lab.open() as channel:
        found = machine.describe(lab.workspace.path)
        if given["disk"] and found["scratch_filesystem"] in NOT_DISKS:
            raise TareError(f"{given['scratch']} is on {found['scratch_filesystem']}, which is not a disk")
        if lab.cable and channel.job(["ping", "-c", "1", "-w", str(PING_WAIT), lab.cable.peer], START_LIMIT).status:
            raise TareError(
                "the peer does not answer over the link. Each end adds a MAC address to its card, which Wi-Fi does not "
                "pass, and a hypervisor's switch only when told to."
            )
    print(json.dumps(found))


def lend(manifest: Manifest, given: dict[str, Any], options: list[str]) -> None:
    """Passes this connection's input and output to a new lab, and removes the lab when the input ends."""
    with lab_of(manifest, given, "cable" in options) as lab, lab.open() as channel:
        os.write(1, READY)
        onward = {0: channel.to_agent, channel.from_agent: 1}
        while True:
            for source in select.select(list(onward), [], [])[0]:
                if not (data := os.read(source, 1 << 16)):
                    return
                while data:
                    data = data[os.write(onward[source], data) :]


def answer(manifest: Manifest, given: dict[str, Any], options: list[str]) -> None:
    """Serves until it is stopped, or if it is `tied`, until its input ends."""
    with lab_of(manifest, given, cabled=True, at_peer=True) as lab, lab.open() as channel:
        benchmarks = [manifest.benchmark(name, "smoke") for name in manifest.data["benchmarks"]]
        Platform(lab, channel, []).start_peers(benchmarks, list)
        os.write(1, READY)
        select.select([0] * ("tied" in options) + [channel.from_agent], [], [])
