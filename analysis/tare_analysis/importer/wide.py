"""Reads a table with a column for each platform, as if it had a row for each value."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from tare_analysis.importer import decimals
from tare_analysis.importer.table import MOST_ROWS, Cell, Numbered, Sheet, headings, text_of, too_large
from tare_analysis.wording import counted, fold_name, listed
from tare_model.errors import TareError

# These columns say the same as in a table with a row for each value.
LABELS = ("host", "benchmark", "metric", "round", "unit", "better")
# These number the values, and do not say that the platforms took turns.
COUNTERS = ("run", "trial", "iteration", "repetition", "rep", "sample", "index", "no", "no.", "nr", "n")
# A table that names neither gets the same names as any other, so that two such tables can be compared.
DEFAULT_NAMES: dict[str, Cell] = {"benchmark": "table", "metric": "value"}
WITH_UNIT = re.compile(r"(.+?) ?[(\[]([^()\[\]]+)[)\]]")
SUMMARY = re.compile(r"mean|average|avg\.?|median|min(imum)?|max(imum)?|sum|total|std\.? ?dev\.?|stdev|sd")


def is_number(cell: Cell) -> bool:
    return bool(decimals.readings(text_of(cell)))


def split_unit(heading: str) -> tuple[str, str]:
    match = WITH_UNIT.fullmatch(heading) if len(heading) < 200 else None
    return (match[1], match[2]) if match else (heading, "")


def is_header(row: Sequence[Cell], reference: str) -> bool:
    """Return whether the row names the reference or the rounds, beside something else, and holds no measurement."""
    names = [name for name in headings(row) if name]
    known = {fold_name(spelling) for name in names for spelling in (name, split_unit(name)[0])}
    has_key = not known.isdisjoint([fold_name(reference), "round", "run"])
    return has_key and len(names) > 1 and known.isdisjoint(["platform", "value"]) and not any(map(is_number, row))


def counts_rows(cells: list[Cell]) -> bool:
    texts = list(map(text_of, cells))
    return len(texts) > 1 and any(texts == [str(start + place) for place in range(len(texts))] for start in (0, 1))


def find_platforms(header: Sequence[Cell], rows: list[Sequence[Cell]]) -> tuple[dict[int, tuple[str, str]], list[str]]:
    """Return the name and unit of each platform by its column, and the headings of the columns that are passed over."""
    platforms, passed_over = {}, []
    for place, name in enumerate(headings(header)):
        cells = [row[place] for row in rows]
        if name in (*LABELS, *COUNTERS) or (place == 0 and (not name or counts_rows(cells))):
            continue
        if any(map(is_number, cells)):
            if not name:
                raise TareError(f"column {place + 1} has numbers and no heading. Name its platform, or remove it.")
            platforms[place] = text_of(header[place])
        elif name:
            passed_over.append(text_of(header[place]))
    # Brackets after only some names are a part of those names.
    has_units = all(split_unit(heading)[1] for heading in platforms.values())
    named = {place: split_unit(heading) if has_units else (heading, "") for place, heading in platforms.items()}
    for name, count in Counter(fold_name(name) for name, _ in named.values()).items():
        if count > 1:
            raise TareError(f"it has two columns called {name}. Remove or rename one.")
    return named, passed_over


def read_body(header: Sequence[Cell], rows: Numbered, delimiter: str) -> list[tuple[int, Sequence[Cell]]]:
    body: list[tuple[int, Sequence[Cell]]] = []
    for number, row in itertools.islice(rows, MOST_ROWS + 1):
        # Only a comma can have split a number. Elsewhere further cells are remarks in the margin.
        if delimiter == "," and len(row) > len(header):
            raise TareError(f"row {number} has more cells than the header. A value with a comma needs quotes.")
        # Tables that were joined repeat their header.
        if headings(row) != headings(header):
            body.append((number, [*row, *[None] * (len(header) - len(row))]))
    if not body:
        raise TareError("it has a header and no rows")
    return body


def read_wide(header: Sequence[Cell], rows: Numbered, delimiter: str) -> Sheet:
    names, body = headings(header), read_body(header, rows, delimiter)
    if twice := [name for name in LABELS if names.count(name) > 1]:
        raise TareError(f"it has two columns called {twice[0]}. Remove or rename one.")
    platforms, passed_over = find_platforms(header, [row for _, row in body])
    if not platforms:
        raise TareError(f"none of its columns holds measurements: {listed(filter(None, names), 10)}")
    if len(body) * len(platforms) > MOST_ROWS:
        raise too_large(f"{MOST_ROWS:,} values")
    places = {name: names.index(name) for name in LABELS if name in names}
    found, counts = [], Counter[tuple[str, ...]]()
    for number, row in body:
        labels = DEFAULT_NAMES | {name: row[place] for name, place in places.items()}
        if is_summary(row, places, platforms):
            raise TareError(f"row {number} seems to sum up the others. Remove it, since it is no measurement.")
        series = tuple(fold_name(text_of(labels.get(name))) for name in ("host", "benchmark", "metric"))
        counts[series] += 1
        labels.setdefault("round", counts[series])
        for place, (platform, unit) in platforms.items():
            if text_of(row[place]):
                cells = {"platform": platform, "value": row[place], "column": text_of(header[place])}
                found.append((number, labels | cells | ({"unit": unit} if unit else {})))
    notes = [f"These columns hold no numbers and were passed over: {listed(passed_over)}."] if passed_over else []
    if empty := len(body) * len(platforms) - len(found):
        notes.append(
            f"The table has {counted(empty, 'empty cell')}. If a run failed there, the figures leave that out."
        )
    return Sheet(found, delimiter, set(filter(None, names)), unpaired="round" not in places, notes=notes)


def is_summary(row: Sequence[Cell], labels: dict[str, int], platforms: dict[int, tuple[str, str]]) -> bool:
    """Return whether a cell beside the values calls the row a mean or the like. A metric may have such a name."""
    others = (
        name for place, name in enumerate(headings(row)) if place not in platforms and place not in labels.values()
    )
    return any(SUMMARY.fullmatch(name) for name in others)
