"""The failed requests of a load. load-reports/ holds what each real tool printed for a server with planted faults."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from fake_machine import stopwatch
from tare_model.benchmark import Patterns
from tare_runner.load_tools import count_by_known_tools
from tare_runner.parsers import normalize
from tare_runner.schedule.loads import judge_loads
from tare_runner.scoring import Measurement
from tare_runner.stopwatch import Timed, list_load_warnings

REPORTS = Path(__file__).with_name("load-reports")
# `busy` answers each fourth request with 503, `drop` closes its connection, and `lengths` gives good answers of four
# lengths. By report: the failures, all the requests, and whether the tool leaves room for more failures.
COUNTS = {
    "wrk-ok": (0, 158, False),
    "wrk-busy": (46, 181, False),
    "wrk-drop": (39, 158, False),
    "wrk-eof": (0, 105, True),
    "wrk-starved": (3, 41, False),
    "wrk-stall": (0, 0, False),
    "ab-ok": (0, 20, False),
    "ab-busy": (5, 20, False),
    "ab-drop": (5, 20, False),
    "ab-dropall": (20, 20, False),
    "ab-lengths": (0, 20, True),
    "hey-ok": (0, 20, False),
    "hey-busy": (5, 20, False),
    "hey-dropall": (20, 20, False),
    "hey-csv": (2, 8, True),
    "h2load-ok": (0, 20, False),
    "h2load-busy": (5, 20, False),
    "h2load-drop": (19, 20, False),
    "k6-ok": (0, 20, False),
    "k6-busy": (5, 20, False),
    "k6-checks": (5, 20, False),
    "k6-legacy": (5, 20, False),
    "k6-throws": (5, 20, False),
    "vegeta-ok": (0, 20, False),
    "vegeta-busy": (5, 20, False),
    "vegeta-drop": (5, 20, False),
    "vegeta-json": (5, 20, False),
    "redis-benchmark-ok": (0, 200, False),
    "redis-benchmark-csv": (0, None, False),
    "redis-benchmark-quiet": (0, None, False),
    "pgbench-ok": (0, 20, False),
    "pgbench-conflicts": (26, 80, False),
    "pgbench-skipped": (14, 20, False),
}
ABORTS = {"h2load-lost": "lost connections", "redis-benchmark-full": "OOM", "pgbench-aborted": "division by zero"}


def report(name):
    return normalize((REPORTS / f"{name}.txt").read_text())


def timed(output, cpu_seconds=0.1):
    return f"{output}\n{stopwatch(1, cpu_seconds=cpu_seconds)}"


def judge(*outputs, max_errors=0, patterns=None):
    trial = SimpleNamespace(outputs=outputs, benchmark=SimpleNamespace(definition=SimpleNamespace(patterns=patterns)))
    result = judge_loads(Measurement("", 1, {"time": 1}, completed=True), trial, max_errors)
    assert bool(result.cause) != bool(result.values)
    return result


def test_every_report_is_used():
    assert {path.stem for path in REPORTS.iterdir()} == COUNTS.keys() | ABORTS.keys()


@pytest.mark.parametrize("name", COUNTS)
def test_a_tools_failures_and_total_are_read_and_add_up_over_several_runs(name):
    failed, total, has_doubt = COUNTS[name]
    count = count_by_known_tools(report(name))
    assert (count.failed, count.total, bool(count.doubt), count.abort) == (failed, total, has_doubt, "")
    twice = count_by_known_tools(report(name) * 2)
    assert (twice.failed, twice.total) == (2 * failed, total and 2 * total)


def test_the_older_form_of_k6s_rates_is_read():
    count = count_by_known_tools(report("k6-busy").replace("5 out of 20", "✓ 5        ✗ 15"))
    assert (count.failed, count.total) == (5, 20)


@pytest.mark.parametrize("name", ABORTS)
@pytest.mark.parametrize("ending", [timed(""), "tare-load-failed: the load ended with status 1\n"])
def test_no_share_of_errors_excuses_a_tool_that_gave_up(name, ending):
    assert ABORTS[name] in judge(report(name) + ending, max_errors=100).cause


def test_the_share_is_that_of_the_whole_round():
    loads = [timed(report("hey-busy")), *[timed(report("hey-ok"))] * 4]
    assert judge(*loads).cause == "5 of 100 requests failed (5%): 5 had status 503"
    assert judge(*loads, max_errors=4.9).cause == "5 of 100 requests failed (5%, and 4.9% may): 5 had status 503"
    assert judge(*loads, max_errors=5).values


def test_a_load_with_no_answer_fails():
    assert "no request" in judge(timed(report("wrk-ok")), timed(report("wrk-stall")), max_errors=100).cause


@pytest.mark.parametrize(
    ("output", "patterns", "max_errors", "cause"),
    [
        ("lost 0", {}, 0, ""),
        ("all well", {}, 0, ""),
        ("lost 2\nlost 1,200", {}, 0, "requests failed: 1,202 matched the pattern of failures"),
        ("lost 2", {}, 5, "needs the number of all requests"),
        ("lost 2 of 40", {"requests": r"of (\d+)"}, 5, ""),
        ("lost 3 of 40", {"requests": r"of (\d+)"}, 5, "3 of 40 requests failed (7.5%, and 5% may)"),
        ("lost 0", {"requests": r"of (\d+)"}, 5, "the pattern of requests found none"),
        ("lost 1.2k", {}, 0, "which is no count"),
        ("ok\nERROR\nok\nok", {"failures": ["ERROR"], "requests": "^(?:ok|ERROR)$"}, 0, "1 of 4 requests failed"),
        (report("hey-busy"), {"failures": [r"\[503\]\s+(\d+)"]}, 25, ""),
        (report("hey-busy"), {}, 0, "5 of 20"),
        (report("hey-ok") + "lost 3", {}, 0, "3 of 20"),
    ],
)
def test_declared_failures_count_once_beside_the_tools_own(output, patterns, max_errors, cause):
    declared = Patterns(**{"failures": [r"lost (\S+)"]} | patterns)
    found = judge(timed(output), max_errors=max_errors, patterns=declared).cause
    assert cause in found if cause else not found


def test_a_load_that_nothing_checks_is_said_to_be_unchecked():
    cut = "".join(line for line in report("wrk-busy").splitlines(keepends=True) if "Requests/sec" in line)
    for output in ("hello", cut, report("ab-lengths")):
        assert "could not be checked" in "".join(list_load_warnings(timed(output)))
    assert list_load_warnings(timed(report("wrk-ok"))) == []
    assert Timed.read(timed("hello")).list_load_warnings(Patterns(failures=["lost"])) == []


def test_one_saturated_load_marks_its_round():
    assert judge(timed("a"), timed("a", cpu_seconds=0.95)).extras["saturated"]
    assert not judge(timed("a"), timed("a", cpu_seconds=0.85)).extras["saturated"]


@pytest.mark.parametrize(
    ("tool", "good", "bad"),
    [
        ("nginx", "44575 succeeded, 0 failed", "44574 succeeded, 1 failed"),
        ("postgresql", "failed transactions: 0", "failed transactions: 1"),
        ("redis", "Summary:", "Error from server: LOADING\nSummary:"),
    ],
)
def test_the_built_in_services_follow_the_same_rule(tool, good, bad):
    text = (Path(__file__).parents[3] / f"benchmarks/{tool}/samples/{tool}.txt").read_text()
    assert judge(text).values and not any("checked" in each for each in list_load_warnings(normalize(text)))
    assert judge(text.replace(good, bad)).cause
