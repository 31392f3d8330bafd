"""Comparing: runs side by side or as a history, and the downloads of either."""

import io
import threading

import pandas as pd
from flask import Blueprint, Response, render_template, request, send_file

from tare_analysis import provenance
from tare_analysis.files import stems
from tare_analysis.history.chart import draw_trace
from tare_analysis.history.write import format_changes
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.figures.pdf import render_pdfs
from tare_analysis.report.labels import list_labels
from tare_analysis.tables import csv_text
from tare_cli.web.listing import list_runs
from tare_cli.web.selection import VIEWS, Selection
from tare_cli.web.site import NotServed
from tare_cli.web.views.context import current_queue

blueprint = Blueprint("compare", __name__)
# With more runs, a table with a column for each cannot be read. The history says what changed between them.
MOST_COLUMNS = 6
# matplotlib's settings are global.
WRITING_PDF = threading.Lock()


def read_selection() -> Selection:
    return Selection(current_queue().site, request.args.to_dict(flat=False))


def offer(content: str | bytes, name: str) -> Response:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return send_file(io.BytesIO(data), as_attachment=True, download_name=name)


def find_drawings(selection: Selection) -> list[Drawing]:
    title, platform, timeline = map(selection.one, ("figure", "of", "timeline"))
    if selection.view == "figures":
        return [drawing for figure in selection.figures if figure.title == title for drawing in figure.draw()]
    return [
        draw_trace(trace, each.runs).with_footer(
            list_labels(trace.side.results, title, [trace.side.case.name, trace.side.case.reference])
        )
        for each in selection.timelines
        for trace in each.traces
        if (each.title, trace.metric, trace.case) == (timeline, title, platform)
    ]


@blueprint.get("/compare")
def show() -> str:
    queue, selection = current_queue(), read_selection()
    runs = [run.results for run in selection.chosen[0]]
    return render_template(
        "compare.html.j2",
        selection=selection,
        runs=[run for run in list_runs(queue.site, queue.store) if run.has_results],
        views=VIEWS,
        differences=provenance.list_differences(runs) if 1 < len(runs) <= MOST_COLUMNS else None,
    )


@blueprint.get("/compare/figure.<any(svg, pdf):kind>")
def download_figure(kind: str) -> Response:
    drawings = find_drawings(read_selection())
    # A PDF has a page for each sheet of a tall figure, and an SVG holds one.
    if not (shown := drawings if kind == "pdf" else drawings[request.args.get("sheet", 0, int) :][:1]):
        raise NotServed("this view has no such figure")
    name = f"{next(stems([shown[0].name]))}.{kind}"
    if kind == "svg":
        return offer(shown[0].svg(), name)
    with WRITING_PDF:
        return offer(b"".join(render_pdfs([shown])), name)


@blueprint.get("/compare/<any(summary, samples, changes):table>.csv")
def download_table(table: str) -> Response:
    """The summary and the samples have the columns of a result folder's files, and the run's name after them."""
    selection = read_selection()
    if table == "changes":
        return offer(format_changes(selection.timelines), "changes.csv")
    if not selection.pages:
        raise NotServed("this view has no run")
    parts = []
    for page in selection.pages:
        rows = page.summary if table == "summary" else page.results.samples
        wanted = {row.key for row in page.rows if selection.is_wanted(page.results, row.key)}
        keys = zip(rows["case"], rows["benchmark"], rows["metric"], strict=True)
        parts.append(rows.loc[[key in wanted for key in keys]].assign(run=page.label))
    return offer(csv_text(pd.concat([part for part in parts if len(part)] or parts)), f"{table}.csv")
