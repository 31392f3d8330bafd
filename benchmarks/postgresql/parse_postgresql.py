"""pgbench's report, and the latencies that were counted in its log."""

from tare_runner.parsers import NUMBER, Metrics, ParseError, only_match, percentiles
from tare_runner.stopwatch import Timed, counted_latencies, list_load_warnings

distributions, warnings = counted_latencies, list_load_warnings


def parse(text: str) -> Metrics:
    if "Run was aborted" in text:
        raise ParseError("pgbench's run was aborted, so its results are incomplete")
    if not (rate := only_match(rf"^tps = {NUMBER} ", Timed.read(text).output)):
        raise ParseError("pgbench printed no rate")
    return {"throughput": float(rate[1])} | percentiles(counted_latencies(text)["p50"])
