"""The CSV of the Phoronix Test Suite has a column for each platform, and rows that describe the machines."""

from collections import Counter
from collections.abc import Sequence

from tare_analysis.importer.columns import split_unit
from tare_analysis.importer.decimals import is_number
from tare_analysis.importer.table import Cell, text_of

Rows = list[tuple[int, Sequence[Cell]]]
ONLY_MEANS = "Phoronix's CSV has only each test's mean, which gives no interval."


def has_direction(row: Sequence[Cell]) -> bool:
    return len(row) > 2 and text_of(row[1]).upper() in ("HIB", "LIB")


def is_result(row: Sequence[Cell]) -> bool:
    """A result's title ends in its unit. A test that only passed or failed has no number."""
    return has_direction(row) or (text_of(row[0]).endswith(")") and any(map(is_number, row[2:])))


def is_export(header: Sequence[Cell], rows: Rows) -> bool:
    return not any(map(text_of, header[:2])) and any(has_direction(row) for _, row in rows)


def label_results(header: Sequence[Cell], rows: Rows) -> tuple[Sequence[Cell], Rows]:
    """Return the results as a table with a benchmark for each row. Two versions of a test have the same title."""
    counts = Counter[str]()
    results: Rows = []
    for number, row in rows:
        if is_result(row):
            counts[title := text_of(row[0])] += 1
            name = f"{title} #{counts[title]}" if counts[title] > 1 else title
            results.append((number, [name, split_unit(title[-150:])[1], *row[1:]]))
    return ["benchmark", "unit", "better", *header[2:]], results
