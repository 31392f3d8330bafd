"""A saturated load generator gives every platform its own speed, so it can show a cost and never rule one out."""

import pytest
from journals import fail, page, read, run

from tare_analysis.gate.changes import find_changes


def saturated_on(*platforms, box=100):
    def more(platform, number):
        return {"saturated": platform in platforms and number == 2}

    return run({"native": 100, "box": box, "jar": 100}, more=more)


@pytest.mark.parametrize(
    ("entries", "verdicts"),
    [
        (saturated_on(), ["equivalent", "equivalent"]),
        (saturated_on("box"), ["inconclusive", "equivalent"]),
        (saturated_on("native"), ["inconclusive", "inconclusive"]),
        (saturated_on("native", box=70), ["slower", "inconclusive"]),
    ],
)
def test_it_never_gives_equivalent(entries, verdicts):
    assert [row.verdict for row in page(entries).rows[1:]] == verdicts


def test_the_answer_says_why_and_neither_bounds_the_cost_nor_asks_for_rounds():
    report = page(saturated_on("native"))
    assert report.findings[0].sentence.endswith(": no verdict on box and jar, since the load generator was saturated.")
    assert not report.efforts and "saturated load generator" in report.tables()[0].markdown()


def test_the_gate_does_not_say_that_such_a_figure_held():
    changes = find_changes([(read(saturated_on()), read(saturated_on("box")))], 3, False)
    assert [change.outcome for change in changes] == ["unsure", "held"]


def test_the_exports_have_the_cause_of_a_failure():
    tables = {table.name: table for table in page(fail(saturated_on(), "box", [1], "db died")).tables()}
    assert tables["problems"].rows == [["failed work on box, round 1: db died"]]
