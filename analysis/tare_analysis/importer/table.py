"""What every reader of a file gives: a row of cells for each value."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tare_model.errors import TareError
from tare_model.platform import NATIVE

MOST_ROWS = 250_000
# Text, or a workbook's number or date.
Cell = object
Numbered = Iterator[tuple[int, Sequence[Cell]]]


@dataclass(frozen=True)
class Wanted:
    """What the user said of the table's platforms."""

    reference: str = NATIVE
    # The headings of the platforms' columns, if the table must not be left to show them.
    platforms: Sequence[str] = ()


@dataclass(frozen=True)
class Sheet:
    # Each with its number as an editor shows it. A row that has cells beyond the header's has them under "".
    # Where one row of the file has several values, `column` has the heading of each, and `factor` may convert
    # it to its `unit`.
    rows: list[tuple[int, dict[str, Cell]]]
    # Nothing for a workbook.
    delimiter: str
    # The names in its header.
    columns: set[str]
    # Nothing in the file says that the platforms took turns.
    unpaired: bool = False
    # Its platforms are commands, so the first is the reference unless one is called native.
    is_from_hyperfine: bool = False
    # It has a column for each platform.
    is_wide: bool = False
    notes: list[str] = field(default_factory=list)


def text_of(cell: Cell) -> str:
    """Without the spaces, visible or not, that editors leave around and within."""
    return "" if cell is None else " ".join(str(cell).replace("\ufeff", "").replace("\u200b", "").split())


def headings(row: Sequence[Cell]) -> list[str]:
    return [text_of(cell).strip("#'\": ").casefold() for cell in row]


def require_distinct(names: Sequence[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise TareError(f"it has two columns called {twice[0]}. Remove or rename one.")


def too_large(limit: str) -> TareError:
    return TareError(f"it has over {limit}, which is the most that Tare imports. Split it, by host for example.")
