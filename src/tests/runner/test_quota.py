"""A quota of CPU time, on a machine whose kernel lets one platform run for 50 ms in each 100."""

import pytest

from fake_machine import OWN, World, make_request, run
from tare_model.entries import Sample

LIMITED = "meter:cpus=0.5"
COMMAND = OWN | {"slices": {"seconds": 2, "turns": 50, "fixed": "unknown"}}


def make_world(work_ms, box=LIMITED):
    world, spent = World(facts={box: "cpu_limit=0.5\n"}), {}

    def tool(platform, benchmark):
        began = now = round(world.now * 1000)
        for _ in range(work_ms):
            if platform == box and spent.get(now // 100, 0) == 50:
                now += 100 - now % 100
            spent[now // 100] = spent.get(now // 100, 0) + (platform == box)
            now += 1
        return (now - began) / 1000

    world.tool = tool
    return world


def slowdowns(journal, box=LIMITED):
    times = {(sample.case, sample.round): sample.values["time"] for sample in journal.select(Sample)}
    return [times[box, number] / times["native", number] for number in (1, 2)]


@pytest.mark.parametrize("schedule", ["slices", "launches"])
def test_a_command_that_fits_in_one_period_still_pays_in_full(tmp_path, schedule):
    request = make_request(schedule=schedule, platforms=["native", "native:control", LIMITED])
    assert slowdowns(run(tmp_path, make_world(20), request, work=COMMAND)) == pytest.approx([2, 2], rel=0.02)


def test_one_cases_quota_leaves_the_others_their_slices(tmp_path):
    request = make_request(schedule="slices", platforms=["native", "box", LIMITED])
    journal = run(tmp_path, make_world(20), request, work={"slices": {"seconds": 0.2, "turns": 10, "pause": 0.005}})
    assert slowdowns(journal) == pytest.approx([2, 2], rel=0.02) and slowdowns(journal, "box") == [1, 1]
    assert {sample.slices for sample in journal.select(Sample) if sample.case != LIMITED} == {10}


def test_a_quota_that_no_setting_announced_gets_a_long_turn_too(tmp_path):
    request = make_request(schedule="slices", platforms=["native", "native:control", "box"])
    journal = run(tmp_path, make_world(20, "box"), request, work={"slices": {"seconds": 0.2, "turns": 10}})
    assert slowdowns(journal, "box") == pytest.approx([2, 2], rel=0.02)


@pytest.mark.parametrize("schedule", ["slices", "launches"])
def test_a_whole_run_starts_with_no_quota_saved_up(tmp_path, schedule):
    journal = run(tmp_path, make_world(250), make_request(schedule=schedule, platforms=["native", LIMITED]))
    assert slowdowns(journal) == pytest.approx([2, 2], rel=0.02)
