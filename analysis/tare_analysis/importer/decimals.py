"""Reads numbers as people write them. Whether 1,234 is about one or about a thousand is settled by the whole column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tare_analysis.importer.table import Cell, text_of

MARKS = {"point": ".", "comma": ","}
# Full-width signs and digits, and a true minus. Unicode's own normalisation would also turn 10² into 102.
TYPED = {code + 0xFEE0: code for code in range(ord("!"), ord("~"))} | {0x2212: ord("-")}


def pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other} '\u2019])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(rf"[-+]?(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


PATTERNS = {".": pattern(".", ","), ",": pattern(",", ".")}


def readings(text: str) -> dict[str, float]:
    """By decimal mark, the number that the text would then be."""
    # A spreadsheet keeps a number as text behind an apostrophe.
    text = text.translate(TYPED).removeprefix("'")
    return {
        mark: float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
        for mark, shape in PATTERNS.items()
        if shape.fullmatch(text)
    }


def is_number(cell: Cell) -> bool:
    return bool(readings(text_of(cell)))


@dataclass(frozen=True)
class Convention:
    # Nothing when the column does not settle it.
    mark: str | None
    # What was assumed, for the reader.
    note: str = ""


def convention(texts: Sequence[str], found: Sequence[dict[str, float]], delimiter: str) -> Convention:
    """`found` has the readings of each text."""
    proven = {next(iter(one)) for one in found if len(one) == 1}
    if proven:
        return Convention(proven.pop() if len(proven) == 1 else None)
    doubtful = [text for text, one in zip(texts, found, strict=True) if len(set(one.values())) > 1]
    marks = {"." if "." in text else "," for text in doubtful}
    if len(marks) != 1:
        return Convention(None)
    mark = marks.pop()
    if (delimiter, mark) == (",", "."):
        return Convention(mark)
    # 987 beside 1,234 looks like thousands. If all have three decimals, either reading gives the same ratios.
    if len(doubtful) == len(texts) and delimiter != ",":
        name = "point" if mark == "." else "comma"
        return Convention(
            mark, f"The {name} in {doubtful[0]} was read as the decimal mark. If it is not, import with --decimal."
        )
    return Convention(None)
