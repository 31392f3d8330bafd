"""The table that ends a run."""

import sys

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tare_analysis.numerals import amount, percent, span
from tare_analysis.report.page import Page
from tare_analysis.results import Results
from tare_analysis.stats.intervals import Verdict
from tare_analysis.wording import one_line

COLOURS: dict[str, str] = {
    Verdict.SLOWER: "red",
    Verdict.FASTER: "blue",
    Verdict.EQUIVALENT: "green",
    Verdict.FAILED: "bold red",
}
LEGEND = (
    "Below 100, and `slower`, mean worse in any unit. The percentage is the geometric mean of each round's ratio, "
    "so with noise it differs from the ratio of the means."
)
# Nobody scrolls through more, and each takes a millisecond to lay out.
MOST_ROWS = 1000


def table_of(page: Page) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("platform", "n", "mean", "% of native", "95% interval", "verdict"):
        table.add_column(heading, justify="left" if heading in ("platform", "verdict") else "right", overflow="fold")
    for key, cells in page.cells.items():
        unit = next(iter(cells.values())).unit
        table.add_row(Text(one_line(page.results.title(*key)), style="bold"), "", unit and f"({one_line(unit)})")
        for row in (cells[name] for name in page.platforms if name in cells):
            figures = amount(row.mean), percent(row.relative), span(row.ci_low, row.ci_high)
            verdict = Text(row.verdict, style=COLOURS.get(row.verdict, "dim"))
            table.add_row(f"  {one_line(row.platform)}", str(row.n), *figures, verdict)
    return table


def show_pages(pages: list[Page]) -> None:
    # A file or a pipe has no width to keep to.
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)
    small = sum(len(page.rows) for page in pages) <= MOST_ROWS
    for page in pages:
        if pages[1:]:
            console.print(f"\n{one_line(page.label)}", style="bold")
        if small:
            console.print(table_of(page))
            console.print(LEGEND, style="dim", soft_wrap=True)
        findings = [f"{platform} {sentence}" for platform, sentence in page.findings.items()]
        notes = [*page.warnings, *(f"{check.finding} {check.advice}" for check in page.doubts)]
        for line in [*findings, *page.problems, *(f"note: {one}" for one in notes)]:
            console.print(one_line(line), soft_wrap=True)


def show(results: Results, summary: pd.DataFrame) -> None:
    show_pages([Page(results, summary)])
