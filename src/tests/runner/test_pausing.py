"""Turns within a slice, on a machine whose platforms answer as each test says."""

import itertools
import os
from collections import Counter
from dataclasses import replace

import pytest

from fake_machine import MACHINE, World, make_request, run, vary
from tare_model.entries import Failure, Sample, ScheduleNote
from tare_runner.schedule.pausing import find_fastest_cpu

PAUSED = {"slices": {"seconds": 2, "turns": 2, "pause": 0.005}}
REQUEST = make_request(schedule="slices", platforms=["native", "native:control", "box"], rounds=1)


def events(world, *kinds):
    return [(platform, event) for platform, event in world.events if event in kinds and platform != "rehearsal"]


def raw(folder, entry):
    return (folder / "results" / entry.raw).read_text()


def test_every_platform_has_one_turn_before_any_has_the_next_and_the_order_is_shuffled(tmp_path):
    journal = run(tmp_path, world := World(pauses=lambda _: [""] * 9), REQUEST, work=PAUSED)
    turns = [platform for platform, _ in events(world, "work")]
    cycles = [tuple(turns[start : start + 3]) for start in range(0, len(turns), 3)]
    assert [sorted(cycle) for cycle in cycles] == [sorted(REQUEST.platforms)] * 20
    assert len(set(cycles)) > 3
    # A platform's time is that of its own turns.
    assert [(sample.slices, sample.seconds) for sample in journal.select(Sample)] == [(2, 20)] * 3


def test_a_line_that_a_pause_cuts_is_whole_in_the_raw_output(tmp_path):
    journal = run(tmp_path, World(pauses=lambda _: ["one li", "ne\n"]), REQUEST, work=PAUSED)
    assert raw(tmp_path, next(journal.select(Sample))).count("\none line\n") == 2


def test_no_platform_tidies_or_begins_again_while_a_slower_one_is_in_its_slice(tmp_path):
    world = World(pauses=lambda platform: [""] * (5 if platform == "box" else 1))
    run(tmp_path, world, REQUEST, work=PAUSED | {"disk": True})
    assert [event for _, event in events(world, "work", "tidy")] == (["work"] * (2 + 2 + 6) + ["tidy"] * 3) * 2


@pytest.mark.parametrize(
    ("box_pauses", "box_ends", "cause"),
    [
        (["begun\n"], (3, "", 1), "ended with status 3: begun"),
        (itertools.repeat("begun\n"), 1, "hung: no end after 9 s"),
    ],
)
def test_a_tool_that_fails_or_never_ends_fails_alone_and_keeps_its_output(tmp_path, box_pauses, box_ends, cause):
    world = World(
        tool=lambda platform, _: box_ends if platform == "box" else 1,
        pauses=lambda platform: box_pauses if platform == "box" else [""],
    )
    journal = run(tmp_path, world, vary(REQUEST, timeout=9), work=PAUSED)
    [failure] = journal.select(Failure)
    assert (failure.case, cause in failure.cause) == ("box", True)
    assert "begun\n" in raw(tmp_path, failure)
    assert [sample.slices for sample in journal.select(Sample)] == [2, 2]


@pytest.mark.parametrize(("platform", "mib", "turns"), [("box", 32, 6), ("box", 33, 2), ("guest", 7, 2)])
def test_a_tool_pauses_only_if_all_its_copies_fit_in_memory(tmp_path, platform, mib, turns):
    machine = replace(MACHINE, memory_gib=0.125)
    request = vary(REQUEST, platforms=["native", platform])
    journal = run(tmp_path, world := World(), request, machine, work=PAUSED | {"memory": [str(mib)]})
    assert Counter(events(world, "work"))["native", "work"] == turns
    assert any("does not pause" in note.text for note in journal.select(ScheduleNote)) == (turns == 2)


def test_a_resumed_run_pauses_as_the_first_part_did(tmp_path):
    def interrupt(platform, benchmark):
        if platform == "box":
            raise KeyboardInterrupt
        return 1

    machine, large = replace(MACHINE, memory_gib=8), PAUSED | {"memory": ["1"]}
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, World(tool=interrupt), REQUEST, machine, work=large)
    journal = run(tmp_path, world := World(), REQUEST, machine, work=large)
    assert Counter(events(world, "work"))["native", "work"] == 6
    assert not list(journal.select(ScheduleNote))


def test_the_benchmarks_that_take_most_memory_run_last(tmp_path):
    request = vary(REQUEST, platforms=["native"], benchmarks=["large", "small"])
    journal = run(tmp_path, World(), request, large={"memory": ["2"]})
    assert [sample.benchmark for sample in journal.select(Sample)] == ["small", "large"]


@pytest.mark.parametrize(("speeds", "expected"), [({}, 2), ({0: 2400, 1: 2400, 2: 1800, 3: 3000}, 1)])
def test_the_cpu_is_the_last_of_the_fastest_that_the_runner_may_use(tmp_path, monkeypatch, speeds, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})
    for cpu, speed in speeds.items():
        (tmp_path / f"cpu{cpu}/cpufreq").mkdir(parents=True)
        (tmp_path / f"cpu{cpu}/cpufreq/cpuinfo_max_freq").write_text(f"{speed}\n")
    assert find_fastest_cpu(tmp_path) == expected
