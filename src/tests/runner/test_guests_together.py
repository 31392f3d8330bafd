"""Guests that are up at once must fit in free memory, and must not be pinned to the same CPUs."""

from dataclasses import replace
from pathlib import Path

import pytest

from fake_machine import MACHINE, FakeChannel, FakeSandbox, World, make_manifest, make_request, run
from tare_model.machine import Capabilities, Privilege
from tare_model.neighbour import Neighbour, NeighbourLoad
from tare_model.platform import Platform
from tare_runner.conditions.neighbour import start_neighbour
from tare_runner.sandbox.workspace import Workspace


@pytest.mark.parametrize(("free_mib", "alone"), [(7800, 0), (3000, 1)])
def test_guests_take_turns_only_in_memory_that_is_free(tmp_path: Path, free_mib: int, alone: int) -> None:
    machine = replace(MACHINE, capabilities=Capabilities(memory_mib=8000, free_memory_mib=free_mib))
    request = make_request(platforms=["native", "guest", "guest:second"], guest_memory=2048, schedule="slices")
    run(tmp_path, World(), request, machine)
    assert (tmp_path / "results/journal.jsonl").read_text().count("do not fit beside the others") == alone


def test_a_neighbours_guest_may_not_pin_its_cpus(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    lines: list[str] = []
    send = FakeChannel.send
    monkeypatch.setattr(FakeChannel, "send", lambda channel, line: (lines.append(line), send(channel, line)))
    manifest = make_manifest(make_request())
    (guest,) = Platform("guest").stack(manifest.engines)
    engines = [replace(guest, run=["guest", "--may-pin=$guest_may_pin"])]
    sandbox = FakeSandbox(manifest, Workspace(tmp_path), Privilege.ROOT, sizes={}, emulated=False)
    sandbox.workspace.reset()
    with start_neighbour(sandbox, engines, Neighbour.parse("cpu"), NeighbourLoad.for_machine("cpu", MACHINE)):
        assert any("--may-pin=no" in line for line in lines)
