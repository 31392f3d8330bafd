"""Which turns platforms take under each governor. The governor is only a name here, and changes no frequency."""

from collections import Counter

import pytest

from fake_machine import World, make_request, run
from tare_model.entries import Sample, ScheduleNote

PAUSES = {"seconds": 2, "turns": 2, "pause": 0.005, "fixed": "time"}
ON_ONE_CPU = PAUSES | {"oneCpu": True}
# The turns that native gets in a round: three in each of two slices, one for each slice, or one whole run.
PAUSED, SLICED, WHOLE = 6, 2, 1


def count_turns(folder, governor, slices, platform="box"):
    request = make_request(schedule="slices", platforms=["native", platform], rounds=1)
    world = World(facts={platform: "allowed_cpus=0\n"})
    journal = run(folder, world, request, knobs={"governor": governor} if governor else {}, work={"slices": slices})
    assert len(list(journal.select(Sample))) == 2
    turns = Counter(world.events)
    assert turns[platform, "work"] == turns["native", "work"]
    return turns["native", "work"], [note.text for note in journal.select(ScheduleNote)]


@pytest.mark.parametrize("governor", ["schedutil", "ondemand", "conservative", "powersave", "performance, schedutil"])
def test_a_tool_on_cpus_of_its_own_does_not_pause_under_a_scaling_governor(tmp_path, governor):
    turns, [note] = count_turns(tmp_path, governor, PAUSES)
    assert turns == SLICED and "governor" in note


@pytest.mark.parametrize("governor", ["", "performance", "userspace"])
def test_it_pauses_at_a_steady_frequency(tmp_path, governor):
    assert count_turns(tmp_path, governor, PAUSES) == (PAUSED, [])


@pytest.mark.parametrize(
    ("platform", "turns"),
    [("box", PAUSED), ("pen", PAUSED), ("pen:cpuset=0", SLICED), ("guest", SLICED), ("visor", SLICED)],
)
def test_a_tool_pauses_under_any_governor_if_all_platforms_keep_one_cpu_busy(tmp_path, platform, turns):
    assert count_turns(tmp_path, "schedutil", ON_ONE_CPU, platform)[0] == turns


@pytest.mark.parametrize(
    ("governor", "slices", "turns"),
    [
        ("schedutil", {"seconds": 2, "turns": 2}, WHOLE),
        ("performance", {"seconds": 2, "turns": 2}, SLICED),
        ("schedutil", {"seconds": 2, "turns": 2, "fixed": "time"}, SLICED),
        ("schedutil", ON_ONE_CPU | {"fixed": "work"}, PAUSED),
    ],
)
def test_short_pieces_of_work_on_an_idle_cpu_give_way_to_a_whole_run(tmp_path, governor, slices, turns):
    assert count_turns(tmp_path, governor, slices)[0] == turns
