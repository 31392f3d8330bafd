"""Turns a sheet's rows into measurements, or names each row that is not one."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from tare_analysis.directions import guess_direction, implied_direction
from tare_analysis.importer import decimals
from tare_analysis.importer.table import Cell, Sheet, text_of
from tare_analysis.wording import fold_name, listed, one_line, shorten
from tare_model.benchmark import Better, Metric
from tare_model.errors import TareError
from tare_model.platform import CONTROL, NATIVE
from tare_model.units import scale

NAMES = ("host", "platform", "benchmark", "metric")
DEFAULT_HOST = "imported"
ABSENT = {"", "-", "\u2013", "\u2014", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
MOST_FAULTS = 20


class Record(NamedTuple):
    host: str
    platform: str
    benchmark: str
    metric: str
    round: int
    value: float


class Fault(Exception):
    """What is wrong with one row."""


def quoted(text: str) -> str:
    return f"'{shorten(one_line(text), 60)}'"


def plain(cell: Cell) -> str:
    """Without the apostrophe that Tare's own CSV puts before what would be a formula."""
    return re.sub(r"^'(?='*[=+\-@])", "", text_of(cell))


@dataclass
class Reader:
    """Remembers what earlier rows said, which later ones must agree with."""

    mark: str | None
    # Whether the user gave the mark, so that a number with the other one is a fault.
    insisted: bool
    records: list[Record] = field(default_factory=list)
    # By column and folded name: its first spelling.
    spellings: dict[tuple[str, str], str] = field(default_factory=dict)
    # By host, benchmark, metric and column: the unit or direction, and the row that gave it.
    traits: dict[tuple[str, str, str, str], tuple[str, int]] = field(default_factory=dict)
    places: dict[tuple[object, ...], int] = field(default_factory=dict)
    # By host, benchmark and metric: the rows whose value is zero or below.
    zeros: dict[tuple[str, str, str], list[int]] = field(default_factory=dict)

    def name(self, column: str, cells: dict[str, Cell]) -> str:
        if not (text := plain(cells.get(column, DEFAULT_HOST))):
            raise Fault(f"the {column} is missing")
        return self.spellings.setdefault((column, fold_name(text)), text)

    def value(self, cell: Cell, readings: dict[str, float]) -> float:
        text = text_of(cell)
        if text.casefold() in ABSENT:
            raise Fault("the value is missing" + f" ({quoted(text)})" * bool(text) + ". Remove it if it failed.")
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            value = float(cell)
        elif self.mark in readings or (len(set(readings.values())) == 1 and not self.insisted):
            value = readings.get(self.mark or "", next(iter(readings.values())))
        elif len(readings) == 2:
            either = " or ".join(f"{one:g}" for one in sorted(readings.values()))
            raise Fault(f"the value {quoted(text)} could be {either}. Give --decimal point or --decimal comma.")
        else:
            raise Fault(f"the value {quoted(text)} is not a number" + " with that --decimal" * bool(readings))
        if value and not 1e-100 < abs(value) < 1e100:
            raise Fault(f"the value {quoted(text)} is too {'large' if abs(value) > 1 else 'small'} to be a measurement")
        return value

    def trait(self, number: int, record: Record, column: str, text: str) -> None:
        key = record.host, record.benchmark, record.metric, column
        first, row = self.traits.setdefault(key, (text, number))
        # Letter case tells megabytes from megabits.
        if fold_name(first) != fold_name(text) or re.findall("[bB]", first) != re.findall("[bB]", text):
            raise Fault(f"{column} is {quoted(text)}, but {quoted(first)} in row {row} for the same metric")

    def add(self, number: int, cells: dict[str, Cell], readings: dict[str, float]) -> None:
        if "" in cells:
            raise Fault("it has more cells than the header. A value or a name with a comma needs quotes.")
        host, platform, benchmark, metric = (self.name(column, cells) for column in NAMES)
        if not (whole := re.fullmatch(r"'?\+?([0-9]{1,9})(?:[.,]0{1,2})?", text := text_of(cells["round"]))):
            raise Fault(f"the round {quoted(text)} is not a whole number" if text else "the round is missing")
        value = scale(self.value(cells["value"], readings), cast(float, cells.get("factor", 1)))
        record = Record(host, platform, benchmark, metric, int(whole[1]), value)
        if (first := self.places.setdefault(record[:-1], number)) != number:
            raise Fault(f"it is a duplicate of row {first}: the same platform, benchmark, metric and round")
        if unit := plain(cells.get("unit")):
            self.trait(number, record, "unit", unit)
        if better := text_of(cells.get("better")).casefold():
            if better not in ("higher", "lower"):
                raise Fault(f"better is {quoted(better)}, and must be higher or lower")
            self.trait(number, record, "better", better)
        if value <= 0:
            self.zeros.setdefault((host, benchmark, metric), []).append(number)
        self.records.append(record)

    def fill_in(self, unit: str | None, better: str | None) -> None:
        """Apply --unit and --better to the metrics of which the table does not say that."""
        keys = list(dict.fromkeys((record.host, record.benchmark, record.metric) for record in self.records))
        if unit:
            self.traits = {(*key, "unit"): (unit, 0) for key in keys} | self.traits
        if not better:
            return
        guessed = [key for key in keys if self.is_guessed(*key)]
        if not guessed and any(self.define_metric(*key).better != better for key in keys):
            raise TareError(
                f"its units or its column better go against --better {better}. Only that column outranks a unit."
            )
        self.traits |= {(*key, "better"): (better, 0) for key in guessed}

    def require_work(self) -> None:
        """People write a time or a throughput of zero, or of -1, for a run that failed."""
        timed = [key for key in self.zeros if implied_direction(key[2], self.define_metric(*key).unit)]
        if rows := sorted({row for key in timed for row in self.zeros[key]}):
            place = listed([f"row {row}" for row in rows], MOST_FAULTS)
            raise TareError(f"a time or a throughput is zero or negative in {place}. Remove each run that failed.")

    def define_metric(self, host: str, benchmark: str, metric: str) -> Metric:
        unit, better = (self.traits.get((host, benchmark, metric, column), ("", 0))[0] for column in ("unit", "better"))
        direction = Better(better) if better else guess_direction(metric, unit)
        return Metric(unit, direction, may_be_zero=(host, benchmark, metric) in self.zeros)

    def is_guessed(self, host: str, benchmark: str, metric: str) -> bool:
        """Return whether neither `better` nor the unit gives the metric's direction."""
        unit = self.define_metric(host, benchmark, metric).unit
        return (host, benchmark, metric, "better") not in self.traits and not implied_direction(metric, unit)


def read_records(sheet: Sheet, decimal: str | None = None) -> tuple[Reader, list[str]]:
    """The reader that has taken every row, and what it had to assume."""
    texts = [text_of(cells["value"]) if isinstance(cells["value"], str) else "" for _, cells in sheet.rows]
    readings = list(map(decimals.readings, texts))
    found = (
        decimals.Convention(decimals.MARKS[decimal])
        if decimal
        else decimals.convention(texts, readings, sheet.delimiter)
    )
    reader = Reader(found.mark, bool(decimal))
    reader.spellings |= {("platform", NATIVE): NATIVE, ("platform", CONTROL): CONTROL}
    faults = []
    for (number, cells), own in zip(sheet.rows, readings, strict=True):
        try:
            reader.add(number, cells, own)
        except Fault as fault:
            column = f", {quoted(text_of(cells['column']))}" if "column" in cells else ""
            faults.append(f"\n  row {number}{column}: {fault}")
    if faults:
        rest = f"\n  and {len(faults) - MOST_FAULTS:,} more" * (len(faults) > MOST_FAULTS)
        raise TareError(f"nothing was imported, because of these rows:{''.join(faults[:MOST_FAULTS])}{rest}")
    return reader, [*sheet.notes, *filter(None, [found.note])]
