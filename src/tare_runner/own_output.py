"""Reads the output of a user's command or load: its time, and the numbers that the user's patterns find."""

from tare_model.benchmark import Benchmark
from tare_runner.conversion import Extras
from tare_runner.parsers import Metrics, ParseError, Reading, histogram, percentiles
from tare_runner.patterns import find_matches
from tare_runner.readings import in_one_unit, to_number
from tare_runner.stopwatch import Timed, find_score


def find_latencies(pattern: str, output: str) -> list[Reading]:
    what = "the pattern of the latencies"
    if not (matches := find_matches(pattern, output, what)):
        raise ParseError(f"{what} matched nothing in the load's output")
    return in_one_unit([to_number(match, what) for match in matches], what)


def read_own_output(benchmark: Benchmark, text: str) -> tuple[Timed, Metrics, Extras]:
    patterns, timed = benchmark.patterns, Timed.read(text)
    assert patterns
    values: Metrics = {"time": timed.seconds}
    extras: Extras = {}
    for name, pattern in patterns.metrics.items():
        what = "--metric" if list(patterns.metrics) == ["value"] else f"the pattern of {name}"
        values[name] = find_score(pattern, timed.output, what)
    if patterns.latencies:
        latencies = find_latencies(patterns.latencies, timed.output)
        values |= percentiles([(latency, 1) for latency in latencies])
        extras["distributions"] = {"p50": histogram(latencies)}
    if benchmark.is_service and (report := timed.http_report):
        values |= report.measure()
        extras["distributions"] = {"p50": report.latencies}
    if benchmark.is_service:
        extras["warnings"] = timed.list_load_warnings(patterns)
    elif timed.left_running:
        extras["warnings"] = [
            "the command left a process running, whose time is not counted. End the command with `wait`"
        ]
    return timed, values, extras
