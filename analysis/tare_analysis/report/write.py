"""Writes the tables, the figures and the report of a result folder."""

from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd

from tare_analysis import provenance
from tare_analysis.claims import tabulate_scores
from tare_analysis.curves import tabulate_curves
from tare_analysis.files import replace, stems
from tare_analysis.report.explanation.causes import tabulate_causes
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.page import MOST_NOTES, Page
from tare_analysis.report.sections.benchmarks import explain_costs
from tare_analysis.report.side_by_side import SideBySide
from tare_analysis.sizing import tabulate_sizing
from tare_analysis.tables import Table, csv_text

# Embedding the font is most of a PDF's cost, so more figures than this become the pages of one.
MOST_PDFS = 100


def render(pages: Sequence[Page]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.globals.update(provenance=provenance, explain_costs=explain_costs)
    return environment.get_template("report.html.j2").render(
        pages=pages, most_notes=MOST_NOTES, beside=SideBySide(pages) if pages[1:] else None
    )


def write_tables(tables: Sequence[Table], folder: Path) -> None:
    for stem, table in zip(stems([table.name for table in tables]), tables, strict=True):
        replace(folder / f"{stem}.md", table.markdown())
        replace(folder / f"{stem}.tex", table.latex())


def write_figures(drawings: Sequence[Drawing], folder: Path) -> None:
    # The terminal's answer and the web page do without matplotlib, which takes half a second to import.
    from tare_analysis.report.figures.pdf import render_pdfs

    named = dict(zip(stems([drawing.name for drawing in drawings]), drawings, strict=True))
    for stem, drawing in named.items():
        replace(folder / f"{stem}.svg", drawing.svg() + "\n")
    documents = (
        {stem: [drawing] for stem, drawing in named.items()} if len(named) <= MOST_PDFS else {"figures": list(drawings)}
    )
    for stem, content in zip(documents, render_pdfs(list(documents.values())), strict=True):
        replace(folder / f"{stem}.pdf", content)


def list_csv_tables(page: Page) -> dict[str, pd.DataFrame]:
    tables = {"samples": page.results.samples, "summary": page.summary, "problems": page.results.problems}
    is_swept = any(case.point for case in page.results.cases.values()) and not page.results.request.sizing
    return tables | ({"curves": tabulate_curves(page.results, page.rows)} if is_swept else {})


def write_csv(pages: Sequence[Page], folder: Path) -> None:
    """Never pooled: the rows of each host follow one another."""
    by_page = [list_csv_tables(page) for page in pages]
    for name in by_page[0]:
        texts = [csv_text(tables[name]) for tables in by_page]
        replace(folder / f"{name}.csv", texts[0] + "".join(text.partition("\n")[2] for text in texts[1:]))


def write_page(pages: Sequence[Page], folder: Path) -> None:
    if pages[1:]:
        write_tables(SideBySide(pages).tables(), folder / "tables")
    replace(folder / "report.html", render(pages))


def write_report(pages: Sequence[Page], folder: Path) -> None:
    """Of one result folder, which has a page for each host."""
    write_csv(pages, folder)
    for page, host in zip(pages, stems([page.results.host for page in pages]), strict=True):
        within = host if pages[1:] else ""
        write_tables(page.tables(), folder / "tables" / within)
        write_figures(page.drawings(), folder / "figures" / within)
        # These have no column for the host, so each of several machines gets files of its own.
        if scores := page.claim_scores:
            replace(folder / page.results.machine_folder / "claims.csv", csv_text(tabulate_scores(scores)))
        if page.explanation:
            replace(folder / page.results.machine_folder / "causes.csv", csv_text(tabulate_causes(page.explanation)))
        if page.results.request.sizing:
            replace(folder / page.results.machine_folder / "sizing.csv", csv_text(tabulate_sizing(page.results)))
        if study := page.results.request.study_file:
            replace(folder / provenance.STUDY_FILE, study)
    write_page(pages, folder)
