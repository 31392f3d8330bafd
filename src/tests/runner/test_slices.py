"""The schedule of slices, on a machine whose platforms answer as each test says."""

import itertools
import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fake_machine import MACHINE, OWN, Hang, World, make_request, run, stopwatch, vary
from tare_model.benchmark import Fixed
from tare_model.entries import Failure, Sample, ScheduleNote, WorkPlan
from tare_runner.totals import total_rate

SLICED = {"slices": {"seconds": 10, "turns": 10}}
COMMAND = OWN | {"slices": {"seconds": 2, "turns": 50, "fixed": "unknown"}}
REQUEST = make_request(schedule="slices", platforms=["native", "native:control", "box"])


def turns(world, benchmark="work"):
    return [platform for platform, event in world.events if event == benchmark and platform != "rehearsal"]


def values(journal, platform):
    return [sample.values["time"] for sample in journal.select(Sample) if sample.case == platform]


def notes(journal):
    return " ".join(note.text for note in journal.select(ScheduleNote))


def by_launch(world, seconds):
    """Return a tool whose time depends on how often it has run since its platform was started."""

    def tool(platform, benchmark):
        events = [event for name, event in reversed(world.events) if name == platform]
        return seconds(platform, events.index("open"))

    return tool


def test_the_platforms_are_up_together_and_take_shuffled_turns(tmp_path):
    journal = run(tmp_path, world := World(), REQUEST, work=SLICED)
    events = [event for platform, event in world.events if platform != "rehearsal"]
    assert events == (["open"] * 3 + ["work"] * 30 + ["close"] * 3) * 2
    cycles = [tuple(turns(world)[start : start + 3]) for start in range(0, 60, 3)]
    assert all(sorted(cycle) == sorted(REQUEST.platforms) for cycle in cycles)
    assert len(set(cycles)) > 3
    assert [(sample.round, sample.slices) for sample in journal.select(Sample)] == [(1, 10)] * 3 + [(2, 10)] * 3


def test_the_raw_output_holds_every_slice(tmp_path):
    sample = next(run(tmp_path, World(), REQUEST, work=SLICED).select(Sample))
    raw = (tmp_path / "results" / sample.raw).read_text()
    assert raw == "".join(f"--- slice {number}\n{stopwatch(1.0)}" for number in range(1, 11))


@pytest.mark.parametrize("stalled", [0, 1])
def test_a_stall_in_each_tenth_slice_counts_in_full(tmp_path, stalled):
    world = World()
    world.tool = by_launch(world, lambda platform, run: 0.6 if platform != "native" and run % 10 == stalled else 0.06)
    journal = run(tmp_path, world, REQUEST, work=COMMAND)
    assert values(journal, "box") == pytest.approx([0.114] * 2)
    assert values(journal, "native") == pytest.approx([0.06] * 2)


@given(st.lists(st.floats(0.001, 100), min_size=1, max_size=20), st.floats(0.001, 1e6))
def test_a_rounds_value_is_its_total_work_over_its_total_time(seconds, work):
    rates, expected = [work / each for each in seconds], work * len(seconds) / sum(seconds)
    # The tool's own start is in the seconds that the runner sees, and must not be in the value.
    assert total_rate(rates, [each + 5 for each in seconds], Fixed.WORK) == pytest.approx(expected)
    assert total_rate(rates, seconds, Fixed.UNKNOWN) == pytest.approx(expected)


def test_a_slower_machine_takes_fewer_turns(tmp_path):
    journal = run(tmp_path, World(tool=lambda *_: 2.5), REQUEST, work=SLICED)
    assert {sample.slices for sample in journal.select(Sample)} == {4}


def test_a_platform_that_is_many_times_slower_takes_fewer_turns_and_the_others_keep_theirs(tmp_path):
    journal = run(tmp_path, World(tool=lambda platform, _: 8 if platform == "box" else 1), REQUEST, work=SLICED)
    slices = {sample.case: sample.slices for sample in journal.select(Sample)}
    assert slices == {"native": 10, "native:control": 10, "box": 3}


@pytest.mark.parametrize("fault", ["status", "hang", "no score"])
def test_one_bad_slice_fails_that_platforms_round_and_no_more(tmp_path, fault):
    count = itertools.count()

    def tool(platform, benchmark):
        if platform != "box" or next(count) != 4:
            return 1.0
        if fault == "hang":
            raise Hang
        return int(fault == "status"), "out of luck\n", 1.0

    journal = run(tmp_path, World(tool=tool), vary(REQUEST, benchmarks=["work", "more"]), work=SLICED, more=SLICED)
    [failure] = journal.select(Failure)
    assert (failure.round, failure.case, failure.benchmark) == (1, "box", "work")
    assert "--- slice 5\n" in (tmp_path / "results" / failure.raw).read_text()
    assert [sample.slices for sample in journal.select(Sample)] == [10] * 11


