"""Whole runs on a fake machine that go on until their claims are decided, and say verdicts as they settle."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import pytest

from fake_machine import MACHINE, World, make_request, run
from tare_model.entries import Sample, Skip
from tare_model.platform import NATIVE, Platform
from tare_model.study import Agenda, Claim, Paper
from tare_runner.machine.sensors import Sensors

REAL_MACHINE = replace(MACHINE, emulated=False)


@pytest.fixture(autouse=True)
def no_sensors(monkeypatch):
    monkeypatch.setattr(Sensors, "if_readable", lambda: None)


def claim(benchmark, of="box", against=NATIVE, **more):
    sides = {"of": [Platform(of)], "against": [Platform(against)], "low": 95, "high": 105}
    return Claim(
        text=f"{of} {benchmark}", source="", published="", benchmark=benchmark, metrics=["time"], **sides | more
    )


def study(*claims, platforms=("native", "box"), budget=2000):
    benchmarks, agenda = list(dict.fromkeys(each.benchmark for each in claims)), Agenda(claims=[c.text for c in claims])
    options = {"platforms": list(map(Platform, platforms)), "benchmarks": benchmarks, "rounds": 6, "budget": budget}
    return make_request(paper=Paper(claims=list(claims)), agenda=agenda, **options)


def noisy(noise, seconds=None, **fields):
    """`noise` is by benchmark, and `seconds` by platform and benchmark."""
    chance = random.Random(1)
    return World(lambda *cell: (seconds or {}).get(cell, 1) * chance.lognormvariate(0, noise[cell[1]]), **fields)


def count_rounds(journal):
    return Counter((sample.case, sample.benchmark) for sample in journal.select(Sample))


def test_rounds_go_only_to_open_claims_and_end_when_all_are_decided(tmp_path):
    world = noisy({"calm": 0.001, "wrong": 0.05, "rough": 0.05}, {("box", "wrong"): 2})
    request = study(claim("calm"), claim("wrong"), claim("rough"), platforms=["native", "box", "visor"])
    rounds = count_rounds(run(tmp_path, world, request, REAL_MACHINE))
    assert rounds["box", "calm"] == rounds["box", "wrong"] == rounds["visor", "rough"] == 6
    assert 10 < rounds["box", "rough"] == rounds["native", "rough"] and world.now < 500
    verdicts = [line for line in world.said if line.startswith(("reproduced", "contradicted"))]
    assert sorted(verdicts[:2]) == ["contradicted: box wrong", "reproduced: box calm"]
    assert verdicts[2:] == ["reproduced: box rough"]


def test_a_claim_between_two_engines_has_both_in_every_round(tmp_path):
    request = study(claim("rough", against="visor"), platforms=["native", "box", "visor"])
    rounds = count_rounds(run(tmp_path, noisy({"rough": 0.05}), request))
    assert rounds["box", "rough"] == rounds["visor", "rough"] > 6


def test_a_costly_claim_that_is_out_of_reach_waits_for_a_cheap_one_and_the_budget_holds(tmp_path):
    world = noisy({"slow": 0.3, "rough": 0.05}, {("native", "slow"): 20, ("box", "slow"): 20})
    journal = run(tmp_path, world, study(claim("slow"), claim("rough"), budget=600))
    later = [each.benchmark for each in journal.select(Sample) if each.round > 6]
    assert [name for name, _ in itertools.groupby(later)] == ["rough", "slow"] and world.now < 600


def test_a_claim_that_the_run_cannot_judge_gets_no_more_than_the_pilot(tmp_path):
    rounds = count_rounds(run(tmp_path, noisy({"rough": 0.2}), study(claim("rough", needs_link=True))))
    assert set(rounds.values()) == {6}


def test_once_a_platform_is_skipped_nothing_is_measured_for_its_claims(tmp_path):
    request = study(claim("calm"), claim("kernel", "visor", "box"), platforms=["native", "box", "visor"])
    journal = run(tmp_path, noisy({"calm": 0.001, "kernel": 0.001}, starts=lambda engine: engine != "visor"), request)
    rounds = count_rounds(journal)
    assert (rounds["box", "calm"], rounds["box", "kernel"], rounds["native", "kernel"]) == (6, 1, 1)
    assert {("box", "kernel"), ("native", "kernel")} < {(each.case, each.benchmark) for each in journal.select(Skip)}


def test_a_resumed_study_with_a_larger_budget_goes_on_with_its_open_claim(tmp_path):
    world = noisy({"calm": 0.001, "rough": 0.08})
    first = count_rounds(run(tmp_path, world, request := study(claim("calm"), claim("rough"), budget=30)))
    second = count_rounds(run(tmp_path, world, request.with_options(budget=2000)))
    assert second["box", "calm"] == first["box", "calm"] and second["box", "rough"] > first["box", "rough"] + 5


def test_a_run_with_a_budget_says_each_safe_verdict_once_and_before_its_end(tmp_path):
    world = noisy({"calm": 0.001, "costly": 0.02, "wild": 0.5}, {("box", "costly"): 3})
    run(tmp_path, world, make_request(benchmarks=["calm", "costly", "wild"], rounds=10, budget=120), REAL_MACHINE)
    settled = {line: place for place, line in enumerate(world.said) if line.startswith("settled")}
    assert sorted(settled) == ["settled: time (calm) is equivalent on box", "settled: time (costly) is slower on box"]
    assert all(world.said.count(line) == 1 for line in settled)
    assert max(settled.values()) < next(place for place, line in enumerate(world.said) if "round 6 " in line)


def test_a_long_run_opens_with_its_quickest_benchmarks_and_still_measures_each_value_once(tmp_path):
    request = make_request(benchmarks=["long", "calm"], rounds=6, least_rounds=4, budget=400)
    world = noisy({"calm": 0.001, "long": 0.001})
    journal = run(tmp_path, world, request, REAL_MACHINE, long={"scales": {"quick": {"seconds": 20}}})
    settled = world.said.index("settled: time (calm) is equivalent on box")
    assert not any(" long" in line for line in world.said[:settled])
    assert count_rounds(journal) == {(case, name): 6 for case in ("native", "box") for name in ("long", "calm")}


def test_emulated_figures_settle_nothing(tmp_path):
    run(tmp_path, world := noisy({"work": 0.001}), make_request(rounds=6, budget=100))
    assert world.said and not any(line.startswith("settled") for line in world.said)
