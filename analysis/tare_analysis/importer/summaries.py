"""Finds the rows that sum up others, such as a mean under the runs. Taken for runs, they would move every figure."""

import re
from collections.abc import Sequence

import numpy as np

from tare_analysis.importer import vocabulary
from tare_analysis.importer.columns import DATE, Column
from tare_analysis.wording import listed
from tare_model.errors import TareError

# Only this many last rows are checked for sums that no word marks, and only this many marked rows in all.
MOST_LAST_ROWS, MOST_CHECKS = 8, 200
# With fewer rows above it, a measurement is too often their sum or their mean by chance.
FEWEST_ROWS = 3


def count_decimals(text: str) -> int:
    return len(found[1]) if (found := re.search(r"[.,](\d+)$", text)) else 0


def list_statistics(values: Sequence[float]) -> dict[str, float]:
    data = np.array(values)
    with np.errstate(all="ignore"):
        return {
            "mean": data.mean(),
            "median": np.median(data),
            "geometric mean": np.exp(np.log(data).mean()),
            "least": data.min(),
            "greatest": data.max(),
            "sum": data.sum(),
            "deviation": data.std(ddof=1),
            "deviation of all": data.std(),
            "variance": data.var(ddof=1),
            "standard error": data.std(ddof=1) / len(data) ** 0.5,
        }


def match_statistics(row: int, above: Sequence[int], measured: Sequence[Column]) -> set[str]:
    """Return the statistics of the rows above that this row holds in every column, to its last digit."""
    matches = []
    for column in measured:
        values = [number for each in above if (number := column.numbers[each]) is not None]
        if (own := column.numbers[row]) is not None and len(values) > 1:
            reach = 0.51 * 10 ** -min(count_decimals(column.texts[row]), 9)
            matches.append({name for name, value in list_statistics(values).items() if abs(value - own) <= reach})
    return set.intersection(*matches) if matches else set()


def is_telling(row: int, above: Sequence[int], measured: Sequence[Column]) -> bool:
    """Return whether no run would look like this row: it lies far from the others, or has more digits than they."""

    def stands_out(column: Column) -> bool:
        values = [number for each in above if (number := column.numbers[each]) is not None]
        if (own := column.numbers[row]) is None or not values:
            return False
        has_more_digits = count_decimals(column.texts[row]) > max(count_decimals(column.texts[each]) for each in above)
        return has_more_digits or not min(values) / 2 < own < 2 * max(values)

    return all(map(stands_out, measured))


def find_unmarked(rows: Sequence[int], measured: Sequence[Column], counters: Sequence[Column]) -> list[int]:
    """Return the last rows if only their arithmetic gives them away."""
    for start in range(max(FEWEST_ROWS, len(rows) - MOST_LAST_ROWS), len(rows)):
        above, last = rows[:start], list(rows[start:])
        if any(column.numbers_run(row) for column in counters for row in last):
            continue
        if all(match_statistics(row, above, measured) for row in last) and (
            counters or any(is_telling(row, above, measured) for row in last)
        ):
            return last
    return []


def is_marked(text: str) -> bool:
    return len(text) < 100 and bool(vocabulary.SUMMARY.search(text))


def describes_runs(column: Column, is_first: bool) -> bool:
    """`is_first` says that it stands before the values, where a row's label does."""
    if vocabulary.PARAMETER.fullmatch(column.name) or vocabulary.TEST.fullmatch(column.name):
        return False
    is_remark = vocabulary.REMARK.fullmatch(column.name) or not column.texts[0]
    return bool(column.is_counter or column.values or (is_first and (is_remark or DATE.fullmatch(column.texts[0]))))


def numbers_runs(column: Column, rows: Sequence[int]) -> bool:
    if column.is_counter:
        return any(map(column.numbers_run, rows))
    # A date may stand only in the first row of its day.
    is_dated = bool(DATE.fullmatch(column.texts[0])) and all(column.texts[row] for row in rows)
    return column.place == 0 and (column.counts_rows or is_dated)


def stands_alone(column: Column, row: int) -> bool:
    """The repeats of a test that is called `sum` follow one another."""
    return column.texts[max(row - 1, 0) : row + 2].count(column.texts[row]) == 1


def find_summaries(columns: Sequence[Column], measured: Sequence[Column], numbers: Sequence[int]) -> list[int]:
    """Return the places of those rows. `numbers` has each row's number in the file."""
    rows = [row for row in range(len(numbers)) if any(column.numbers[row] is not None for column in measured)]
    places = {column.place for column in measured}
    others = [column for column in columns if column.place not in places and column.label in ("", "round")]
    # A test may be called `sum` or `max`. A run may not, so among runs the word is proof enough.
    of_runs = [column for column in others if describes_runs(column, is_first=column.place < min(places))]
    counters = [column for column in of_runs if numbers_runs(column, rows)]
    runs: list[int] = []
    found: list[int] = []
    block_start, checks = 0, 0
    for row in rows:
        is_numbered = any(column.numbers_run(row) for column in counters)
        is_summary = not is_numbered and any(is_marked(column.texts[row]) for column in of_runs)
        is_suspect = counters or any(is_marked(each.texts[row]) and stands_alone(each, row) for each in others)
        if is_suspect and not is_numbered and not is_summary and (checks := checks + 1) <= MOST_CHECKS:
            is_summary = any(match_statistics(row, above, measured) for above in (runs[block_start:], runs))
        if is_summary:
            found.append(row)
            continue
        if found and runs and found[-1] > runs[-1]:
            block_start = len(runs)
        runs.append(row)
    found += find_unmarked(runs, measured, counters)
    require_numbered(sorted(set(runs) - set(found)), counters, numbers)
    return sorted(found)


def require_numbered(runs: Sequence[int], counters: Sequence[Column], numbers: Sequence[int]) -> None:
    for column in counters:
        if odd := [f"row {numbers[row]} ('{column.texts[row]:.40}')" for row in runs if not column.numbers_run(row)]:
            raise TareError(
                f"the runs are numbered or dated in column {column.place + 1}, but not in {listed(odd, 10)}. "
                "Remove each that is no run."
            )
