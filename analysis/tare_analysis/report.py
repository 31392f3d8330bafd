"""Writes the tables, the figures and the report of a result folder."""

from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd

from tare_analysis import numerals, setups
from tare_analysis.beside import Beside
from tare_analysis.files import replace, stems
from tare_analysis.page import Page
from tare_analysis.pdf import pdf
from tare_analysis.results import Results
from tare_analysis.tables import Table, csv_text


def render(pages: Sequence[Page]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.globals.update(percent=numerals.percent, span=numerals.span, amount=numerals.amount, setups=setups)
    return environment.get_template("report.html.j2").render(pages=pages, beside=Beside(pages) if pages[1:] else None)


def html(results: Results, summary: pd.DataFrame) -> str:
    return render([Page(results, summary)])


def write_tables(tables: Sequence[Table], folder: Path) -> None:
    for stem, table in zip(stems([table.name for table in tables]), tables, strict=True):
        replace(folder / f"{stem}.md", table.markdown())
        replace(folder / f"{stem}.tex", table.latex())


def write_csv(pages: Sequence[Page], folder: Path) -> None:
    """Never pooled: the rows of each host follow one another."""
    for name, tables in {
        "samples": [page.results.samples for page in pages],
        "summary": [page.summary for page in pages],
        "problems": [page.results.problems for page in pages],
    }.items():
        texts = [csv_text(table) for table in tables]
        replace(folder / f"{name}.csv", texts[0] + "".join(text.partition("\n")[2] for text in texts[1:]))


def write_page(pages: Sequence[Page], folder: Path) -> None:
    if pages[1:]:
        write_tables(Beside(pages).tables(), folder / "tables")
    replace(folder / "report.html", render(pages))


def write_report(pages: Sequence[Page], folder: Path) -> None:
    """Of one result folder, which has a page for each host."""
    write_csv(pages, folder)
    for page, host in zip(pages, stems([page.results.host for page in pages]), strict=True):
        within = host if pages[1:] else ""
        write_tables(page.tables(), folder / "tables" / within)
        drawings = page.drawings()
        for stem, drawing in zip(stems([drawing.name for drawing in drawings]), drawings, strict=True):
            replace(folder / "figures" / within / f"{stem}.svg", drawing.svg() + "\n")
            replace(folder / "figures" / within / f"{stem}.pdf", pdf(drawing))
        if study := page.results.request.get("study_file"):
            replace(folder / setups.STUDY_FILE, study)
    write_page(pages, folder)
