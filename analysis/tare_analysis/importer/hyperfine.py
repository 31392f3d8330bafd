"""Reads hyperfine's exports. Each command is a platform, and ran all its times before the next began."""

import csv
import io
import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace

from tare_analysis.importer.table import MOST_ROWS, Cell, Sheet, text_of, too_large
from tare_analysis.wording import fold_name, shorten
from tare_model.errors import TareError
from tare_model.serialization import DecodeError, decode

CSV_HEADER = "command,mean,stddev,median,user,system,min,max"
# The Markdown, AsciiDoc and Org exports all have this heading.
ROUNDED_HEADING = re.compile(r"\| *Command\s*\| *Mean \[\w+\]")
ONLY_MEANS = "hyperfine's CSV has only each command's mean, which gives no interval. Its --export-json has every run."


@dataclass(frozen=True)
class Result:
    command: str
    times: list[float]
    exit_codes: list[int | None] = field(default_factory=list)
    parameters: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Export:
    results: list[Result]


def read_json(text: str) -> list[Result]:
    try:
        return decode(Export, json.loads(text)).results
    except DecodeError as error:
        raise TareError(f"it is JSON, but not that of hyperfine --export-json: {error}") from None
    except (ValueError, RecursionError) as error:
        raise TareError(f"its JSON is cut short or damaged, or holds several exports: {error}") from None


def read_csv(text: str) -> list[Result]:
    try:
        return [
            Result(row["command"], [float(row["mean"])], parameters=read_parameters(row))
            for row in csv.DictReader(io.StringIO(text, newline=None), restval="", restkey="")
        ]
    except (ValueError, csv.Error):
        raise TareError("it has the header of hyperfine's CSV, and a row whose mean is not a number") from None


def read_parameters(row: dict[str, str]) -> dict[str, str]:
    return {name.removeprefix("parameter_"): value for name, value in row.items() if name.startswith("parameter_")}


def name_platforms(results: list[Result]) -> list[str]:
    """Return each command. A parameter that only a --prepare or a --setup used tells equal commands apart."""
    counts = Counter(result.command for result in results)
    names = []
    for result in results:
        parameters = [f"{name}={value}" for name, value in result.parameters.items() if counts[result.command] > 1]
        names.append(text_of(" ".join([result.command, *parameters])))
    if twice := [name for name, count in Counter(map(fold_name, names)).items() if count > 1]:
        raise TareError(
            f"two commands are called '{shorten(twice[0], 60)}'. Name them with hyperfine's --command-name."
        )
    return names


def to_sheet(results: list[Result]) -> Sheet:
    if not results:
        raise TareError("hyperfine's export has no results")
    if sum(len(result.times) for result in results) > MOST_ROWS:
        raise too_large(f"{MOST_ROWS:,} values")
    rows: list[tuple[int, dict[str, Cell]]] = []
    for name, result in zip(name_platforms(results), results, strict=True):
        if any(code != 0 for code in result.exit_codes):
            raise TareError(f"the command '{shorten(name, 60)}' failed, so its times are not those of its work")
        if not result.times or 0 in result.times:
            raise TareError(f"the command '{shorten(name, 60)}' was too fast to time. Use hyperfine's --shell=none.")
        labels = {"platform": name, "column": name, "benchmark": "command", "metric": "time", "unit": "s"}
        rows += [(number, {**labels, "round": number, "value": time}) for number, time in enumerate(result.times, 1)]
    return Sheet(rows, "", set(), unpaired=True, is_from_hyperfine=True)


def read_export(text: str) -> Sheet | None:
    """Return None if the text is none of hyperfine's exports."""
    if re.match(r"\s*\{\s*\"", text):
        return to_sheet(read_json(text))
    if text.startswith(CSV_HEADER):
        return replace(to_sheet(read_csv(text)), notes=[ONLY_MEANS])
    if ROUNDED_HEADING.search(text[:200]):
        raise TareError("this export of hyperfine has only rounded means. Use its --export-json.")
    return None
