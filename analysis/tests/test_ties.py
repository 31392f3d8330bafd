"""Intervals that few rounds or a tool's rounding would make too narrow, and the units that a tool printed."""

import pytest
from journals import page, read, run

from tare_analysis.gate.comparison import Rules, compare_runs
from tare_analysis.summary import list_rows
from tare_runner.schedule.tally import Tally


def times(native, box, step=0, unit="ms", printed="", **options):
    levels = {name: lambda n, each=each: each[n % len(each)] for name, each in (("native", native), ("box", box))}
    noted = {"steps": {"time": step}, "units": {"time": printed}}
    metrics = {"time": {"unit": unit, "better": "lower"}}
    return run(levels, noise=0, more=lambda *_: noted, benchmark={"metrics": metrics}, **{"rounds": 10} | options)


def row_of(entries):
    return list_rows(read(entries))[1]


def test_two_rounds_that_agree_show_a_large_cost_but_never_that_there_is_none():
    same, slow = (row_of(run({"native": 100, "box": box}, noise=1e-5, rounds=2)) for box in (100, 50))
    assert (same.verdict, slow.verdict) == ("inconclusive", "slower") and same.ci_low < 96 < 104 < same.ci_high


@pytest.mark.parametrize(
    ("native", "box", "step"),
    [
        # The step is known, as for the built-in Redis; or only the last digit is; or nothing, as in a table.
        ([0.039], [0.039], 0.008),
        ([0.039], [0.039], 0.001),
        ([0.039], [0.039], 0),
        ([0.039] * 9 + [0.047], [0.039] * 9 + [0.047], 0.001),
        ([2], [2], 1),
        ([0.020], [0.020], 0.001),
    ],
)
def test_ties_of_coarse_times_are_not_equivalent(native, box, step):
    report = page(entries := times(native, box, step))
    assert row_of(entries).verdict == "inconclusive" and not report.efforts
    assert any("more digits" in warning for warning in report.warnings)
    assert [change.outcome for change in compare_runs([(read(entries),) * 2], Rules(3)).changes] == ["unsure"]


@pytest.mark.parametrize(
    ("native", "box", "step", "verdict"),
    [
        ([20.76], [20.76], 0.01, "equivalent"),
        # Values that scatter over several steps even the rounding out.
        ([38, 40, 42, 44], [38, 40, 42, 44.1], 2, "equivalent"),
        ([1], [2], 1, "slower"),
        ([0.039], [0.047], 0.008, "slower"),
    ],
)
def test_rounding_takes_no_verdict_that_is_sure(native, box, step, verdict):
    assert row_of(times(native, box, step)).verdict == verdict


def test_the_gate_still_fails_a_step_up_from_a_tie():
    assert compare_runs([(read(times([2], [2], 1)), read(times([2], [3], 1)))], Rules(5)).failing


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_the_report_asks_for_as_many_more_rounds_as_the_runner(seed):
    report = page(run({"native": 100, "box": 99}, noise=0.08, seed=seed, rounds=10, budget=60))
    needed = Tally(report.results.journal, report.results.journal.series[0]).find_open_cells()
    assert [effort.rounds for effort in report.efforts.values()] == list(needed.values()) != []


def test_runs_that_printed_different_units_are_compared_in_one():
    old, new = (
        times([900, 901], [900, 902], unit="", printed="ms"),
        times([1.2, 1.21], [1.2, 1.22], unit="", printed="s"),
    )
    assert (row_of(old).unit, set(read(new).samples.unit)) == ("ms", {"s"})
    change = compare_runs([(read(old), read(new))], Rules(5, absolute=True)).failing[0]
    assert change.definition.unit == "ms" and (change.old, change.new) == pytest.approx((900, 1207), abs=4)


def test_a_known_step_is_the_whole_width_of_a_tie():
    row = row_of(times([0.039], [0.039], 0.008))
    assert (row.ci_low, row.ci_high) == pytest.approx((81.5, 122.8), abs=0.1)
