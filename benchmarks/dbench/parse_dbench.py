"""dbench's closing line."""

import re

from tare_runner.parsers import NUMBER, Metrics, ParseError, clock_speed, only_match


def parse(text: str) -> Metrics:
    if failed := re.search(r"^(Child failed.*|.*ERROR: .*)", text, re.MULTILINE):
        raise ParseError(f"dbench failed: {failed[1]}")
    line = only_match(rf"^[ \t]*Throughput {NUMBER} MB/sec(?:.*max_latency={NUMBER} ms)?", text)
    if not line:
        raise ParseError("dbench did not finish: there is no Throughput line")
    # A client that was killed has no exit status for dbench to report, and only stays in this count.
    unfinished = re.findall(r"^ *(\d+) +cleanup +\d+ sec", text, re.MULTILINE)
    if unfinished and int(unfinished[-1]):
        raise ParseError(f"{unfinished[-1]} of dbench's clients never finished, so the throughput is not that of all")
    if not float(line[1]):
        raise ParseError("dbench scored no whole second of work; run it for 2 seconds or more")
    speed = clock_speed(text)
    return {"throughput": float(line[1]) * speed} | ({"max_latency": float(line[2]) / speed} if line[2] else {})
