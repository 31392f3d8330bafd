"""Reads what stopwatch.c adds to the output of a command or a load generator. Their parsers share this."""

import json
import re
from dataclasses import dataclass
from typing import Any

from tare_runner.parsers import NUMBER, Metrics, ParseError, ending, only_match
from tare_runner.patterns import find_matches
from tare_runner.sandbox.channel import last_lines

# A generator that used this share of a CPU had little left for sending faster.
SATURATED = 0.9
# How common generators count the requests that failed.
FAILURES = (
    r"Non-2xx(?: or 3xx)? responses: +(\d+)",
    r"Socket errors: connect (\d+), read (\d+), write (\d+), timeout (\d+)",
    r"Failed requests: +(\d+)",
    r"^requests: .* (\d+) failed, (\d+) errored, (\d+) timeout",
    r"number of failed transactions: (\d+)",
)
PLAIN_NUMBER = r"\s*\+?(\d+(?:\.\d*)?|\.\d+)([eE][-+]?\d+)?\s*"


@dataclass(frozen=True)
class Timed:
    # What the command itself printed.
    output: str
    seconds: float
    cpu_seconds: float
    left_running: bool
    # What the definition passed on. For a command of the first release, it is the one pattern of `value`.
    patterns: Any

    @classmethod
    def read(cls, text: str) -> "Timed":
        if failed := only_match(r"^tare-load-failed: (.*)", text):
            said = last_lines(text[: failed.start()], 2)
            raise ParseError(f"{failed[1]}: {said}" if said else failed[1])
        if text.count("\ntare-stopwatch: ") + text.startswith("tare-stopwatch: ") > 1:
            raise ParseError("the output holds several runs, or the command printed a line that begins tare-stopwatch:")
        if not (last := only_match(r"^tare-stopwatch: (.*)", text)):
            raise ParseError("the output has no time from Tare: the command did not finish, or Tare did not run it")
        found = json.loads(last[1])
        cpu_seconds, left_running = found.get("cpu_seconds", 0), found.get("left_running", False)
        return cls(text[: last.start()], found["seconds"], cpu_seconds, left_running, found["pattern"])


def to_number(match: re.Match[str], what: str) -> float:
    # A pattern that stops at a comma, or inside a number, would give a part of it.
    number, after = match[1] or "", match.string[match.end(1) : match.end(1) + 8]
    if not re.fullmatch(PLAIN_NUMBER, number) or re.match(r"([.,]|[eE][-+]?)?\d", after):
        around = (match[0] + after.partition("\n")[0])[-200:]
        raise ParseError(f"{what} found '{number:.100}' in '{around}', which is not the whole of a plain number")
    return float(number)


def find_score(pattern: str, output: str, what: str) -> float:
    matches = find_matches(pattern, output, what)
    if len(matches) != 1:
        raise ParseError(f"{what} must match the output once, and matched {len(matches)} times. {ending(output)}")
    return to_number(matches[0], what)


def find_scores(patterns: dict[str, str], output: str) -> Metrics:
    return {name: find_score(pattern, output, f"the pattern of {name}") for name, pattern in patterns.items()}


def counted_latencies(text: str) -> dict[str, list[tuple[float, int]]]:
    """Return what count-latencies.sh printed, in milliseconds, as the distribution of p50."""
    pairs = re.findall(rf"^latency: {NUMBER} (\d+)$", text, re.MULTILINE)
    return {"p50": sorted((float(microseconds) / 1000, int(count)) for microseconds, count in pairs)}


def list_load_warnings(text: str) -> list[str]:
    """Return what keeps a load generator's figures from being the server's."""
    timed, warnings = Timed.read(text), []
    if timed.cpu_seconds > SATURATED * timed.seconds:
        warnings.append("the load generator kept a whole CPU busy, so it may be the bottleneck and hide a cost")
    patterns = [*FAILURES, *(timed.patterns or {}).get("failures", [])]
    matches = (match for pattern in patterns for match in find_matches(pattern, timed.output, "a pattern of failures"))
    if any(re.search("[1-9]", count or "") for match in matches for count in match.groups() or ["1"]):
        warnings.append("some requests failed, and a failure may count as a fast answer. raw/ has the numbers")
    return warnings
