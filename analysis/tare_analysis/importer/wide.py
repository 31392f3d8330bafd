"""Reads a table with a column for each platform, as if it had a row for each value."""

import itertools
from collections.abc import Iterator, Sequence

from tare_analysis.importer import decimals, phoronix
from tare_analysis.importer.columns import (
    Column,
    Role,
    is_unit,
    split_unit,
)
from tare_analysis.importer.decimals import is_number
from tare_analysis.importer.outcomes import find_outcome_columns, require_success
from tare_analysis.importer.platforms import NAME_PLATFORMS, find_platforms, require_no_doubt
from tare_analysis.importer.row_labels import assign_roles, list_labels, require_no_sections
from tare_analysis.importer.summaries import find_summaries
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
from tare_analysis.wording import counted, fold_name, listed
from tare_model.errors import TareError
from tare_model.units import UnitError, find_factor


def is_header(row: Sequence[Cell], reference: str) -> bool:
    """Return whether the row names the reference or the rounds, beside something else, and holds no measurement."""
    names = [name for name in headings(row) if name]
    known = {fold_name(spelling) for name in names for spelling in (name, split_unit(name)[0])}
    has_key = not known.isdisjoint([fold_name(reference), "round", "run"])
    return has_key and len(names) > 1 and known.isdisjoint(["platform", "value"]) and not any(map(is_number, row))


def read_body(header: Sequence[Cell], rows: phoronix.Rows, delimiter: str) -> phoronix.Rows:
    body, names = phoronix.Rows(), headings(header)
    outcomes = find_outcome_columns(names)
    for number, row in rows:
        # Only a comma can have split a number. Elsewhere further cells are remarks in the margin.
        if delimiter == "," and len(row) > len(header):
            raise TareError(f"row {number} has more cells than the header. A value with a comma needs quotes.")
        # Tables that were joined repeat their header.
        if headings(row) != names:
            require_success(number, row, names, outcomes)
            body.append((number, row))
    if not body:
        raise TareError("it has a header and no rows")
    if sum(map(bool, names)) * len(body) > 4 * MOST_ROWS:
        raise too_large(f"{4 * MOST_ROWS:,} cells")
    return body


def read_columns(header: Sequence[Cell], body: phoronix.Rows, delimiter: str) -> Iterator[Column]:
    """Yield those that hold anything. Their numbers serve only to tell what they are, so a doubtful mark is guessed."""
    filled = {place for _, row in body for place, cell in enumerate(row[: len(header)]) if text_of(cell)}
    for place, heading in enumerate(map(text_of, header)):
        if heading or place in filled:
            cells = [row[place] if place < len(row) else None for _, row in body]
            texts = list(map(text_of, cells))
            found = list(map(decimals.readings, texts))
            mark = decimals.convention(texts, found, delimiter).mark or "."
            yield Column(
                place, heading, cells, texts, [each.get(mark, max(each.values(), default=None)) for each in found]
            )


def describe_platforms(platforms: Sequence[Column], reference: str) -> list[dict[str, Cell]]:
    """Return the cells that each platform's values share. All are given in the reference's unit."""
    base = next((column for column in platforms if column.is_called([reference])), platforms[0])
    unit, described = split_unit(base.heading)[1], list[dict[str, Cell]]()
    # Brackets after only some names, as in `docker (rootless)`, are a part of those names.
    has_unit = unit and (is_unit(unit) or all(split_unit(column.heading)[1] for column in platforms))
    for column in platforms:
        name, own = split_unit(column.heading)
        if not has_unit and is_unit(own):
            raise TareError(f"the column '{column.heading}' has a unit, and '{base.heading}' has none. Give it one.")
        if not (own and has_unit and (is_unit(own) or not is_unit(unit))):
            name, own = column.heading, unit
        try:
            units: dict[str, Cell] = {"unit": unit, "factor": find_factor(own, unit)} if has_unit else {}
        except UnitError as error:
            raise TareError(f"'{column.heading}' is not like '{base.heading}': {error}. {NAME_PLATFORMS}") from None
        described.append({"platform": name, "column": column.heading, **units})
    require_distinct([fold_name(str(each["platform"])) for each in described])
    return described


def describe_reading(roles: dict[Role, list[Column]], summaries: Sequence[int], empty: int) -> Iterator[str]:
    if names := [column.heading or f"column {column.place + 1}" for column in roles[Role.NAME]]:
        yield f"Rows that differ in {listed(names)} are different benchmarks. A column called note is passed over."
    if names := [column.heading for column in roles[Role.PASSED_OVER] if column.heading]:
        yield f"These columns were not taken for platforms, and were passed over: {listed(names, 10)}."
    if summaries:
        yield f"Rows that sum up others were left out: {listed(map(str, summaries), 10)}."
    if empty:
        yield f"The table has {counted(empty, 'empty cell')}. If a run failed there, the figures leave that out."


def read_wide(header: Sequence[Cell], rest: Numbered, delimiter: str, wanted: Wanted) -> Sheet:
    rows, notes = list(itertools.islice(rest, MOST_ROWS + 1)), []
    if is_phoronix := phoronix.is_export(header, rows):
        (header, rows), notes = phoronix.label_results(header, rows), [phoronix.ONLY_MEANS]
        wanted = Wanted(wanted.reference, wanted.platforms or list(filter(None, map(text_of, header[3:]))))
    body = read_body(header, rows, delimiter)
    columns, numbers = list(read_columns(header, body, delimiter)), [number for number, _ in body]
    measured = find_platforms(columns, wanted)
    if len(body) * len(measured) > MOST_ROWS or len(body) > MOST_ROWS:
        raise too_large(f"{MOST_ROWS:,} values")
    summaries = [] if is_phoronix else find_summaries(columns, measured, numbers)
    filled = (row for row in range(len(body)) if any(column.texts[row] for column in measured))
    if not (kept := sorted(set(filled) - set(summaries))):
        raise TareError("none of its rows holds a run's values")
    runs = [column.select(kept) for column in columns]
    platforms = find_platforms(runs, wanted)
    require_no_doubt(platforms, wanted)
    roles = assign_roles(runs, platforms)
    if not roles[Role.NAME] and not any(column.label in ("benchmark", "metric") for column in columns):
        require_no_sections(columns, measured, numbers)
    shared = describe_platforms(platforms, wanted.reference)
    found = [
        (numbers[kept[row]], labels | cells | {"value": column.cells[row]})
        for row, labels in enumerate(list_labels(roles, len(kept)))
        for column, cells in zip(platforms, shared, strict=True)
        if column.texts[row]
    ]
    empty = (len(body) - len(summaries)) * len(platforms) - len(found)
    notes += describe_reading(roles, [numbers[row] for row in summaries], empty)
    names = {column.name for column in columns}
    return Sheet(found, delimiter, names - {""}, unpaired="round" not in names, is_wide=True, notes=notes)
