"""sysbench 1.0's text, for its cpu, memory and fileio tests."""

import re

from tare_runner.parsers import NUMBER, Metrics, ParseError, clock_speed, only_match

LINES = {
    "events": rf"events per second:\s*{NUMBER}",
    "bandwidth": rf"transferred \({NUMBER} MiB/sec\)",
    "reads": rf"^\s*reads/s:\s*{NUMBER}",
    "writes": rf"^\s*writes/s:\s*{NUMBER}",
    "fsyncs": rf"^\s*fsyncs/s:\s*{NUMBER}",
    "read_bandwidth": rf"^\s*read, MiB/s:\s*{NUMBER}",
    "write_bandwidth": rf"^\s*written, MiB/s:\s*{NUMBER}",
}


def read_number(pattern: str, text: str) -> float:
    if not (found := only_match(pattern, text)) or not float(found[1]):
        raise ParseError("sysbench's statistics are cut short, or show no work")
    return float(found[1])


def score_slice(rates: Metrics, text: str) -> Metrics:
    """Return the work over the total time.

    The rates that sysbench prints also count the 2 ms that it takes to add up its own histogram. That is nothing in a
    whole run, but in a slice of a few milliseconds it would hide much of a platform's cost.
    """
    seconds = read_number(rf"total time:\s*{NUMBER}s", text) / clock_speed(text)
    events = read_number(rf"total number of events:\s*{NUMBER}\s+Latency", text)
    if "bandwidth" in rates:
        return {"bandwidth": read_number(rf"^{NUMBER} MiB transferred", text) / seconds}
    if "events" in rates:
        return {"events": events / seconds}
    # Each event of the fileio test is a read or a write.
    correction = events / seconds / (rates["reads"] + rates["writes"])
    return {name: rate * correction for name, rate in rates.items()}


def parse(text: str) -> Metrics:
    if fatal := re.search(r"^FATAL: (.*)", text, re.MULTILINE):
        raise ParseError(f"sysbench failed: {fatal[1]}")
    if "General statistics:" not in text:
        raise ParseError("sysbench did not finish: there are no general statistics")
    rates = {name: float(found[1]) for name, pattern in LINES.items() if (found := only_match(pattern, text))}
    return rates if clock_speed(text) == 1 else score_slice(rates, text)
