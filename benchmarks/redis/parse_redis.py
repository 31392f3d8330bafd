"""redis-benchmark's report of one test, that of Tare's own load, or the time until redis-cli had its first answer."""

import re

from tare_runner.parsers import NUMBER, Metrics, ParseError, Reading, only_match
from tare_runner.stopwatch import Timed, list_load_warnings

# Its histogram has bins of 8 microseconds.
STEP = 0.008


def is_start_up(text: str) -> bool:
    return "\nanswered after " in text


def parse(text: str) -> Metrics:
    timed = Timed.read(text)
    if report := timed.http_report:
        return report.measure()
    output = timed.output
    if answered := only_match(rf"^answered after {NUMBER} s$", text):
        if "PONG" not in output.split():
            raise ParseError(f"Redis did not answer its first request: {output.strip()}")
        return {"first_answer": float(answered[1])}
    rate = only_match(rf"^ +throughput summary: {NUMBER} requests per second$", output)
    summary = only_match(r"^ +avg +min +p50 +p95 +p99 +max\n +\S+ +\S+ +(\S+) +\S+ +(\S+) ", output)
    if not (rate and summary):
        raise ParseError("redis-benchmark printed no summary")
    # It lists ever finer percentiles, of which 99.902 is the nearest.
    listed = re.findall(rf"^{NUMBER}% <= {NUMBER} milliseconds", output.partition("Cumulative")[0], re.MULTILINE)
    p999 = next(float(latency) for percent, latency in listed if float(percent) >= 99.9)
    latencies: dict[str, str | float] = {"p50": summary[1], "p99": summary[2], "p999": p999}
    return {"throughput": float(rate[1])} | {name: Reading(ms, step=STEP) for name, ms in latencies.items()}


def distributions(text: str) -> dict[str, list[tuple[float, int]]]:
    return {"p50": report.latencies} if (report := Timed.read(text).http_report) else {}


def warnings(text: str) -> list[str]:
    return [] if is_start_up(text) else list_load_warnings(text)
