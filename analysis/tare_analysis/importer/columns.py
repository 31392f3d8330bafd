"""Tells what each column of a table with a column for each platform is for. Not every column of numbers is one."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from tare_analysis.importer import vocabulary
from tare_analysis.importer.table import Cell, headings
from tare_analysis.units import is_time
from tare_analysis.wording import fold_name
from tare_model.units import parse_unit

# These columns say the same as in a table with a row for each value.
LABELS = ("host", "benchmark", "metric", "round", "unit", "better")
WITH_UNIT = re.compile(r"(.+?) ?[(\[\uff08]([^()\[\]]+)[)\]\uff09]|(.+?)(?: in |[ _/]+)([mnuµμ]?s|sec|seconds)")
DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}.*|\d{1,2}:\d\d.*")
# Rows that differ by this factor on every platform are of different work, if a column offers a reason.
OTHER_WORK = 2


class Role(Enum):
    LABEL = auto()
    # Its cells become a part of the benchmark's name.
    NAME = auto()
    COUNTER = auto()
    PASSED_OVER = auto()


def split_unit(heading: str) -> tuple[str, str]:
    match = WITH_UNIT.fullmatch(heading) if len(heading) < 200 else None
    return (match[1] or match[3], match[2] or match[4]) if match else (heading, "")


def is_unit(text: str) -> bool:
    return is_time(text) or parse_unit(text).is_known


@dataclass(frozen=True)
class Column:
    place: int
    heading: str
    cells: Sequence[Cell]
    texts: Sequence[str]
    # Of each cell, or None if it holds none.
    numbers: Sequence[float | None]

    @cached_property
    def name(self) -> str:
        return headings([self.heading])[0]

    @cached_property
    def values(self) -> list[float]:
        return [number for number in self.numbers if number is not None]

    @cached_property
    def label(self) -> str:
        """The column of a table with a row for each value that it stands for, if any."""
        if self.name in LABELS or self.name == "units":
            return self.name.removesuffix("s")
        words = {text.casefold() for text in self.texts if text}
        return "better" if words and words <= vocabulary.DIRECTIONS.keys() else ""

    @cached_property
    def counts_rows(self) -> bool:
        """Whether its numbers count up from 0 or 1. They may begin again, as in tables that were joined."""
        values = self.values
        steps = itertools.pairwise(values)
        return len(set(values)) > 1 and values[0] in (0, 1) and all(new in (old + 1, values[0]) for old, new in steps)

    @cached_property
    def counts_runs(self) -> bool:
        """Whether its heading says so, as `run no.` does, or its cells, as `run 1` does."""
        heading = re.sub(r"[ _]?(#|no\.?|nr\.?|id)$", "", self.name)
        words = (re.sub(r"[\d#\s_-]+", "", text) for text in self.texts[:2])
        return bool(vocabulary.COUNTER.fullmatch(heading)) or all(map(vocabulary.COUNTER.fullmatch, words))

    @cached_property
    def is_counter(self) -> bool:
        is_numbering = not self.name or vocabulary.NUMBERING.fullmatch(self.name.removesuffix("."))
        return self.counts_runs or bool(is_numbering and self.counts_rows)

    def numbers_run(self, row: int) -> bool:
        """Whether that row's cell is such as a run has in a counter: `3`, `run 3` or a date."""
        text = self.texts[row]
        return self.numbers[row] is not None or bool(DATE.fullmatch(text) or vocabulary.COUNTER.match(text))

    def is_called(self, names: Collection[str]) -> bool:
        spellings = {fold_name(self.name), fold_name(split_unit(self.name)[0])}
        return not spellings.isdisjoint(fold_name(name.strip()) for name in names)

    def select(self, rows: Sequence[int]) -> "Column":
        cells, texts = [self.cells[row] for row in rows], [self.texts[row] for row in rows]
        return Column(self.place, self.heading, cells, texts, [self.numbers[row] for row in rows])


def has_other_work(platforms: Sequence[Column], series: Sequence[object]) -> bool:
    """Return whether rows that would be repeats of one measurement lie far apart on every platform."""

    def is_spread(column: Column) -> bool:
        groups: dict[object, list[float]] = {}
        for key, number in zip(series, column.numbers, strict=True):
            if number:
                groups.setdefault(key, []).append(number)
        return any(max(values) > OTHER_WORK * min(values) for values in groups.values())

    return all(map(is_spread, platforms))


def choose_role(column: Column, platforms: Sequence[Column], has_counter: bool, is_spread: bool) -> Role:
    """For a column that is no platform. `is_spread` says whether the rows look like different work."""
    name, filled = split_unit(column.name)[0], [text for text in column.texts if text]
    if column.label:
        return Role.LABEL
    if column.is_counter:
        return Role.COUNTER
    if not column.texts[0] or any(kind.search(name) for kind in (vocabulary.DERIVED, vocabulary.PLATFORM)):
        return Role.PASSED_OVER
    if vocabulary.TEST.fullmatch(re.sub(r"[ _]name$", "", name)) and not column.counts_rows:
        return Role.NAME
    is_remark = vocabulary.REMARK.search(name) or vocabulary.SUMMARY.search(name) or all(map(DATE.fullmatch, filled))
    if len(set(filled)) == 1 or is_remark:
        return Role.PASSED_OVER
    if vocabulary.PARAMETER.fullmatch(name) or (is_spread and len(filled) == len(column.texts)):
        return Role.NAME
    if column.values:
        return Role.COUNTER if column.place == 0 else Role.PASSED_OVER
    # Words before the values name a test, unless the rows are counted as runs and each has a word of its own.
    describes_runs = has_counter and len(set(filled)) == len(column.texts)
    return Role.NAME if column.place < platforms[0].place and not describes_runs else Role.PASSED_OVER
