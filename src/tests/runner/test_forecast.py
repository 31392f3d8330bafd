"""The time that a run says it has left, against the time that it then takes, on a machine with its own clock."""

import re

import pytest

from fake_machine import OWN, World, make_request, run, vary
from tare_runner.schedule.duration import Duration

COMMAND = OWN | {"slices": {"seconds": 2, "turns": 50, "fixed": "unknown"}, "scales": {"quick": {"seconds": 30}}}
REQUEST = make_request(schedule="slices", rounds=5, platforms=["native", "native:control"])


@pytest.fixture
def watch(tmp_path):
    """Return a function that runs a request, and returns each line with the seconds that then really remained."""

    def watch(world, request, **benchmarks):
        class Said(list):
            def append(self, line):
                super().append((line, world.now))

        world.said = Said()
        run(tmp_path, world, request, **benchmarks)
        return [(line, world.now - moment) for line, moment in world.said]

    return watch


def read_seconds(line):
    number, unit = re.search(r"(\d+) (s|min)( left\))?$", line).groups()[:2]
    return int(number) * (60 if unit == "min" else 1)


@pytest.mark.parametrize("seconds", [0.1, 1.5, 200])
@pytest.mark.parametrize("left_behind", ["", "/work/a.out"])
def test_every_estimate_for_a_command_is_within_a_third_from_its_first_try_on(watch, seconds, left_behind):
    lines = watch(World(tool=lambda *_: seconds, changes=lambda _: left_behind), REQUEST, work=COMMAND)
    estimates = [(line, left) for line, left in lines if line.endswith(" left)") or line.startswith("so the run takes")]
    assert len(estimates) > 5 and estimates[0][0].startswith("so the run takes about")
    for line, left in estimates:
        assert read_seconds(line) == pytest.approx(left, rel=1 / 3, abs=1), line


def test_a_command_that_has_had_no_try_gets_no_estimate_until_its_first_round_has_ended(watch):
    lines = watch(World(tool=lambda *_: 3), vary(REQUEST, schedule="launches"), work=COMMAND)
    rounds = [(line, left) for line, left in lines if "] round " in line]
    assert [line.endswith(" left)") for line, _ in rounds] == [False] * 2 + [True] * 8
    assert all(read_seconds(line) == pytest.approx(left) for line, left in rounds[2:])


def test_the_bar_of_a_run_with_a_budget_never_goes_back(watch):
    times = iter(1 + number * 7 % 5 / 10 for number in range(10_000))
    lines = watch(World(tool=lambda *_: next(times)), vary(REQUEST, budget=100, precision=0.01), work=COMMAND)
    shares = [int(line[1:4]) for line, _ in lines if line.startswith("[")]
    assert len(shares) > 10 and shares == sorted(shares) and shares[-1] > 66


def test_a_duration_is_a_range_only_where_one_figure_could_be_a_third_off():
    assert [str(Duration(least, 600)) for least in (600, 460, 20)] == ["about 10 min", "about 10 min", "20 s to 10 min"]


def test_the_estimate_for_a_server_does_not_follow_from_a_line_that_was_never_said(watch):
    lines = [line for line, _ in watch(World(), REQUEST, work=COMMAND | {"tool": "service", "peer": {}})]
    assert lines[0].startswith("the run takes about")
