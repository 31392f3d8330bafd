"""Finds each tool's parser in its benchmark's folder, and gives the parsers what they share."""

import bisect
import codecs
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

Metrics = dict[str, float]
Found = TypeVar("Found")
EXTRAS = ("distributions", "details", "timeline", "warnings")
# The usual percentiles, in thousandths.
PERCENTILES = {"p50": 500, "p99": 990, "p999": 999}
# A number as the C locale prints it. A decimal comma must not match in part.
NUMBER = r"(?<![\d.,])(\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?![\d.]|,\d)"


class ParseError(TareError):
    """The output holds no trustworthy score."""


def parser_files() -> dict[str, Path]:
    folders = os.environ.get("TARE_PARSERS") or str(Path(__file__).parents[2] / "benchmarks")
    return {path.parent.name: path for folder in folders.split(":") for path in Path(folder).glob("*/parse_*.py")}


@functools.cache
def parser(tool: str) -> dict[str, Any]:
    """Return what the tool's parser file defines."""
    files = parser_files()
    require_known("tool", tool, files)
    return runpy.run_path(str(files[tool]))


def decode(data: bytes) -> str:
    """Return saved output as text. It may have passed through PowerShell or an editor."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


def apply(tool: str, read: Callable[[str], Found], text: str) -> Found:
    if not text.strip():
        raise ParseError(f"{tool} printed nothing")
    plain = re.sub(r"\x1b\[[0-9;]*[mK]", "", text).replace("\xa0", " ")
    try:
        return read("\n".join(line.rstrip(" ") for line in plain.splitlines()) + "\n")
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ParseError(f"this is not complete {tool} output ({type(error).__name__}: {error})") from None


def extras(tool: str, text: str) -> dict[str, Any]:
    """Return what a parser gives beside the score: `distributions`, `details`, a `timeline` and `warnings`."""
    found = {name: apply(tool, parser(tool)[name], text) for name in EXTRAS if name in parser(tool)}
    return {name: value for name, value in found.items() if value}


def parse(tool: str, text: str) -> Metrics:
    read = parser(tool)["parse"]
    metrics = apply(tool, lambda plain: {name: float(value) for name, value in read(plain).items()}, text)
    if not metrics:
        raise ParseError(f"{tool} printed no score")
    for name, value in metrics.items():
        if not math.isfinite(value) or value < 0:
            raise ParseError(f"{tool} printed {value} for {name}")
    return metrics


def only_match(pattern: str, text: str) -> re.Match[str] | None:
    """Return the one match, if any. A file with several runs has no one score, and is refused."""
    matches = list(re.finditer(pattern, text, re.MULTILINE))
    if len(matches) > 1:
        raise ParseError(f"the output holds {len(matches)} runs; give one at a time")
    return matches[0] if matches else None


def clock_speed(text: str) -> int:
    """Return how many times too fast the tool's clock ran. benchmarks/support/fast-clock prints this line."""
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


def percentiles(pairs: Iterable[Sequence[float]]) -> Metrics:
    """Return p50, p99 and p999 by nearest rank, of pairs of a value and how often it occurs."""
    ordered = sorted((value, count) for value, count in pairs)
    counted = list(itertools.accumulate(count for _, count in ordered))
    return {
        name: ordered[bisect.bisect_left(counted, counted[-1] * thousandths / 1000)][0]
        for name, thousandths in PERCENTILES.items()
        if ordered
    }


def proof(text: str) -> dict[str, str]:
    return {"proof": proven(text)["proof"]}


def json_object(text: str) -> dict[str, Any]:
    """Return the one JSON object in some output, whatever notes stand around it."""
    start = re.search(r"^\s*(\{)", text, re.MULTILINE)
    if not start:
        raise ParseError("the output holds no JSON; run the tool with its JSON option")
    try:
        found: dict[str, Any]
        found, end = json.JSONDecoder().raw_decode(text, start.start(1))
    except ValueError as error:
        raise ParseError(f"the JSON is cut short or damaged: {error}") from None
    if re.search(r"^\s*\{", text[end:], re.MULTILINE):
        raise ParseError("the output holds several runs; give one at a time")
    return found
