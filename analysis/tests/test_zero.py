"""A figure with a value of zero or below, in everything that reads a result folder."""

import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from journals import page, read, run, save

import tare
from tare_analysis.gate.comment import write_comment
from tare_analysis.gate.comparison import Rules, compare_runs
from tare_analysis.history.runs import Run
from tare_analysis.history.traces import build_timelines
from tare_analysis.history.write import render as render_history
from tare_analysis.report.terminal import format_answer, format_table
from tare_analysis.report.write import render
from tare_analysis.summary import list_rows


def errors(native, box, better="lower", unit="", **options):
    """Each platform's list has its value in each round, and begins again when it ends."""
    metrics = {"errors": {"unit": unit, "better": better, "mayBeZero": True}}
    levels = {name: lambda n, each=each: each[(n - 1) % len(each)] for name, each in (("native", native), ("box", box))}
    return run(levels, noise=0, benchmark={"metrics": metrics}, **options)


def gate(old, new, absolute=False):
    return compare_runs([(read(old), read(new))], Rules(5, absolute))


def has_no_nan(text):
    return not re.search(r"\b(nan|inf)\b|e\+\d\d", text)


@pytest.mark.parametrize(
    ("native", "box", "verdict", "words"),
    [
        ([0], [0], "equivalent", "(native 0): no cost on box."),
        ([0], [5], "slower", "(native 0): 5 more on box."),
        ([5], [0], "faster", "(native 5): 5 less on box."),
        ([0], [0, 0, 3, 0, 0, 0], "inconclusive", "not settled on box, with a difference of -0.79 to 1.8."),
        # Without the rounds that have a zero, these would tie.
        ([4], [4, 0, 0, 0, 0, 0], "faster", "3.33 less on box."),
        ([0, 10], [5, 15], "slower", "(native 5): 5 more on box."),
        ([-40], [-20, -21], "slower", "(native -40): 19.5 more on box."),
        ([-40], [-40.1, -40], "equivalent", "no cost on box."),
    ],
)
def test_the_verdict_comes_from_the_differences_of_all_rounds(tmp_path, native, box, verdict, words):
    entries = errors(native, box)
    row = tare.summary(save(tmp_path, entries)).iloc[1]
    assert (row.n, row["mean"], row.verdict) == (6, pytest.approx(sum(box) / len(box)), verdict)
    assert row[["relative", "ci_low", "ci_high"]].isna().all()
    assert len(tare.load(tmp_path)) == 12 and tare.problems(tmp_path).empty
    assert page(entries).findings[0].sentence.endswith(words)
    assert not any("no value of the same round" in warning for warning in page(entries).warnings)


def test_zero_is_worse_where_higher_is_better():
    assert list_rows(read(errors([900], [0], better="higher", unit="req/s")))[1].verdict == "slower"


def test_sparse_counts_of_one_distribution_seldom_get_a_verdict():
    chance = random.Random(1)

    def draw():
        return [sum(chance.random() < 0.1 for _ in range(8)) for _ in range(10)]

    verdicts = [list_rows(read(errors(draw(), draw(), rounds=10)))[1].verdict for _ in range(200)]
    assert verdicts.count("inconclusive") >= 185


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ([0], [0], "held"),
        ([0], [5, 6], "regressed"),
        ([5, 6], [0], "improved"),
        ([0], [0, 0, 0, 0, 0, 3], "unsure"),
        ([100], [104], "held"),
        ([100], [110], "regressed"),
    ],
)
def test_the_gate_judges_the_differences(old, new, outcome, absolute):
    comparison = gate(errors([0], old), errors([0], new), absolute)
    (change,) = (change for change in json.loads(comparison.to_json())["changes"] if change["platform"] == "box")
    assert (change["outcome"], change["fails"]) == (outcome, outcome == "regressed")
    assert (change["old"], change["new"]) == pytest.approx((sum(old) / len(old), sum(new) / len(new)))
    assert has_no_nan(write_comment(comparison))


def test_the_gate_compares_a_run_that_has_ratios_with_one_that_has_none():
    old, new = (errors([900], box, better="higher") for box in ([880, 890], [0]))
    assert "| 15 less than native | 900 less than native |" in write_comment(comparison := gate(old, new))
    assert [change.outcome for change in comparison.failing] == ["regressed"]


@pytest.mark.parametrize("absolute", [False, True])
def test_a_history_finds_the_step_from_zero(absolute):
    runs = [Run(f"run-{n}", read(errors([0], [0] if n < 10 else [4, 5, 6, n % 2 + 5]))) for n in range(20)]
    (timeline,) = build_timelines(runs, absolute)
    ((trace, change),) = timeline.changes
    assert (len(trace.points), change.points[0].run.name, change.percent < 0) == (20, "run-10", True)
    assert (change.old, change.new) == pytest.approx((0, 5), abs=0.2)
    assert has_no_nan(render_history([timeline], []))


VALUES = st.lists(st.sampled_from([0, 0, 0, 1, 2.5, -1, -3e6]), min_size=1, max_size=4)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(VALUES, VALUES, st.sampled_from(["", "ms", "req/s"]), st.sampled_from(["higher", "lower"]), st.integers(1, 6))
def test_every_view_can_show_any_mix_of_values(native, box, unit, better, rounds):
    entries = errors(native, box, better, unit, rounds=rounds)
    report = page(entries)
    lines = [*format_table(report, 80, "out"), *format_answer(report, 80, 22)]
    assert has_no_nan(render([report])) and has_no_nan(" ".join(line.plain for line in lines))
    for absolute in (False, True):
        assert has_no_nan(render_history(build_timelines([Run("a", read(entries))] * 6, absolute), []))
        assert rounds == 1 or not gate(entries, entries, absolute).failing


def test_a_control_of_zeros_counts_as_measured():
    metrics = {"errors": {"unit": "", "better": "lower", "mayBeZero": True}}
    entries = run(dict.fromkeys(["native", "native:control"], lambda _: 0), benchmark={"metrics": metrics})
    assert "Native differs from itself in 0 of 1 metric" in render([page(entries)])
