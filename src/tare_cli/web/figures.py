"""One metric on several platforms and runs, as the page's rows and as a drawing to download."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tare_analysis.report.answer.names import full_title
from tare_analysis.report.figures.drawing import Axis, Drawing
from tare_analysis.report.figures.interval_plot import Ratio, choose_axis, draw_interval_plots
from tare_analysis.report.labels import list_labels
from tare_analysis.report.page import Page
from tare_analysis.summary import Row
from tare_model.intervals import Verdict


@dataclass(frozen=True)
class Chart:
    title: str
    runs: list[tuple[Page, list[Row]]]

    @property
    def margin(self) -> float:
        """The narrowest of the runs' margins."""
        return min(page.results.request.stop.margin for page, _ in self.runs)

    @cached_property
    def marks(self) -> dict[str, list[Ratio]]:
        return {
            f"{page.label}, against {page.results.reference}": [
                Ratio(row.case, row.interval, row.verdict)
                for row in rows
                if row.case != row.reference and not math.isnan(row.relative)
            ]
            for page, rows in self.runs
        }

    @cached_property
    def axis(self) -> Axis:
        """It gives places in percent of a row's width."""
        marks = [mark for some in self.marks.values() for mark in some]
        return replace(choose_axis(marks, self.margin), start=2, end=98)

    def place(self, relative: float) -> str:
        return f"{self.axis(relative):.1f}%"

    def draw(self) -> list[Drawing]:
        """Each carries its labels, since it will be seen without the page."""
        labels = [f"{page.label}: {text}" for page, _ in self.runs for text in list_labels(page.results, self.title)]
        across = "% of the reference (below 100 is worse)"
        sheets = draw_interval_plots(self.title, self.title, across, self.marks, self.margin)
        return [sheet.with_footer(labels) for sheet in sheets]


def build_figures(pages: Sequence[Page], wanted: Callable[[Page, Row], bool] = lambda page, row: True) -> list[Chart]:
    figures: dict[str, Chart] = {}
    for page in pages:
        for key, cells in page.cells.items():
            if rows := [row for row in cells.values() if row.verdict != Verdict.SKIPPED and wanted(page, row)]:
                title = full_title(page.results, *key)
                figures.setdefault(title, Chart(title, [])).runs.append((page, rows))
    return list(figures.values())
