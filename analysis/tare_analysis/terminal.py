"""The table that ends a run."""

import sys

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tare_analysis import notes
from tare_analysis.intervals import Verdict
from tare_analysis.numerals import amount, percent, span
from tare_analysis.results import Results

COLOURS = {Verdict.SLOWER: "red", Verdict.FASTER: "blue", Verdict.EQUIVALENT: "green", Verdict.FAILED: "bold red"}


def show(results: Results, summary: pd.DataFrame) -> None:
    # A file or a pipe has no width to keep to.
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("platform", "n", "mean", "% of native", "95% interval", "verdict"):
        table.add_column(heading, justify="left" if heading in ("platform", "verdict") else "right", overflow="fold")
    # A platform that was skipped altogether gets one line below instead.
    shown = set(summary[summary["verdict"] != Verdict.SKIPPED]["platform"])
    for (benchmark, metric, unit), rows in summary.groupby(["benchmark", "metric", "unit"], sort=False):
        table.add_row(Text(f"{benchmark} {metric}", style="bold"), "", f"({unit})")
        for row in rows[rows["platform"].isin(shown)].itertuples():
            verdict = Text(row.verdict, style=COLOURS.get(row.verdict, "dim"))
            table.add_row(
                f"  {row.platform}",
                str(row.n),
                amount(row.mean),
                percent(row.relative),
                span(row.ci_low, row.ci_high),
                verdict,
            )
    console.print(table)
    for line in [*notes.problems(results), *(f"note: {one}" for one in notes.warnings(results, summary))]:
        console.print(line, soft_wrap=True)
