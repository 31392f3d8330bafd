"""sysbench 1.0's text, for its cpu, memory and fileio tests."""

import re

from tare_runner.parsers import NUMBER, Metrics, ParseError, only_match

LINES = {
    "events": rf"events per second:\s*{NUMBER}",
    "bandwidth": rf"transferred \({NUMBER} MiB/sec\)",
    "reads": rf"^\s*reads/s:\s*{NUMBER}",
    "writes": rf"^\s*writes/s:\s*{NUMBER}",
    "fsyncs": rf"^\s*fsyncs/s:\s*{NUMBER}",
    "read_bandwidth": rf"^\s*read, MiB/s:\s*{NUMBER}",
    "write_bandwidth": rf"^\s*written, MiB/s:\s*{NUMBER}",
}


def parse(text: str) -> Metrics:
    if fatal := re.search(r"^FATAL: (.*)", text, re.MULTILINE):
        raise ParseError(f"sysbench failed: {fatal[1]}")
    if "General statistics:" not in text:
        raise ParseError("sysbench did not finish: there are no general statistics")
    return {name: float(found[1]) for name, pattern in LINES.items() if (found := only_match(pattern, text))}
