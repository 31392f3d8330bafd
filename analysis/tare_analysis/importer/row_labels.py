"""Tells which rows of a table with a column for each platform are repeats of one test, and which are other tests."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tare_analysis.importer import vocabulary
from tare_analysis.importer.columns import Column, Role, choose_role, has_other_work, is_unit, split_unit
from tare_analysis.importer.table import Cell, require_distinct, text_of
from tare_analysis.wording import fold_name
from tare_model.errors import TareError

# A table that names neither gets the same names as any other, so that two such tables can be compared.
DEFAULT_NAMES: dict[str, Cell] = {"benchmark": "table", "metric": "value"}


def require_no_sections(columns: Sequence[Column], platforms: Sequence[Column], numbers: Sequence[int]) -> None:
    """Refuse a title between the runs, since those below it are of another test."""
    rows = [row for row in range(len(numbers)) if any(column.texts[row] for column in platforms)]
    for row in sorted(set(range(rows[0], rows[-1])) - set(rows)) if rows else []:
        texts = [column.texts[row] for column in columns if column.texts[row]]
        if len(texts) == 1 and columns[0].texts[row] and not re.match(r"(?i)(run)?[ #]*\d", texts[0]):
            raise TareError(
                f"row {numbers[row]} ('{texts[0]:.40}') seems to begin another test. Add a column benchmark."
            )


def assign_roles(columns: Sequence[Column], platforms: Sequence[Column]) -> dict[Role, list[Column]]:
    places = {column.place for column in platforms}
    others = [column for column in columns if column.place not in places]
    has_counter = any(each.counts_runs and len(set(each.texts)) == len(each.texts) for each in others)
    # Only what the columns that surely name a row leave unexplained speaks for the other columns.
    sure = [
        each
        for each in others
        if each.label != "round" and choose_role(each, platforms, has_counter, False) in (Role.LABEL, Role.NAME)
    ]
    series = list(zip(*(fill_down(each.texts) for each in sure), strict=True)) or [()] * len(platforms[0].texts)
    is_spread = has_other_work(platforms, series)
    roles: dict[Role, list[Column]] = {role: [] for role in Role}
    for column in others:
        roles[choose_role(column, platforms, has_counter, is_spread)].append(column)
    for counter in roles[Role.COUNTER] if is_spread and not roles[Role.NAME] else []:
        if counter.counts_rows and len(set(counter.values)) < len(counter.values) and len(set(series)) == 1:
            raise TareError(
                "its runs are numbered twice over, and look like those of two tests. Add a column benchmark."
            )
    require_distinct([column.label for column in roles[Role.LABEL]])
    return roles


def fill_down(texts: Sequence[str]) -> list[str]:
    """A cell that was merged over several rows is saved in the first of them."""
    return list(itertools.accumulate(texts, lambda above, text: text or above))


def list_labels(roles: dict[Role, list[Column]], count: int) -> Iterator[dict[str, Cell]]:
    """Yield what each row says of its values, under the headings of a table with a row for each value."""
    given = {column.label: column.cells for column in roles[Role.LABEL]}
    parts = [
        [f"{column.heading}={text}" if column.values else text for text in fill_down(column.texts)]
        for column in roles[Role.NAME]
    ]
    counts = Counter[tuple[str, ...]]()
    for row in range(count):
        labels = {name: cells[row] for name, cells in given.items()}
        if parts:
            labels["benchmark"] = " ".join([text_of(labels.get("benchmark")), *(part[row] for part in parts)]).strip()
        if better := vocabulary.DIRECTIONS.get(text_of(labels.get("better")).casefold()):
            labels["better"] = better
        names = [*(part[row] for part in parts), *(text_of(labels.get(name)) for name in ("metric", "benchmark"))]
        if unit := next(filter(is_unit, (split_unit(name)[1] for name in names if name[-1:] in ")]")), ""):
            labels.setdefault("unit", unit)
        series = tuple(fold_name(text_of(labels.get(name))) for name in ("host", "benchmark", "metric"))
        counts[series] += 1
        yield {**DEFAULT_NAMES, "round": counts[series], **labels}