def test_an_interruption_loses_only_the_open_round_of_one_benchmark(tmp_path):
    request, count = vary(REQUEST, benchmarks=["work", "more"]), itertools.count()

    def tool(platform, benchmark):
        if benchmark == "more" and platform == "box" and next(count) == 15:
            raise KeyboardInterrupt
        return 1.0

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, World(tool=tool), request, work=SLICED, more=SLICED)
    # The machine is now slower, and the plan must hold all the same.
    journal = run(tmp_path, world := World(tool=lambda *_: 2.0), request, work=SLICED, more=SLICED)
    assert (turns(world, "work"), Counter(turns(world, "more"))) == ([], dict.fromkeys(request.platforms, 10))
    assert len(list(journal.select(Sample))) == 12
    assert len(list(journal.select(WorkPlan))) == 2


def test_a_command_that_fails_when_it_runs_again_runs_once_in_each_start(tmp_path):
    world = World()
    world.tool = by_launch(world, lambda _, run: 0.5 if run == 1 else (1, "File exists\n", 0.1))
    journal = run(tmp_path, world, REQUEST, work=COMMAND)
    assert values(journal, "box") == [0.5, 0.5]
    assert "fails when it runs again" in notes(journal)


def test_a_benchmark_with_no_short_form_or_with_a_studys_parameters_gets_long_turns(tmp_path):
    request = vary(REQUEST, benchmarks=["plain", "work"], parameters={"work": {"size": 2}})
    journal = run(tmp_path, world := World(), request, work=SLICED)
    assert [event for _, event in world.events[:12]] == ["open"] * 3 + ["plain"] * 3 + ["work"] * 3 + ["close"] * 3
    assert "each turn is one whole run: plain, work" in notes(journal)


@pytest.mark.parametrize(("memory", "alone"), [(None, ["guest:second"]), (1000, []), (7500, ["guest", "guest:second"])])
def test_guests_take_part_where_memory_allows(tmp_path, memory, alone):
    request = vary(REQUEST, platforms=["native", "guest", "guest:second", "box"], guest_memory=memory, rounds=1)
    journal = run(tmp_path, world := World(), request, MACHINE, work=SLICED)
    events = [event for event in world.events if event[0] != "rehearsal"]
    together = [platform for platform, _ in itertools.takewhile(lambda event: event[1] == "open", events)]
    assert sorted(set(request.platforms) - set(together)) == alone
    assert [note.text.split()[0] for note in journal.select(ScheduleNote)] == alone
    assert [sample.slices for sample in journal.select(Sample)] == [10] * 4


def test_the_budget_goes_to_what_is_still_open(tmp_path):
    noise = itertools.cycle([0.8, 1.3, 1.0, 0.9, 1.1, 0.7, 1.2])
    speeds = {"calm": lambda: 1.0, "clear": lambda: 3 + next(noise) / 10, "noisy": lambda: next(noise)}
    world = World(tool=lambda platform, benchmark: speeds[benchmark]() if platform == "box" else 1.0)
    request = vary(REQUEST, benchmarks=list(speeds), rounds=4, budget=100)
    rounds = Counter(
        sample.benchmark for sample in run(tmp_path, world, request).select(Sample) if sample.case == "box"
    )
    assert (rounds["calm"], rounds["clear"]) == (4, 4)
    assert rounds["noisy"] > 15
    assert 90 < world.now <= 100
    assert len(turns(world, "noisy")) == 2 * rounds["noisy"] + 4, "the control runs in the pilot alone"


def test_the_time_left_after_the_pilot_is_that_of_the_budget_and_not_of_one_round(tmp_path):
    chance = random.Random(1)
    world = World(tool=lambda *_: chance.lognormvariate(0, 0.2))
    run(tmp_path, world, vary(REQUEST, rounds=10, budget=1200), work=SLICED)
    first_added = next(line for line in world.said if "round 11 " in line)
    percent, minutes = map(int, re.fullmatch(r"\[ *(\d+)%\] .* \(up to (\d+) min left\)", first_added).groups())
    assert 0 < percent < 50 and minutes == pytest.approx(20 * (1 - percent / 100), abs=0.6)


def test_a_run_with_fixed_rounds_estimates_its_time_left(tmp_path):
    run(tmp_path, world := World(), REQUEST, work=SLICED)
    lines = [line for line in world.said if line.endswith(" left)")]
    assert lines and not any("up to" in line for line in lines)


@pytest.mark.parametrize(("least", "slices"), [(2, 2), (3, 0)])
def test_a_benchmark_runs_whole_if_its_slice_scores_less_than_it_must(tmp_path, least, slices):
    work = {"slices": {"seconds": 4, "turns": 2, "least": {"time": least}}}
    journal = run(tmp_path, World(tool=lambda *_: 2), make_request(schedule="slices", rounds=1), work=work)
    assert [sample.slices for sample in journal.select(Sample)] == [slices] * 2
