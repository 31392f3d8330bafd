"""Reads what stopwatch.c adds to the output of a command or a load generator. Their parsers share this."""

import functools
import json
import math
import re
from collections import Counter
from dataclasses import dataclass, replace

from tare_model.benchmark import Patterns
from tare_runner.http_load import HttpReport, read_histogram
from tare_runner.load_tools import Count, count_by_known_tools
from tare_runner.parsers import ParseError, ending, only_match
from tare_runner.patterns import find_matches
from tare_runner.readings import to_number
from tare_runner.sandbox.channel import last_lines

# A generator that used this share of a CPU had little left for sending faster.
SATURATED = 0.9


@dataclass(frozen=True)
class Timed:
    # What the command itself printed.
    output: str
    seconds: float
    cpu_seconds: float
    left_running: bool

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
        return cls(text[: last.start()], found["seconds"], cpu_seconds, left_running)

    @functools.cached_property
    def http_report(self) -> HttpReport | None:
        return HttpReport.find(self.output)

    @property
    def is_busy(self) -> bool:
        return self.cpu_seconds > SATURATED * self.seconds

    @property
    def is_saturated(self) -> bool:
        """Whether the load generator may have set the figures."""
        return self.is_busy or bool(self.http_report and self.http_report.is_behind)

    @property
    def is_overloaded(self) -> bool:
        return bool(self.http_report and self.http_report.is_overloaded)

    def count_requests(self, patterns: Patterns | None) -> Count | None:
        """Return what a known tool and the user's patterns say of a load, or None if nothing can check it."""
        count, declared = count_by_known_tools(self.output), patterns or Patterns()
        if declared.failures:
            count = replace(count, doubt="") if count else Count(None)
            # The user's pattern may find the same failures as the tool's own count.
            found = sum(add_matches(each, self.output, "the pattern of failures") for each in declared.failures)
            more = found - count.failed
            count = replace(count, failures=count.failures + Counter({"matched the pattern of failures": max(0, more)}))
        if count and declared.requests:
            if not (total := add_matches(declared.requests, self.output, "the pattern of requests")):
                raise ParseError(f"the pattern of requests found none. {ending(self.output)}")
            count = replace(count, total=total)
        return count

    def list_load_warnings(self, patterns: Patterns | None = None) -> list[str]:
        """Return what keeps a load generator's figures from being the server's."""
        warnings = []
        if not (count := self.count_requests(patterns)):
            warnings.append(
                "the load could not be checked for failed requests, since Tare does not know its report. "
                "Declare them with load.failures or --failures"
            )
        elif count.doubt:
            warnings.append(f"the load could not be checked for every failed request: {count.doubt}")
        if report := self.http_report:
            warnings += report.list_warnings()
        elif count and count.failed:
            warnings.append("some requests failed, and a failure may count as a fast answer. raw/ has the numbers")
        if self.is_busy:
            warnings.append("the load generator kept a whole CPU busy, so it may be the bottleneck and hide a cost")
        return warnings


def add_matches(pattern: str, output: str, what: str) -> int:
    """Return the sum of the numbers that a pattern's groups find. A match that holds no number counts as one."""
    total = 0
    for match in find_matches(pattern, output, what):
        numbers = [group.strip() for group in match.groups() if group and re.search(r"\d", group)]
        if wrong := [number for number in numbers if not re.fullmatch(r"\d{1,15}(?:,\d{3})*(?:\.\d+)?", number)]:
            raise ParseError(f"{what} found '{wrong[0]:.100}', which is no count")
        total += sum(math.ceil(float(number.replace(",", ""))) for number in numbers) if numbers else 1
    return total


def find_score(pattern: str, output: str, what: str) -> float:
    matches = find_matches(pattern, output, what)
    if len(matches) != 1:
        raise ParseError(f"{what} must match the output once, and matched {len(matches)} times. {ending(output)}")
    return to_number(matches[0], what)


def counted_latencies(text: str) -> dict[str, list[tuple[float, int]]]:
    """Return what count-latencies.sh printed, in milliseconds, as the distribution of p50."""
    return {"p50": read_histogram("latency", text)}


def list_load_warnings(text: str) -> list[str]:
    return Timed.read(text).list_load_warnings()
