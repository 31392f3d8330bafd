"""Finds the table in a text file or a workbook, as rows of cells by column."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from tare_analysis.importer import hyperfine, wide
from tare_analysis.importer.decimals import is_number
from tare_analysis.importer.outcomes import find_outcome_columns, require_success
from tare_analysis.importer.table import (
    MOST_ROWS,
    Cell,
    Numbered,
    Sheet,
    Wanted,
    headings,
    require_distinct,
    text_of,
    too_large,
)
from tare_model.errors import TareError
from tare_model.saved_text import decode_text

REQUIRED = ("platform", "benchmark", "metric", "round", "value")
OPTIONAL = ("host", "unit", "better")
MOST_MIB, MOST_UNPACKED_MIB = 32, 96
# The header must be among this many first rows that are not empty.
MOST_TITLE_ROWS = 100
DELIMITERS = ",;\t|"
# How much the header of a table with a column for each platform counts, beside `likeness`.
WIDE = len(REQUIRED) - 0.5
NAME_THE_ENCODING = (
    "Save it as CSV UTF-8 or xlsx, or name its encoding: --encoding cp1252 for Excel's plain CSV in western languages, "
    "or --encoding utf-16 for its Unicode Text and for PowerShell's output."
)
Top = list[tuple[int, Sequence[Cell]]]


def not_empty(rows: Iterable[tuple[int, Sequence[Cell]]]) -> Numbered:
    for number, row in rows:
        if number > 5 * MOST_ROWS:
            raise too_large(f"{MOST_ROWS:,} rows")
        if any(map(text_of, row)):
            yield number, row


def take_top(rows: Numbered) -> Top:
    return list(itertools.islice(rows, MOST_TITLE_ROWS))


def find_header(top: Top, reference: str) -> tuple[float, int]:
    """Return how much the best of these rows is like a header, and its place.

    A header with a row for each value outranks one with a column for each platform, which outranks a part of the first.
    """
    scores: list[float] = [likeness(headings(row)) for _, row in top]
    # Under a heading `platform` or `value`, a row that names the reference is a row of values.
    if not any(
        {"platform", "value"} & set(headings(row)) and score > 1 for score, (_, row) in zip(scores, top, strict=True)
    ):
        for place, ((_, row), (_, below)) in enumerate(itertools.pairwise([*top, (0, [])])):
            if wide.is_header(row, reference):
                # A title may name the reference too, but has no numbers right below it.
                scores[place] = WIDE + 0.25 * any(map(is_number, below))
    best = max(scores, default=0)
    return best, scores.index(best) if scores else 0


def read_table(top: Top, rest: Numbered, delimiter: str, wanted: Wanted) -> Sheet:
    score, place = find_header(top, wanted.reference)
    header, rows = top[place][1] if top else [], itertools.chain(top[place + 1 :], rest)
    if WIDE <= score < len(REQUIRED):
        return wide.read_wide(header, rows, delimiter, wanted)
    return body(headings(header), rows, delimiter)


def likeness(names: list[str]) -> int:
    return len(set(REQUIRED).intersection(names))


def body(header: list[str], rows: Numbered, delimiter: str) -> Sheet:
    if missing := [name for name in REQUIRED if name not in header]:
        found = f" The nearest to a header has: {', '.join(filter(None, header)):.200}." if header else ""
        raise TareError(
            f"it has no column {', '.join(missing)}. It needs a header row with {', '.join(REQUIRED)}, "
            "or with a column for each platform, one of them called native or named by --baseline. "
            f"It may be a workbook, or separated by commas, semicolons or tabs.{found}"
        )
    places = {name: header.index(name) for name in (*REQUIRED, *OPTIONAL) if name in header}
    require_distinct([name for name in header if name in places])
    width = 1 + max(place for place, name in enumerate(header) if name)
    found_rows, outcomes = [], find_outcome_columns(header)
    for number, row in rows:
        cells = {name: row[place] if place < len(row) else None for name, place in places.items()}
        # Tables that were joined repeat their header.
        if text_of(cells["value"]).casefold() == "value" and headings(row)[:width] == header[:width]:
            continue
        require_success(number, row, header, outcomes)
        # Only a comma can have split a number. Elsewhere these are remarks in the margin.
        if delimiter == "," and (
            any(map(text_of, row[width:])) or (len(row) > len(header) and places["value"] < width - 1)
        ):
            cells[""] = True
        found_rows.append((number, cells))
        if len(found_rows) > MOST_ROWS:
            raise too_large(f"{MOST_ROWS:,} rows")
    if not found_rows:
        raise TareError("it has a header and no rows")
    return Sheet(found_rows, delimiter, set(filter(None, header)))


def text_rows(text: str, delimiter: str) -> Numbered:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    start = 1
    try:
        for row in reader:
            # A comment, or the fence of a table that was pasted from Markdown.
            if not (row and row[0].startswith(("#", "```")) and not any(row[1:])):
                yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise TareError(f"row {start} cannot be read, perhaps for a quote that is not closed: {error}") from None


def from_text(text: str, wanted: Wanted) -> Sheet:
    if text.count("\n") > MOST_ROWS and len(re.findall(r"\w.*", text)) > MOST_ROWS + MOST_TITLE_ROWS:
        raise too_large(f"{MOST_ROWS:,} rows")
    if not text.strip():
        raise TareError("it is empty")
    if export := hyperfine.read_export(text, wanted.reference):
        return export
    tops = {delimiter: take_top(not_empty(text_rows(text[:100_000], delimiter))) for delimiter in DELIMITERS}
    delimiter = max(tops, key=lambda one: find_header(tops[one], wanted.reference)[0])
    rows = not_empty(text_rows(text, delimiter))
    return read_table(take_top(rows), rows, delimiter, wanted)


def from_workbook(data: bytes, title: str | None, wanted: Wanted) -> Sheet:
    # It takes a tenth of a second to import.
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_MIB << 20:
            raise too_large(f"{MOST_UNPACKED_MIB} MiB when unpacked")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    if title is not None and title not in book.sheetnames:
        raise TareError(f"it has no sheet '{title}'. Its sheets are: {', '.join(book.sheetnames)}")
    found = {}
    for sheet in (one for one in book.worksheets if title in (None, one.title)):
        # Some programs write a wrong size, and the rest of the sheet would be left out.
        sheet.reset_dimensions()
        rows = not_empty(enumerate(sheet.iter_rows(values_only=True), 1))
        found[sheet.title] = take_top(rows), rows
    scores = {name: find_header(top, wanted.reference)[0] for name, (top, _) in found.items()}
    best = max(scores, key=scores.__getitem__)
    if len(tables := [name for name in scores if scores[name] == scores[best] >= WIDE]) > 1:
        raise TareError(f"several sheets hold a table: {', '.join(tables)}. Choose one with --sheet.")
    return read_table(*found[best], "", wanted)


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read((MOST_MIB << 20) + 1)
    if len(data) > MOST_MIB << 20:
        raise too_large(f"{MOST_MIB} MiB")
    return data


def read_sheet(data: bytes, encoding: str | None, sheet: str | None, wanted: Wanted) -> Sheet:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TareError("it is an xls workbook of the old kind, or has a password. Save it as xlsx or CSV.")
    if not data.startswith(b"PK\x03\x04"):
        return from_text(decode_text(data, encoding or "utf-8", remedy=NAME_THE_ENCODING).rstrip("\x1a"), wanted)
    try:
        # They are about styles and extensions, which are not read.
        with warnings.catch_warnings(action="ignore"):
            return from_workbook(data, sheet, wanted)
    except TareError:
        raise
    # openpyxl passes on whatever the zip and XML readers raise.
    except Exception as error:
        raise TareError(f"it is not a sound xlsx workbook ({error}). Save it as xlsx or CSV.") from None
