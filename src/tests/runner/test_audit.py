"""Slices give way to whole runs where the two would differ, and only there."""

import itertools
import math
import random

import pytest

from fake_machine import World, make_request, run, stopwatch, vary
from tare_analysis.accounting import list_missing_values
from tare_model.entries import Audit, End, Sample, TimedEntry
from tare_runner.schedule.agreement import find_cold_start, find_disagreement, find_drift
from test_slices import COMMAND, SLICED, by_launch, notes, values

REQUEST = make_request(schedule="slices", platforms=["native", "box"], rounds=10)


def count_platforms_up(world):
    events = [event for _, event in world.events]
    return events.count("open") - events.count("close")


def cheaper_in_company(world):
    """Return a tool whose cost in the box shows only while no other platform is up."""
    return lambda platform, _: 2.0 if platform == "box" and count_platforms_up(world) == 1 else 1.0


def test_a_cost_that_slices_hide_is_found_and_whole_runs_then_give_every_value(tmp_path):
    world = World()
    world.tool = cheaper_in_company(world)
    journal = run(tmp_path, world, REQUEST, work=SLICED)
    assert (values(journal, "native"), values(journal, "box")) == ([1] * 10, [2] * 10)
    assert "disagreed with whole runs" in notes(journal) and not journal.damage
    journal.add(End())
    assert not list_missing_values(journal, journal.series[0])
    assert sum(entry.seconds for entry in journal.select(TimedEntry)) == pytest.approx(world.now)


def test_only_the_benchmark_that_disagreed_gives_way(tmp_path):
    world, request = World(), vary(REQUEST, benchmarks=["work", "more"])
    hiding = cheaper_in_company(world)
    world.tool = lambda platform, benchmark: hiding(platform, benchmark) if benchmark == "work" else 1.0
    journal = run(tmp_path, world, request, work=SLICED, more=SLICED)
    assert {(sample.benchmark, sample.slices) for sample in journal.select(Sample)} == {("work", 0), ("more", 10)}


def test_a_run_that_is_resumed_after_giving_way_goes_on_with_whole_runs(tmp_path):
    world, whole_runs = World(), itertools.count()
    hiding = cheaper_in_company(world)

    def tool(platform, benchmark):
        if (seconds := hiding(platform, benchmark)) == 2 and next(whole_runs) == 7:
            raise KeyboardInterrupt
        return seconds

    world.tool = tool
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, world, REQUEST, work=SLICED)
    assert values(run(tmp_path, world, REQUEST, work=SLICED), "box") == [2] * 10


@pytest.mark.parametrize(("rounds", "audited"), [(2, 0), (5, 1), (8, 3), (40, 3)])
def test_audits_take_at_most_a_tenth_of_the_time(tmp_path, rounds, audited):
    names = ["work", "more", "rest"]
    whole = {"scales": {"quick": {"seconds": 1}}, "slices": {"seconds": 6, "turns": 6}}
    journal = run(
        tmp_path, world := World(), vary(REQUEST, rounds=rounds, benchmarks=names), **dict.fromkeys(names, whole)
    )
    audits = list(journal.select(Audit))
    assert len(audits) >= audited and all(audit.agrees and audit.ratios for audit in audits)
    assert sum(audit.seconds for audit in audits) <= world.now / 10


def test_a_command_that_is_quicker_the_second_time_with_no_change_to_see_gives_way(tmp_path):
    world = World()
    world.tool = by_launch(world, lambda platform, run: 0.5 if run == 1 and platform == "box" else 0.1)
    journal = run(tmp_path, world, REQUEST, work=COMMAND)
    assert values(journal, "box") == [0.5] * 10 and "On box, the command costs more in a fresh" in notes(journal)


def test_a_command_that_gets_slower_with_each_run_gives_way(tmp_path):
    world = World()
    world.tool = by_launch(world, lambda platform, run: 0.1 * run if platform == "box" else 0.1)
    journal = run(tmp_path, world, REQUEST, work=COMMAND)
    assert values(journal, "box") == [0.1] * 10 and "On box, the command's time changes" in notes(journal)


def test_a_first_run_that_does_more_work_is_found_although_noise_hides_its_time(tmp_path):
    chance, world = random.Random(1), World()

    def answer(platform, run):
        seconds, cpu_seconds = 0.1 * chance.lognormvariate(0, 0.5), 0.08 if run == 1 and platform == "box" else 0.03
        return 0, stopwatch(seconds, cpu_seconds=cpu_seconds), 0.1

    world.tool = by_launch(world, answer)
    journal = run(tmp_path, world, vary(REQUEST, rounds=2), work=COMMAND)
    assert [sample.slices for sample in journal.select(Sample)] == [0] * 4 and "On box" in notes(journal)


def test_a_slow_first_run_is_found_although_it_uses_no_cpu_time_and_a_stall_spoils_a_round():
    samples = [
        Sample(
            round=number, case="box", benchmark="work", values={"time": 0.025}, seconds=1, slices=40, cold_seconds=lead
        )
        for number, lead in enumerate([0.03, 0, 0.02, 0.01])
    ]
    assert [find_cold_start(samples[:count], 3) for count in (1, 2, 3, 4)] == [None, None, None, "box"]


def test_a_change_in_a_late_round_on_one_platform_withdraws_every_sliced_value(tmp_path):
    looks = itertools.count()
    world = World(tool=lambda *_: 0.1, changes=lambda platform: "/srv/x" if platform == "box" and next(looks) else "")
    journal = run(tmp_path, world, REQUEST, work=COMMAND)
    assert [sample.slices for sample in journal.select(Sample)] == [0] * 20 and "changes /srv/x" in notes(journal)


def test_chance_alone_makes_slices_give_way_in_at_most_one_run_of_twenty():
    chance, runs = random.Random(1), 300

    def noise(count=1):
        return [chance.lognormvariate(0, 0.3) for _ in range(count)]

    def draw_sample(number, platform):
        first, *later = noise(slices := 4)
        drawn = {"ends": {"time": [first, later[-1]]}, "cold_seconds": max(0, first - max(later))}
        drawn["cold_cpu_seconds"] = max(0, noise()[0] - max(noise(slices - 1)))
        return Sample(round=number, case=platform, benchmark="work", values={"time": 1}, slices=slices, **drawn)

    def gives_way():
        samples = [draw_sample(number, platform) for number in range(20) for platform in "abc"]
        drifts = (find(samples[: 3 * rounds], 3) for rounds in range(1, 21) for find in (find_cold_start, find_drift))
        sliced, whole = ({"time": list(map(math.log, noise(count)))} for count in (10, 4))
        audits = (find_disagreement(sliced, {"time": list(map(math.log, noise(4)))}, 3, number) for number in (2, 3, 4))
        return any(drifts) or find_disagreement(sliced, whole, 3, 1) or any(audits)

    assert sum(bool(gives_way()) for _ in range(runs)) <= runs / 20
