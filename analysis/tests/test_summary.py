import json
import math

import pytest

from tare_analysis.report.page import Page
from tare_analysis.report.terminal import show_pages
from tare_analysis.report.write import render
from tare_analysis.results import load
from tare_analysis.summary import summarise
from tare_model.request import group_options

BENCHMARK = {
    "description": "<b>work</b>",
    "versions": {},
    "metrics": {"time": {"unit": "s", "better": "lower"}},
    "scales": {"quick": {}},
}
HEADER = {
    "type": "run",
    "format": 2,
    "started": "",
    "machine": {"virtual": False, "cpu": "", "cpus": 1, "memory_gib": 1, "kernel": ""},
    "manifest": {"benchmarks": {"work": BENCHMARK}, "engines": {}, "payload": "", "lock": ""},
    "request": group_options(
        {
            "study": "s",
            "host": "h",
            "platforms": ["native", "box"],
            "benchmarks": ["work"],
            "scale": "quick",
            "rounds": 3,
            "seed": 1,
            "margin": 3,
        }
    ),
}


def sample(platform, number, value):
    return {"type": "sample", "case": platform, "benchmark": "work", "round": number, "values": {"time": value}}


def failure(platform, number):
    where = {"case": platform, "benchmark": "work", "round": number}
    return {"type": "failure", **where, "metrics": ["time"], "cause": "<script>", "raw": ""}


NATIVE = [sample("native", number, 10.0 * number) for number in (1, 2, 3)]


@pytest.fixture
def results(tmp_path):
    def make(*entries, header=HEADER):
        (tmp_path / "journal.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in (header, *entries)))
        return load(tmp_path)

    return make


def test_values_are_paired_by_round_when_one_is_missing(results):
    loaded = results(*NATIVE, failure("box", 1), sample("box", 3, 60), sample("box", 2, 40))
    row = summarise(loaded).iloc[1]
    assert (row.n, row["mean"], row.relative, row.verdict) == (2, 50, pytest.approx(50), "slower")
    assert loaded.problems[["round", "status"]].to_numpy().tolist() == [[1, "failed"]]


def test_a_failure_is_a_row_and_not_a_zero(results):
    row = summarise(results(*NATIVE, failure("box", 1))).iloc[1]
    assert (row.n, row.verdict) == (0, "failed")
    assert math.isnan(row["mean"]) and math.isnan(row.relative)


def test_a_failure_that_was_made_good_is_no_longer_a_problem(results):
    assert results(*NATIVE[:2], failure("box", 1), sample("box", 1, 10)).problems.empty


def test_nothing_is_relative_to_a_native_that_failed(results):
    table = summarise(results(failure("native", 1), sample("box", 1, 10)))
    assert list(table.verdict) == ["failed", "inconclusive"]
    assert table.relative.isna().all()


@pytest.mark.parametrize("value", ["x", 0, -1, None])
def test_a_value_that_no_run_could_have_written_is_damage(results, value):
    loaded = results(sample("native", 1, value))
    assert loaded.samples.empty and [damage.line for damage in loaded.journal.damage] == [2]


def test_an_unfinished_platform_stays_in_the_terminals_table(results, capsys):
    loaded = results(*NATIVE)
    show_pages([Page(loaded)])
    assert ["box", "0", "unfinished"] in [line.split() for line in capsys.readouterr().out.splitlines()]


def test_a_run_with_no_samples_still_has_a_report(results):
    loaded = results()
    assert "unfinished" in render([Page(loaded)])


def test_the_report_has_a_plot_keeps_text_as_text_and_repeats(results):
    loaded = results(*NATIVE, failure("box", 1), sample("box", 3, 61), sample("box", 2, 40))
    page = render([Page(loaded)])
    assert "<svg" in page and "&lt;script&gt;" in page
    assert "<script>" not in page and "<b>work</b>" not in page
    assert page == render([Page(loaded)])


def test_an_emulated_engine_or_machine_gets_no_other_verdict(results):
    boxed = [sample("box", number, 20.0 * number) for number in (1, 2, 3)]
    engine = HEADER | {"manifest": HEADER["manifest"] | {"engines": {"box": {"kind": "container", "emulated": True}}}}
    assert list(summarise(results(*NATIVE, *boxed, header=engine)).verdict) == ["baseline", "emulated"]

    loaded = results(*NATIVE, *boxed, header=HEADER | {"machine": HEADER["machine"] | {"emulated": True}})
    table = summarise(loaded)
    assert set(table.verdict) == {"emulated"}
    assert set(table.host) == set(loaded.samples.host) == {"h:emulated"}
    assert "box (emulated)" in render([Page(loaded)])
