"""h2load's report, and the latencies that were counted in its log. With a rate, the report of Tare's own load."""

from tare_runner.parsers import NUMBER, Metrics, ParseError, only_match, percentiles
from tare_runner.stopwatch import Timed, counted_latencies, list_load_warnings

distributions, warnings = counted_latencies, list_load_warnings


def parse(text: str) -> Metrics:
    if report := Timed.read(text).http_report:
        return report.measure()
    if not (rate := only_match(rf"^finished in \S+, {NUMBER} req/s", Timed.read(text).output)):
        raise ParseError("h2load printed no rate")
    return {"throughput": float(rate[1])} | percentiles(counted_latencies(text)["p50"])
