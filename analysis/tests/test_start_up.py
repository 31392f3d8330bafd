"""Start-up is judged by the seconds that a platform adds, since native's own time is next to nothing."""

import pytest
from journals import page, read, run

from tare_analysis.factors import TIMES
from tare_analysis.report.answer.chart import BARS_END, BARS_START
from tare_analysis.report.write import render
from tare_analysis.summary import list_rows
from tare_model.stop_rule import StopRule

METRIC = {"unit": "s", "better": "lower", "label": "Starting", "byDifference": True}
# Native's time doubles from round to round, and the box always adds 0.35 s to it.
LEVELS = {"native": lambda number: (0.0005, 0.001)[number % 2], "box": lambda number: (0.3505, 0.351)[number % 2]}


def start_up(levels=LEVELS, **options):
    return run(levels, benchmark={"subject": "start-up", "metrics": {"time": METRIC}}, **options)


def test_its_cost_and_interval_are_in_seconds_and_the_csv_keeps_its_percentage():
    found = page(start_up())
    contrast, row = found.results.compare(("box", "work", "time")), list_rows(found.results)[1]
    assert contrast.difference_in_unit() == pytest.approx([0.35] * 3, rel=0.01)
    assert contrast.estimate.half_width() < 0.01 < 0.3 < contrast.ratio.half_width()
    assert (row.verdict, row.relative) == ("slower", pytest.approx(0.2, rel=0.02))
    assert "0.35 s longer on box" in found.findings[0].sentence and "<b>+0.35 s</b>" in render([found])


def test_no_chart_or_table_has_its_ratio():
    found = page(start_up())
    charts = [found.findings[0].chart, *found.drawings()]
    tables = [table for table in found.tables() if table.name in ("overview", "matrix", "values work")]
    assert len(charts) == 2 and all("seconds more than native" in chart.text() for chart in charts)
    assert all("+0.35 s" in str(table.rows) and TIMES not in str(table.rows) for table in tables) and len(tables) == 3
    (start, _), (end, _) = next(shape.points for shape in charts[0].shapes if shape[-1] == 7)
    assert (end - start) / (BARS_END - BARS_START) == pytest.approx(1 / 1.1, abs=0.01)


def test_its_chart_names_what_has_no_bar_and_counts_what_has_no_room():
    levels = {"native": 0.001} | {f"box{number}": number / 10 for number in range(1, 9)}
    assert "box8 +0.799 s" in (text := page(start_up(levels, noise=0)).findings[0].chart.text()) and "3 more" in text
    emulated = page(start_up(engines={"box": {"emulated": True}})).findings[0].chart
    assert "box emulated" in emulated.text() and "0.35" not in emulated.text()


def test_it_is_not_settled_while_the_seconds_are_unsure():
    results = read(start_up({"native": 0.001, "box": lambda number: (0.2, 0.4)[number % 2]}))
    contrast, rule = results.compare(("box", "work", "time")), StopRule(rounds=6)
    assert rule.is_settled(contrast.ratio) and not rule.is_settled(contrast.estimate)


@pytest.mark.parametrize("options", [{"precision": 1}, {"max_loss": 5}])
def test_a_percentage_that_the_user_asks_for_is_still_one_of_the_reference(options):
    assert read(start_up(**options)).compare(("box", "work", "time")).is_judged_by_ratio


def test_two_engines_are_compared_by_their_ratio():
    results = read(start_up(LEVELS | {"jar": 0.7})).against("box")
    assert results.compare(("jar", "work", "time")).is_judged_by_ratio
