"""Reads hyperfine's exports. Each command is a platform, and ran all its times before the next began."""

import csv
import io
import json
import re
from dataclasses import dataclass, field, replace

from tare_analysis.importer.scans import TimedCommand, name_results
from tare_analysis.importer.table import MOST_ROWS, Cell, Sheet, text_of, too_large
from tare_analysis.wording import shorten
from tare_model.errors import TareError
from tare_model.serialization import DecodeError, decode
from tare_model.units import UnitError, find_factor, scale

CSV_HEADER = "command,mean,stddev,median,user,system,min,max"
# The Markdown, AsciiDoc and Org exports all have this heading.
ROUNDED_HEADING = re.compile(r"\| *Command\s*\| *Mean \[\w+\]")
ONLY_MEANS = "hyperfine's CSV has only each command's mean, which gives no interval. Its --export-json has every run."
NEWEST_SCHEMA = 2
MOST_RESULTS = 2000


@dataclass(frozen=True)
class Quantity:
    value: float
    unit: str


@dataclass(frozen=True)
class TimedRun:
    time_wall_clock: Quantity
    exit_code: int | None = 0


@dataclass(frozen=True)
class ScanValue:
    value: str


@dataclass(frozen=True)
class Result:
    command: str
    parameters: dict[str, str | ScanValue] = field(default_factory=dict)
    # Version 1 has these, and puts a command's name in place of the command.
    times: list[float] | None = None
    exit_codes: list[int | None] = field(default_factory=list)
    # Version 2 has these.
    name: str | None = None
    measurements: list[TimedRun] | None = None

    def to_timed(self) -> TimedCommand:
        parameters = {name: each if isinstance(each, str) else each.value for name, each in self.parameters.items()}
        if self.times is not None:
            return TimedCommand(self.command, parameters, self.times, self.exit_codes)
        if self.measurements is None:
            raise DecodeError("has neither times nor measurements", ("a result",))
        times = (each.time_wall_clock for each in self.measurements)
        seconds = [scale(time.value, find_factor(time.unit, "s")) for time in times]
        return TimedCommand(
            self.name or self.command, parameters, seconds, [each.exit_code for each in self.measurements]
        )


@dataclass(frozen=True)
class Export:
    results: list[Result]


def read_json(text: str) -> list[TimedCommand]:
    try:
        document = json.loads(text)
        if (schema := document.get("schema_version", 1)) not in range(1, NEWEST_SCHEMA + 1):
            raise TareError(f"its schema_version is {schema!r:.20}, and Tare reads hyperfine's up to {NEWEST_SCHEMA}")
        return [result.to_timed() for result in decode(Export, document).results]
    except (DecodeError, UnitError) as error:
        raise TareError(f"it is JSON, but not that of hyperfine --export-json: {error}") from None
    except (ValueError, RecursionError, OverflowError) as error:
        raise TareError(f"its JSON is cut short or damaged, or holds several exports: {error}") from None


def read_csv(text: str) -> list[TimedCommand]:
    try:
        return [
            TimedCommand(row["command"], read_parameters(row), [float(row["mean"])], [])
            for row in csv.DictReader(io.StringIO(text, newline=None), restval="", restkey="")
        ]
    except (ValueError, csv.Error):
        raise TareError("it has the header of hyperfine's CSV, and a row whose mean is not a number") from None


def read_parameters(row: dict[str, str]) -> dict[str, str]:
    return {name.removeprefix("parameter_"): value for name, value in row.items() if name.startswith("parameter_")}


def to_sheet(results: list[TimedCommand], reference: str) -> Sheet:
    if not results:
        raise TareError("hyperfine's export has no results")
    if len(results) > MOST_RESULTS:
        raise too_large(f"{MOST_RESULTS:,} results")
    named = name_results(results, reference)
    if sum(len(each.timed.seconds) for each in named) > MOST_ROWS:
        raise too_large(f"{MOST_ROWS:,} values")
    rows: list[tuple[int, dict[str, Cell]]] = []
    for each in named:
        name, times = text_of(each.timed.command), each.timed.seconds
        if any(code != 0 for code in each.timed.exit_codes):
            raise TareError(f"the command '{shorten(name, 60)}' failed, so its times are not those of its work")
        if not times or 0 in times:
            raise TareError(f"the command '{shorten(name, 60)}' was too fast to time. Use hyperfine's --shell=none.")
        labels = {"platform": each.platform, "column": name, "benchmark": each.benchmark, "metric": "time", "unit": "s"}
        rows += [(number, {**labels, "round": number, "value": time}) for number, time in enumerate(times, 1)]
    return Sheet(rows, "", set(), unpaired=True, is_from_hyperfine=True)


def read_export(text: str, reference: str) -> Sheet | None:
    """Return None if the text is none of hyperfine's exports."""
    if re.match(r"\s*\{\s*\"", text):
        return to_sheet(read_json(text), reference)
    if text.startswith(CSV_HEADER):
        return replace(to_sheet(read_csv(text), reference), notes=[ONLY_MEANS])
    if ROUNDED_HEADING.search(text[:200]):
        raise TareError("this export of hyperfine has only rounded means. Use its --export-json.")
    return None
