"""Which way a paused tool gets its turns. The lines are stand-ins: checks/integration/test_pauses.py has real ones."""

import os
from types import SimpleNamespace

import pytest

from fake_machine import FakeSandbox, World, make_request, run
from tare_model.entries import Sample
from tare_runner.sandbox.direct_line import DirectLine
from tare_runner.schedule.pausing import choose_direct_seconds, find_fastest_cpu

SLICES = {"seconds": 2, "turns": 1, "pause": 0.004, "directPause": 0.001}
REQUEST = make_request(schedule="slices", platforms=["native", "box"], rounds=1)


def run_with_lines(folder, monkeypatch, reachable, **slices):
    """Return each direct turn's platform and length, and the CPUs that the runner had meanwhile."""
    turns = []

    def if_reachable(channel, proc, cleanup):
        def give_turn(seconds, limit):
            turns.append((channel.platform, seconds, os.sched_getaffinity(0)))
            return channel.give_turn(limit)

        return SimpleNamespace(give_turn=give_turn) if channel.platform in reachable else None

    monkeypatch.setattr(FakeSandbox, "proc_folder", lambda *_: "/proc")
    monkeypatch.setattr(DirectLine, "if_reachable", if_reachable)
    journal = run(folder, World(), REQUEST, work={"slices": SLICES | slices})
    assert len(list(journal.select(Sample))) == 2
    return sorted(turns)


@pytest.mark.parametrize("one_cpu", [True, False])
def test_every_turn_but_the_first_is_direct_and_the_runner_gets_its_cpus_back(tmp_path, monkeypatch, one_cpu):
    allowed = os.sched_getaffinity(0)
    turns = run_with_lines(tmp_path, monkeypatch, {"native", "box"}, oneCpu=one_cpu)
    cpus = {find_fastest_cpu()} if one_cpu else allowed
    assert turns == [("box", 0.001, cpus)] * 2 + [("native", 0.001, cpus)] * 2
    assert os.sched_getaffinity(0) == allowed


def test_no_turn_is_direct_if_one_platform_is_out_of_reach(tmp_path, monkeypatch):
    assert run_with_lines(tmp_path, monkeypatch, {"native"}) == []


@pytest.mark.parametrize(
    ("direct_pause", "reads_energy", "expected"), [(0.001, False, 0.001), (0.001, True, 0.004), (0, False, 0.004)]
)
def test_direct_turns_are_shorter_unless_energy_is_read(direct_pause, reads_energy, expected):
    assert choose_direct_seconds(SimpleNamespace(pause=0.004, direct_pause=direct_pause), reads_energy) == expected
