"""The text of sysbench 1.0 and 1.1, for its cpu, memory and fileio tests."""

import re

from tare_runner.parsers import NUMBER, Metrics, ParseError, clock_speed, ending, only_match, quote_warnings

# Where there are two forms, the second is that of 1.1.
LINES = {
    "events": rf"events per second:\s*{NUMBER}",
    "bandwidth": rf"transferred \({NUMBER} MiB/sec\)",
    "reads": rf"^[ \t]*(?:reads/s:\s*|read: +IOPS=){NUMBER}",
    "writes": rf"^[ \t]*(?:writes/s:\s*|write: +IOPS=){NUMBER}",
    "fsyncs": rf"^[ \t]*(?:fsyncs/s:\s*|fsync: +IOPS=){NUMBER}",
    "read_bandwidth": rf"^[ \t]*(?:read, MiB/s:\s*|read: +IOPS=\S+ ){NUMBER}",
    "write_bandwidth": rf"^[ \t]*(?:written, MiB/s:\s*|write: +IOPS=\S+ ){NUMBER}",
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
    if old := re.search(r"^sysbench (0\.[\d.]+)", text, re.MULTILINE):
        raise ParseError(f"this is the output of sysbench {old[1]}, and Tare reads that of 1.0 and later")
    if not re.search(r"^(General statistics|Latency \(ms\)):", text, re.MULTILINE):
        raise ParseError(f"sysbench did not finish: there are no statistics. {ending(text)}")
    rates = {name: float(found[1]) for name, pattern in LINES.items() if (found := only_match(pattern, text))}
    if not rates:
        raise ParseError("sysbench printed no rate of its cpu, memory or fileio test, or not in the C locale")
    return rates if clock_speed(text) == 1 else score_slice(rates, text)


def warnings(text: str) -> list[str]:
    # A deprecated option does no harm to the score, and the memory test ends at its total size with no other limit.
    return quote_warnings("sysbench", r"^(?:WARNING|ALERT): (?!.*(?:deprecated|limits are disabled))(.*)", text)
