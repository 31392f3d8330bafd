"""dbench's closing line."""

import re

from tare_runner.parsers import NUMBER, Metrics, ParseError, clock_speed, only_match


def parse(text: str) -> Metrics:
    if failed := re.search(r"^(Child failed.*|.*ERROR: .*)", text, re.MULTILINE):
        raise ParseError(f"dbench failed: {failed[1]}")
    line = only_match(rf"^\s*Throughput {NUMBER} MB/sec(?:.*max_latency={NUMBER} ms)?", text)
    if not line:
        raise ParseError("dbench did not finish: there is no Throughput line")
    speed = clock_speed(text)
    return {"throughput": float(line[1]) * speed} | ({"max_latency": float(line[2]) / speed} if line[2] else {})
