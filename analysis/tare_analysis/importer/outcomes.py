"""Refuses a table that says of its own runs that they failed. Work that failed is no work, however quick it was."""

import re
from collections.abc import Sequence

from tare_analysis.importer.table import Cell, text_of
from tare_model.errors import TareError

FAILED = r"(?:fail(?:ed|ure)?|error|time(?:d )?out|crash(?:ed)?|killed|aborted|oom)\b.*"
# By a pattern for a column's heading, what marks a failed run in that column.
FAILURE_MARKS = {
    r"status|state|result|outcome": FAILED,
    r"(?:exit|return)(?:[ _-]?(?:code|status))?|rc": rf"-?[1-9]\d*|{FAILED}",
    r"ok|success(?:ful)?|succeeded|passed": r"false|no|0",
    r"failed|error": r"true|yes",
}


def find_outcome_columns(headings: Sequence[str]) -> dict[int, str]:
    """By place, the pattern that marks a failure."""
    return {
        place: mark
        for place, heading in enumerate(headings)
        for names, mark in FAILURE_MARKS.items()
        if re.fullmatch(names, heading, re.IGNORECASE)
    }


def require_success(number: int, row: Sequence[Cell], headings: Sequence[str], columns: dict[int, str]) -> None:
    for place, mark in columns.items():
        if place < len(row) and re.fullmatch(mark, text := text_of(row[place]), re.IGNORECASE):
            raise TareError(
                f"row {number} is of a run that failed: its {headings[place]} is '{text:.60}'. "
                "Remove the rows of failed runs, or the column if it means something else."
            )
