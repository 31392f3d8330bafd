"""Bonnie++'s CSV line. Its text table is rounded, and can disagree."""

import csv
import re

from tare_runner.parsers import Metrics, ParseError, clock_speed, ending

BLOCKS = ("putc", "put_block", "rewrite", "getc", "get_block", "seeks")
FILES = ("seq_create", "seq_stat", "seq_del", "ran_create", "ran_stat", "ran_del")
# By the format's version: the number of fields, and where each group starts. Every score is followed by its CPU use.
LAYOUTS = {"1.96": (48, 7, 24), "1.97": (48, 7, 24), "1.98": (50, 9, 26)}
UNVERSIONED = (27, 2, 15)


def result_line(text: str) -> list[str]:
    """The one line of results, also after a spreadsheet has saved it."""
    rows = [next(csv.reader([line], delimiter=max(",;\t", key=line.count))) for line in text.splitlines()]
    results = [row for row in rows if len(row) > 20 and any(cell.strip().isdigit() for cell in row[1:])]
    if not results:
        raise ParseError(f"there is no CSV line from Bonnie++. {ending(text)}")
    if len(results) > 1:
        raise ParseError(f"the output holds {len(results)} runs; give one at a time")
    return [cell.strip() for cell in results[0]]


def parse(text: str) -> Metrics:
    fields = result_line(text)
    if re.fullmatch(r"\d\.\d\d", fields[0]) and fields[0] not in LAYOUTS:
        raise ParseError(f"Bonnie++'s CSV format {fields[0]} is not known")
    length, *starts = LAYOUTS.get(fields[0], UNVERSIONED)
    if len(fields) < length or any(fields[length:]):
        raise ParseError(f"the CSV line has {len(fields)} fields, and its format has {length}")
    cells = {
        name: fields[start + 2 * number]
        for names, start in zip((BLOCKS, FILES), starts, strict=True)
        for number, name in enumerate(names)
    }
    # An empty cell was not run, and +++++ was too fast to time. Neither is zero.
    scores = {name: float(cell) * clock_speed(text) for name, cell in cells.items() if cell.strip("+")}
    if not scores and any(cells.values()):
        raise ParseError("every phase of Bonnie++ was too fast to time, so there is no score; give it more work")
    return scores
