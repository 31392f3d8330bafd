"""The user's own load generator: its time, the numbers that the user's patterns find, and its single latencies."""

import functools

from tare_runner.parsers import Metrics, ParseError, Reading, histogram, percentiles
from tare_runner.patterns import find_matches
from tare_runner.readings import in_one_unit, to_number
from tare_runner.stopwatch import Timed, find_scores, list_load_warnings

warnings = list_load_warnings


# Both the scores and the distribution need them, and there may be a hundred thousand.
@functools.lru_cache(maxsize=1)
def find_latencies(text: str) -> list[Reading]:
    timed = Timed.read(text)
    if not (pattern := timed.patterns["latencies"]):
        return []
    if not (matches := find_matches(pattern, timed.output, "the pattern of the latencies")):
        raise ParseError("the pattern of the latencies matched nothing in the load's output")
    what = "the pattern of the latencies"
    return in_one_unit([to_number(match, what) for match in matches], what)


def parse(text: str) -> Metrics:
    timed = Timed.read(text)
    ranked = percentiles([(latency, 1) for latency in find_latencies(text)])
    return {"time": timed.seconds} | find_scores(timed.patterns["metrics"], timed.output) | ranked


def distributions(text: str) -> dict[str, list[list[float]]]:
    return {"p50": histogram(latencies)} if (latencies := find_latencies(text)) else {}
