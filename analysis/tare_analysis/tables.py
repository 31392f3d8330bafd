"""A table of text, and its Markdown and LaTeX. Whatever a user wrote stays text in each, and in CSV."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from tare_analysis.wording import one_line

LATEX = {character: rf"\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r'\texttt{"}',
    "`": r"\textasciigrave{}",
    # After the end of a row, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
    # Greek mu is not set up in pdfLaTeX, and the micro sign is.
    "\u03bc": r"\textmu{}",
}
LATEX_TABLE = str.maketrans(LATEX)
NOTE_COLUMNS = 80
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA = r"^(?='*[=+\-@\t\r])"


def markdown_text(text: str) -> str:
    # An underscore inside a word is no emphasis.
    return re.sub(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def latex_text(text: str) -> str:
    return one_line(text).translate(LATEX_TABLE).replace("--", "-{}-")


def csv_text(table: pd.DataFrame) -> str:
    texts = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = {name: table[name].map({one: re.sub(FORMULA, "'", str(one)) for one in set(table[name])}) for name in texts}
    return str(table.assign(**safe).to_csv(index=False, lineterminator="\n"))


@dataclass(frozen=True)
class Table:
    # Its files are named after this.
    name: str
    headings: Sequence[str]
    # For each column, l or r.
    alignment: str
    rows: Sequence[Sequence[str]]
    # Sentences that go under it.
    notes: Sequence[str] = ()

    def markdown(self) -> str:
        cells = [list(map(markdown_text, row)) for row in (self.headings, *self.rows)]
        widths = [min(40, max(3, *map(len, column))) for column in zip(*cells, strict=True)]
        columns = list(zip(widths, self.alignment, strict=True))
        cells.insert(1, ["-" * (width - 1) + (":" if side == "r" else "-") for width, side in columns])
        padded = (
            (
                cell.rjust(width) if side == "r" else cell.ljust(width)
                for cell, (width, side) in zip(row, columns, strict=True)
            )
            for row in cells
        )
        notes = f"\n{' '.join(map(markdown_text, self.notes))}\n" if self.notes else ""
        return "".join(f"| {' | '.join(row)} |\n" for row in padded) + notes

    def latex(self) -> str:
        head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in (self.headings, *self.rows))
        # They are part of the tabular, so that they go wherever it is pasted. Each line must be narrower than it is.
        notes = [
            rf"\multicolumn{{{len(self.headings)}}}{{l}}{{\footnotesize {latex_text(line)}}} \\"
            for note in self.notes
            for line in textwrap.wrap(one_line(note), NOTE_COLUMNS, break_on_hyphens=False)
        ]
        lines = [
            rf"\begin{{tabular}}{{{self.alignment}}}",
            r"\hline",
            head,
            r"\hline",
            *body,
            r"\hline",
            *notes,
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"
