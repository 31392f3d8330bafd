"""One metric on several platforms and runs, as the page's rows and as a drawing to download."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tare_analysis.factors import TIMES, name_difference, name_scale
from tare_analysis.numerals import amount
from tare_analysis.report.answer.costs import Cost
from tare_analysis.report.answer.names import full_title
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.figures.interval_plot import Ratio, Scale, choose_scale, draw_interval_plots
from tare_analysis.report.labels import list_labels
from tare_analysis.report.page import Page
from tare_analysis.report.sections.benchmarks import are_differences, make_ratio
from tare_analysis.summary import Row
from tare_model.benchmark import Metric
from tare_model.intervals import Verdict


@dataclass(frozen=True)
class Chart:
    title: str
    runs: list[tuple[Page, list[Cost]]]

    @property
    def margin(self) -> float:
        """The narrowest of the runs' margins."""
        return min(page.results.request.stop.margin for page, _ in self.runs)

    @cached_property
    def has_differences(self) -> bool:
        return are_differences(cost for _, costs in self.runs for cost in costs)

    @property
    def metric(self) -> Metric:
        return self.runs[0][1][0].metric

    def make_ratio(self, cost: Cost) -> Ratio:
        return make_ratio(cost, self.has_differences)

    @cached_property
    def marks(self) -> dict[str, list[Ratio]]:
        return {
            f"{page.label}, against {page.results.reference}": [
                self.make_ratio(cost) for cost in costs if cost.factor.short and not cost.row.is_reference
            ]
            for page, costs in self.runs
        }

    @cached_property
    def scale(self) -> Scale:
        """Its axis gives places in percent of a row's width."""
        scale = choose_scale([mark for some in self.marks.values() for mark in some], self.margin)
        return replace(scale, axis=replace(scale.axis, start=2, end=98))

    @property
    def ticks(self) -> dict[float, str]:
        """By their places, the numbers under the rows. Of many, every second one will do."""
        axis = self.scale.axis
        ticks = axis.ticks() if any(self.marks.values()) else []
        unit = f" {self.metric.unit}" if self.has_differences else TIMES
        return {axis(tick): amount(tick) + unit for tick in ticks[:: 1 + len(ticks) // 5]}

    def draw(self) -> list[Drawing]:
        """Each carries its labels, since it will be seen without the page."""
        labels = [
            f"{page.label}: {text}"
            for page, costs in self.runs
            for text in list_labels(page.results, self.title, {cost.case for cost in costs})
        ]
        whom = "the reference"
        across = name_difference(self.metric, whom) if self.has_differences else name_scale([self.metric], whom)
        sheets = draw_interval_plots(self.title, self.title, across, self.marks, self.margin)
        return [sheet.with_footer(labels) for sheet in sheets]


def build_figures(pages: Sequence[Page], wanted: Callable[[Page, Row], bool] = lambda page, row: True) -> list[Chart]:
    figures: dict[str, Chart] = {}
    for page in pages:
        for key, costs in page.costs.items():
            if shown := [
                each for each in costs.values() if each.row.verdict != Verdict.SKIPPED and wanted(page, each.row)
            ]:
                title = full_title(page.results, *key)
                figures.setdefault(title, Chart(title, [])).runs.append((page, shown))
    return list(figures.values())
