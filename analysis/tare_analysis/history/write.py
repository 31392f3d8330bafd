"""Writes history.html and changes.csv."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import jinja2
import pandas as pd

from tare_analysis.files import replace
from tare_analysis.history.chart import draw_trace
from tare_analysis.history.points import describe_values
from tare_analysis.history.traces import Timeline
from tare_analysis.tables import csv_text

TEMPLATES = Path(__file__).with_name("templates")
CHANGE_COLUMNS = ["platform", "benchmark", "metric", "run", "change"]


def format_changes(timelines: Sequence[Timeline]) -> str:
    rows = [
        (*map(str, trace.side.key), change.points[0].run.name, round(change.percent, 3))
        for timeline in timelines
        for trace, change in timeline.changes
    ]
    return csv_text(pd.DataFrame(rows, columns=CHANGE_COLUMNS))


def format_strays(timelines: Sequence[Timeline]) -> str:
    rows = [
        (*map(str, trace.side.key), point.run.name, round(percent, 3))
        for timeline in timelines
        for trace in timeline.traces
        for point, percent in trace.strays
    ]
    return csv_text(pd.DataFrame(rows, columns=CHANGE_COLUMNS))


def render(timelines: Sequence[Timeline], notes: Sequence[str], links: Mapping[str, str] | None = None) -> str:
    """`links` has the address of each result folder's report."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.globals.update(draw_trace=draw_trace, describe_values=describe_values, link_to_run=(links or {}).get)
    return environment.get_template("history.html.j2").render(timelines=timelines, notes=notes)


def write_history(timelines: Sequence[Timeline], notes: Sequence[str], folder: Path, runs: Mapping[str, Path]) -> None:
    reports = {name: path.resolve() / "report.html" for name, path in runs.items()}
    links = {
        name: quote(os.fsencode(os.path.relpath(path, folder.resolve())))
        for name, path in reports.items()
        if path.is_file()
    }
    replace(folder / "changes.csv", format_changes(timelines))
    replace(folder / "strays.csv", format_strays(timelines))
    replace(folder / "history.html", render(timelines, notes, links))
