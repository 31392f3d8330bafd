"""Whole runs on a fake machine, with one platform up at a time."""

import itertools
from dataclasses import replace

import pytest

from fake_machine import MACHINE, Hang, World, make_request, run, stopwatch, vary
from tare_model.entries import Failure, Launch, Sample, Skip, Stop, WorkPlan
from tare_model.plan import launch_orders

REQUEST = make_request(benchmarks=["first", "second"])


def keys(journal, kind):
    return [(entry.round, entry.case, entry.benchmark) for entry in journal.select(kind)]


def test_each_round_starts_every_platform_afresh_and_alone_in_the_planned_order(tmp_path):
    world = World(tool=lambda platform, benchmark: 2.0 if platform == "box" else 1.0)
    journal = run(tmp_path, world, request := vary(REQUEST, rounds=5))
    order = [case.name for cases in itertools.islice(launch_orders(request.seed, request.cases), 5) for case in cases]
    assert world.events == [(platform, step) for platform in order for step in ("open", "first", "second", "close")]
    assert [entry.case for entry in journal.select(Launch)] == [entry.case for entry in journal.select(Stop)]
    assert {(sample.case, sample.values["time"]) for sample in journal.select(Sample)} == {
        ("native", 1),
        ("box", 2),
    }
    assert all((tmp_path / "results" / sample.raw).read_text() for sample in journal.select(Sample))


def test_a_tool_that_fails_costs_only_its_own_value(tmp_path):
    world = World(tool=lambda *key: (3, "out of cheese\n", 1) if key == ("box", "first") else 1.0)
    journal = run(tmp_path, world, REQUEST)
    assert keys(journal, Failure) == [(1, "box", "first"), (2, "box", "first")] and len(keys(journal, Sample)) == 6
    assert {failure.cause for failure in journal.select(Failure)} == {"timed ended with status 3: out of cheese"}
    assert world.events.count(("box", "open")) == 2


def test_a_platform_that_hangs_is_started_again_for_the_next_benchmark(tmp_path):
    def tool(platform, benchmark):
        if (platform, benchmark) == ("box", "first"):
            raise Hang
        return 1.0

    journal = run(tmp_path, world := World(tool), vary(REQUEST, rounds=1))
    steps = [step for platform, step in world.events if platform == "box"]
    assert steps == ["open", "first", "close", "open", "second", "close"]
    assert next(journal.select(Failure)).cause.startswith("hung") and (1, "box", "second") in keys(journal, Sample)


def test_an_engine_that_never_starts_is_skipped_and_one_that_stops_starting_has_failed(tmp_path):
    journal = run(tmp_path / "never", World(starts=lambda engine: False), REQUEST)
    (skip,) = journal.select(Skip)
    assert (skip.case, skip.remedy) == ("box", "Mend the box.") and "no such device" in skip.cause
    assert not keys(journal, Failure)

    answers = iter([True, False])
    journal = run(tmp_path / "once", World(starts=lambda engine: next(answers)), REQUEST)
    assert keys(journal, Failure) == [(2, "box", "first"), (2, "box", "second")] and not list(journal.select(Skip))


def test_a_guest_that_does_not_start_has_failed_and_is_not_skipped(tmp_path):
    journal = run(tmp_path, World(starts=lambda engine: False), vary(REQUEST, platforms=["native", "guest"]))
    assert len(keys(journal, Failure)) == 4 and not list(journal.select(Skip))


def test_a_setting_that_did_not_take_effect_gives_no_figure(tmp_path):
    journal = run(tmp_path, World(), vary(REQUEST, platforms=["native", "box:seccomp=off"]))
    (skip,) = journal.select(Skip)
    assert skip.cause == "seccomp=off did not take effect: from inside, seccomp is filter"
    assert {sample.case for sample in journal.select(Sample)} == {"native"}


def test_what_the_machine_cannot_run_is_never_started(tmp_path):
    user = replace(MACHINE, capabilities=replace(MACHINE.capabilities, is_root=False))
    journal = run(tmp_path, world := World(), vary(REQUEST, platforms=["native", "crate"]), user)
    assert [(skip.case, skip.cause) for skip in journal.select(Skip)] == [("crate", "it needs root")]
    assert ("crate", "open") not in world.events


@pytest.mark.parametrize("finished", range(8))
def test_a_resumed_run_measures_only_what_is_missing(tmp_path, finished):
    calls = iter(range(finished))

    def interrupted(platform, benchmark):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return 1.0

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, first := World(interrupted), REQUEST)
    assert first.events[-1][1] == "close"
    journal = run(tmp_path, World(lambda *_: 2.0), REQUEST)
    assert [sample.values["time"] for sample in journal.select(Sample)] == [1] * finished + [2] * (8 - finished)
    assert len(set(keys(journal, Sample))) == 8


def test_work_is_sized_once_natively_and_kept_for_a_resume(tmp_path):
    outputs = iter([(0, stopwatch(0), 1), (0, stopwatch(0), 1)])
    growing = {"scales": {"quick": {"seconds": 1, "files": 4, "grow": "files"}}}
    run(tmp_path, World(lambda *_: next(outputs, 1.0)), make_request(), work=growing)
    journal = run(tmp_path, World(), make_request(), work=growing)
    assert [entry.parameters["files"] for entry in journal.select(WorkPlan)] == [14]
