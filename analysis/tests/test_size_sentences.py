"""What `size` says of a step that it has tried."""

import re

import pytest
from journals import page, run, save
from searched import ANSWER, searched

import tare
from tare_analysis.report.sections.sizing import describe_attempt, name_goal
from tare_analysis.report.terminal import show_pages
from tare_analysis.report.write import render
from tare_analysis.units import quantity
from tare_model.sizing import Goal


@pytest.mark.parametrize(
    ("counts", "words"), [([(100, 62), (300, 62)], "it is throttled in 31% of periods"), ([(100, 0), (0, 0)], "")]
)
def test_the_throttled_share_is_of_the_periods_of_all_rounds(counts, words):
    def counters(_, number):
        return {"cgroup": dict(zip(["periods", "throttled_periods"], counts[number - 1], strict=True))}

    assert describe_attempt(page(run({"native": 1}, rounds=2, more=counters)).results, "native", []) == words


@pytest.mark.parametrize(("limit", "words"), [(0.01, "10 ms"), (2, "2 s"), (0.0123456, "0.0123456 s")])
def test_a_step_and_its_target_are_in_the_units_of_the_rest_of_the_report(limit, words):
    report = page(run({"native": lambda number: 0.004 + number / 1e5}, noise=0, metrics=["time"]))
    goal = Goal(text="", metric="time", limit=limit, is_ceiling=True)
    assert name_goal(report.results, goal) == f"time under {words}"
    assert describe_attempt(report.results, "native", [goal]) == "time is 4.03 ms (4.02 to 4.05 ms)"
    assert report.costs["work", "time"]["native"].amount == "4.03 ms"


def test_a_step_says_that_its_queue_keeps_growing_and_a_report_with_no_cost_has_no_table_of_costs():
    report = page(run({"native": 1}, more=lambda *_: {"overloaded": True}))
    assert describe_attempt(report.results, "native", []) == "the server's queue keeps growing"
    assert "matrix" not in [table.name for table in report.tables()]


def test_the_notes_and_the_table_of_a_search_are_about_its_answer_and_not_its_first_rounds(capsys):
    report = page(searched())
    show_pages([report])
    printed = capsys.readouterr().out
    assert f"note: In work on {ANSWER}, the generator lagged." in printed and "probe" not in printed
    assert re.search(r"box +cpus +1 +time +.* holds", printed) and "Cost against" not in printed
    (chart,) = report.sections[0].blocks[0].drawings
    assert all(words in chart.text() for words in ("time on box", "CPUs", "target")) and "3 steps." in report.subtitle
    details = report.sections[1].blocks[0].tables[0]
    assert [row[1] for row in details.rows] == [ANSWER] and "Cost against" not in render([report])


def test_the_tables_of_a_search_have_the_rounds_of_its_answer(tmp_path):
    folder = save(tmp_path, searched())
    assert list(tare.load(folder)["case"]) == [ANSWER] * 2
    (row,) = tare.summary(folder).itertuples()
    assert (row.case, row.n, row.mean) == (ANSWER, 2, pytest.approx(1, rel=0.01))


def test_python_gives_the_steps_of_a_search_with_their_unit_and_no_curves(tmp_path):
    folder = save(tmp_path, searched())
    steps = tare.sizing(folder)
    assert list(steps.loc[steps["case"] == ANSWER, "verdict"]) == ["holds"] and set(steps["unit"]) == {"s"}
    assert tare.curves(folder).empty


def test_milliseconds_stay_milliseconds_up_to_a_second():
    assert [quantity(value, "ms") for value in (8.64, 100, 416, 1200)] == ["8.64 ms", "100 ms", "416 ms", "1.2 s"]


def test_answers_with_different_numbers_of_rounds_lack_no_value(tmp_path):
    *entries, end = searched()
    case = {"name": "jail/cpus=1", "platform": "jail", "reference": "jail/cpus=1", "point": {"cpus": "1"}}
    entries.append({"type": "cases", "cases": [case], "stop": {"rounds": 1}})
    entries.append({"type": "sample", "case": case["name"], "benchmark": "work", "round": 1, "values": {"time": 9}})
    entries.append({"type": "sized", "platform": "jail", "case": case["name"], "holds": False})
    folder = save(tmp_path, [*entries, end])
    assert list(tare.summary(folder)["n"]) == [2, 1] and tare.problems(folder).empty
