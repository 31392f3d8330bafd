"""Finds the columns that are platforms. One that may be something else is asked about."""

import math
import re
import statistics
from collections.abc import Sequence

from tare_analysis.importer import vocabulary
from tare_analysis.importer.columns import Column, split_unit
from tare_analysis.importer.table import Wanted
from tare_analysis.wording import listed
from tare_model.errors import TareError

# A column of an unknown name whose values are this many times the reference's, or this small a part, is in doubt.
OTHER_KIND = 10
# Whether a column is worked out from two others is seen in this many rows.
CHECKED_ROWS = 5
NAME_PLATFORMS = "Name the platforms' columns with --platforms."


def is_derived(column: Column, reference: Column | None) -> bool:
    """Return whether it is worked out from other columns, as `overhead`, `docker (%)` and `docker/native` are."""
    base = reference.name if reference else ""
    is_quotient = base and re.search(rf"(/| - ) ?{re.escape(split_unit(base)[0])}$", split_unit(column.name)[0])
    return bool(vocabulary.DERIVED.search(column.name) or is_quotient or ("%" in column.name and "%" not in base))


def is_platform(column: Column, reference: Column | None) -> bool:
    name = split_unit(column.name)[0]
    if column is reference:
        return True
    if column.label or column.is_counter or is_derived(column, reference):
        return False
    if vocabulary.PLATFORM.search(name):
        # Cells such as `44 s` are then named as faults, and not passed over.
        return bool(column.values or (vocabulary.PLATFORM.fullmatch(name) and re.search(r"\d", "".join(column.texts))))
    kinds = (vocabulary.NUMBERING, vocabulary.TEST, vocabulary.PARAMETER, vocabulary.REMARK, vocabulary.SUMMARY)
    if not column.values or any(kind.fullmatch(name) for kind in kinds):
        return False
    if column.place == 0 and (not name or column.counts_rows):
        return False
    if not name:
        raise TareError(f"column {column.place + 1} has numbers and no heading. Name its platform, or remove it.")
    return True


def find_platforms(columns: Sequence[Column], wanted: Wanted) -> list[Column]:
    reference = next((column for column in columns if column.is_called([wanted.reference])), None)
    for name in wanted.platforms:
        if not any(column.is_called([name]) for column in columns):
            raise TareError(
                f"it has no column '{name}' for --platforms, only {listed(each.heading for each in columns)}"
            )
    if wanted.platforms:
        return [column for column in columns if column.is_called([wanted.reference, *wanted.platforms])]
    if platforms := [column for column in columns if is_platform(column, reference)]:
        return platforms
    raise TareError(f"none of its columns holds measurements: {listed((column.name for column in columns), 10)}")


def is_worked_out(column: Column, reference: Column, other: Column) -> bool:
    """Return whether it holds the difference or the ratio of the other two, to within its rounding."""
    rows = zip(*(each.numbers[:CHECKED_ROWS] for each in (column, reference, other)), strict=True)
    matches = [
        [
            math.isclose(abs(own), abs(result), rel_tol=0.01)
            for result in (new - base, new / base, base / new, 100 * (new / base - 1), 100 * new / base)
        ]
        for own, base, new in rows
        if own and base and new
    ]
    return len(set(column.values)) > 1 and len(matches) > 1 and any(map(all, zip(*matches, strict=True)))


def doubt_heading(column: Column, reference: Column) -> str:
    """In `docker version` the word names what the column holds, and in `docker version 24` it names a platform."""
    name = split_unit(column.name)[0]
    kinds = [vocabulary.REMARK, *([] if vocabulary.PLATFORM.search(name) else [vocabulary.PARAMETER])]
    words = [word for kind in kinds for word in kind.findall(name) if word not in reference.name]
    return f"its heading has the word {words[0]}" if words and not re.search(r"\d", name) else ""


def doubt_values(column: Column, reference: Column, platforms: Sequence[Column]) -> str:
    own, base = column.values, reference.values
    if split_unit(reference.heading)[1] and not split_unit(column.heading)[1]:
        return f"it has no unit, as {reference.heading} has"
    if len(own) > 1 and len(set(own)) == 1 < len(set(base)):
        return "its values are all the same"
    if len(own) > 1 and all(value.is_integer() for value in own) and not any(value.is_integer() for value in base):
        return f"it has only whole numbers, and {reference.heading} has none"
    if not split_unit(column.heading)[1] and base:
        sizes = sorted(abs(statistics.median(values)) for values in (own, base))
        if sizes[1] > OTHER_KIND * sizes[0]:
            return f"its values are of another size than those of {reference.heading}"
    for other in platforms:
        if other.place not in (column.place, reference.place) and is_worked_out(column, reference, other):
            return f"it follows from {reference.heading} and {other.heading}"
    return ""


def require_no_doubt(platforms: Sequence[Column], wanted: Wanted) -> None:
    reference = next((column for column in platforms if column.is_called([wanted.reference])), None)
    if wanted.platforms or not reference:
        return
    for column in platforms:
        is_known = column is reference or vocabulary.PLATFORM.search(split_unit(column.name)[0])
        if doubt := doubt_heading(column, reference) or (
            "" if is_known else doubt_values(column, reference, platforms)
        ):
            raise TareError(f"the column '{column.heading}' may not be a platform: {doubt}. {NAME_PLATFORMS}")
