"""Finds each tool's parser in its benchmark's folder, and gives the parsers what they share."""

import bisect
import functools
import itertools
import json
import math
import os
import re
import runpy
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tare_model.errors import TareError, require_known
from tare_model.text import printable
from tare_runner.sandbox.channel import last_lines

Metrics = dict[str, float]
Found = TypeVar("Found")
EXTRAS = ("distributions", "details", "timeline", "warnings")
MOST_WARNINGS = 3
# The usual percentiles, in thousandths.
PERCENTILES = {"p50": 500, "p99": 990, "p999": 999}
# A number as the C locale prints it. A decimal comma must not match in part.
NUMBER = r"(?<![\d.,])(\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?![\d.]|,\d)"
JSON_START = re.compile(r"^[ \t]*\{", re.MULTILINE)


class ParseError(TareError):
    """The output holds no trustworthy score."""


class Reading(float):
    """A number as a tool printed it. A parser may give one in place of a plain number."""

    # The unit that stood beside it, and the least by which two such numbers differ.
    unit: str
    step: float

    def __new__(cls, value: float | str, unit: str = "", step: float = 0) -> "Reading":
        reading = super().__new__(cls, value)
        reading.unit, reading.step = unit, step
        return reading


def parser_files() -> dict[str, Path]:
    folders = os.environ.get("TARE_PARSERS") or str(Path(__file__).parents[2] / "benchmarks")
    return {path.parent.name: path for folder in folders.split(":") for path in Path(folder).glob("*/parse_*.py")}


@functools.cache
def parser(tool: str) -> dict[str, Any]:
    """Return what the tool's parser file defines."""
    files = parser_files()
    require_known("tool", tool, files)
    return runpy.run_path(str(files[tool]))


def normalize(text: str) -> str:
    """Remove colours and trailing spaces, and end each line with a newline.

    Only a newline or a carriage return ends a line. If a form feed did too, an application could forge its log.
    """
    plain = re.sub(r"\x1b\[[0-9;]*[mK]", "", text).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(r" (?<!  ) *\n", "\n", plain.removesuffix("\n") + "\n")


def apply(tool: str, read: Callable[[str], Found], text: str) -> Found:
    if not text.strip():
        raise ParseError(f"{tool} printed nothing")
    try:
        return read(normalize(text))
    except ParseError:
        raise
    except KeyError as error:
        raise ParseError(f"this is not complete {tool} output: it has no {error!s:.60}") from None
    # A parser may assume the shape of its tool's output. No other shape may end the run.
    except Exception:
        raise ParseError(f"this is not complete {tool} output: a part is missing, or is not a plain number") from None


def extras(tool: str, text: str) -> dict[str, Any]:
    """Return what a parser gives beside the score: `distributions`, `details`, a `timeline` and `warnings`."""
    found = {name: apply(tool, parser(tool)[name], text) for name in EXTRAS if name in parser(tool)}
    return {name: value for name, value in found.items() if value}


def parse(tool: str, text: str) -> Metrics:
    def read(plain: str) -> Metrics:
        found = parser(tool)["parse"](plain)
        return {name: value if isinstance(value, Reading) else float(value) for name, value in found.items()}

    if not (metrics := apply(tool, read, text)):
        raise ParseError(f"{tool} printed no score")
    for name, value in metrics.items():
        # What a user's pattern has found may be any number.
        if not math.isfinite(value) or (value < 0 and not isinstance(value, Reading)):
            raise ParseError(f"{tool} printed {value} for {name}")
    if not any(metrics.values()):
        raise ParseError(f"{tool} printed only zeros, which is no score: it did no work, or too little to time")
    return metrics


def list_warnings(tool: str, text: str) -> list[str]:
    """Return the signs of trouble in output that still has a score."""
    return apply(tool, parser(tool)["warnings"], text) if "warnings" in parser(tool) else []


def quote_warnings(tool: str, pattern: str, text: str) -> list[str]:
    """Return a warning for each of the first few different texts that the pattern's one group finds."""
    said = dict.fromkeys(printable(line[:200]).strip(" .") for line in re.findall(pattern, text, re.MULTILINE))
    return [f"{tool} warned: {line}" for line in said][:MOST_WARNINGS]


def ending(output: str) -> str:
    """Return a sentence with the last line, in which a tool that has no score often says why."""
    return f"The output ends with: {last_lines(output, 1)}" if output.strip() else "There was no output"


def only_match(pattern: str, text: str) -> re.Match[str] | None:
    """Return the one match, if any. A file with several runs has no one score, and is refused."""
    matches = list(re.finditer(pattern, text, re.MULTILINE))
    if len(matches) > 1:
        raise ParseError(f"the output holds {len(matches)} runs; give one at a time")
    return matches[0] if matches else None


def clock_speed(text: str) -> int:
    """Return how many times too fast the tool's clock ran. instruments/fast-clock prints this line."""
    line = only_match(r"^tare-clock: (\d+) times as fast$", text)
    return int(line[1]) if line else 1


def proven(text: str) -> dict[str, Any]:
    """Return the JSON of one of Tare's own programs, which says whether its result was the right one."""
    found = json_object(text)
    if found["correct"] is not True:
        raise ParseError(f"the result is wrong: {found['proof']}")
    return found


def histogram(values: Iterable[float]) -> list[list[float]]:
    """Return each value to three digits, with how often it occurs."""
    return [list(pair) for pair in sorted(Counter(float(f"{value:.3g}") for value in values).items())]


def percentile(pairs: Iterable[Sequence[float]], percent: float) -> float:
    """Return it by nearest rank, of pairs of a value and how often it occurs."""
    ordered = sorted((value, count) for value, count in pairs if count)
    counted = list(itertools.accumulate(count for _, count in ordered))
    return ordered[bisect.bisect_left(counted, round(counted[-1] * percent / 100, 6))][0]


def percentiles(pairs: Iterable[Sequence[float]]) -> Metrics:
    """Return p50, p99 and p999, or nothing if there are no values."""
    ordered = sorted((value, count) for value, count in pairs if count)
    return {name: percentile(ordered, thousandths / 10) for name, thousandths in PERCENTILES.items() if ordered}


def proof(text: str) -> dict[str, str]:
    return {"proof": proven(text)["proof"]}


def json_objects(text: str) -> list[dict[str, Any]]:
    """Return each JSON object that begins a line of some output, whatever notes stand around them."""
    objects, end = [], 0
    while start := JSON_START.search(text, end):
        try:
            found, end = json.JSONDecoder().raw_decode(text, start.end() - 1)
        except json.JSONDecodeError as error:
            raise ParseError(f"the JSON is cut short or damaged at line {error.lineno}") from None
        objects.append(found)
    if not objects:
        raise ParseError(f"the output holds no JSON; run the tool with its JSON option. {ending(text)}")
    return objects


def json_object(text: str) -> dict[str, Any]:
    """Return the one JSON object in some output."""
    found, *later = json_objects(text)
    if later:
        raise ParseError("the output holds several runs; give one at a time")
    return found
