"""Turns the summary's rows into costs, and groups them by subject.

A cost is the change in the metric's own unit, in percent of the reference, and is positive when it is for the worse.
So a rate that falls from 100 to 65 costs 35%, and a time that rises from 100 to 187 costs 87%.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from statistics import fmean, geometric_mean

from tare_analysis.report.answer.names import SUBJECTS, has_named_metrics, label_of, subject_of
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_model.benchmark import Better, Metric
from tare_model.intervals import Verdict
from tare_model.platform import NATIVE
from tare_model.statistics import have_ratios


class Standing(Enum):
    """What can be said of one platform in one figure. A sentence says them in this order."""

    WORSE = auto()
    BETTER = auto()
    SAME = auto()
    OPEN = auto()
    # It has one round, or no round that the reference has too.
    NO_INTERVAL = auto()
    # It has no verdict, because some or all of its rounds failed.
    FAILED = auto()
    # It shows no difference, which a saturated load generator may hide.
    SATURATED = auto()
    EMULATED = auto()
    NOT_MEASURED = auto()


STANDINGS: dict[str, Standing] = {
    Verdict.SLOWER: Standing.WORSE,
    Verdict.FASTER: Standing.BETTER,
    Verdict.EQUIVALENT: Standing.SAME,
    Verdict.FAILED: Standing.FAILED,
    Verdict.EMULATED: Standing.EMULATED,
}


@dataclass(frozen=True)
class Cost:
    row: Row
    standing: Standing
    # The cost and its 95% interval.
    percent: float
    low: float
    high: float
    # The platform's value in the metric's unit, as the reference's typical value and the ratio give it.
    value: float
    has_failed: bool
    # With no ratio, the percentages are NaN, and this is how much more it has than the reference, with its interval.
    difference: tuple[float, float, float] | None = None

    @property
    def case(self) -> str:
        return self.row.case

    @property
    def sameness(self) -> str:
        """The words for an equivalent figure. Only against native is a difference the platform's own cost."""
        return "no cost" if self.row.reference == NATIVE else "no difference"


@dataclass(frozen=True)
class Figure:
    """One metric, with its cost in each of the cases that have one reference."""

    benchmark: str
    reference: str
    label: str
    metric: Metric
    reference_value: float
    costs: list[Cost]

    def select(self, standing: Standing) -> list[Cost]:
        return [cost for cost in self.costs if cost.standing == standing]

    @property
    def weight(self) -> tuple[float, int, int, int]:
        """How much it deserves a headline. The near end of each interval counts, so that noise does not lead."""
        # A loss with no ratio, such as errors where there were none, counts like a halving.
        ends = (50 if cost.difference else cost.row.ci_high for cost in self.select(Standing.WORSE))
        sure_loss = sum(-math.log(max(end, 1e-99) / 100) for end in ends)
        return (
            sure_loss,
            len(self.select(Standing.BETTER)),
            len(self.select(Standing.SAME)),
            len(self.select(Standing.OPEN)),
        )


@dataclass(frozen=True)
class Subject:
    heading: str
    # The figure that leads the sentence and is drawn.
    headline: Figure
    others: list[Figure]


def find_standing(row: Row, has_failed: bool, is_saturated: bool, low: float) -> Standing:
    if row.verdict in STANDINGS:
        return STANDINGS[row.verdict]
    if has_failed:
        return Standing.FAILED
    if not row.n:
        return Standing.NOT_MEASURED
    if math.isnan(low):
        return Standing.NO_INTERVAL
    return Standing.SATURATED if is_saturated else Standing.OPEN


def make_figure(results: Results, rows: list[Row]) -> Figure:
    benchmark, name, reference = rows[0].benchmark, rows[0].metric, rows[0].reference
    metric = results.metric(benchmark, name)
    reference_value = math.nan
    if values := results.series.get((reference, benchmark, name)):
        reference_value = geometric_mean(values.values()) if have_ratios(values) else fmean(values.values())
    is_rate = metric.better == Better.HIGHER
    costs = []
    for row in rows:
        ratios = [
            relative / 100 if is_rate else 100 / max(relative, 1e-99)
            for relative in (row.relative, row.ci_high, row.ci_low)
        ]
        percent, low, high = (100 * (1 - ratio if is_rate else ratio - 1) for ratio in ratios)
        has_failed = results.has_failed(row.case, benchmark)
        value, difference = reference_value * ratios[0], None
        if not results.compare(row.key).has_ratio:
            value, difference = row.mean, results.compare(row.key).difference_in_unit()
        is_saturated = results.is_saturated(row.case, benchmark)
        standing = find_standing(row, has_failed, is_saturated, difference[1] if difference else row.ci_low)
        costs.append(Cost(row, standing, percent, low, high, value, has_failed, difference))
    return Figure(benchmark, reference, label_of(results, benchmark, name), metric, reference_value, costs)


def list_figures(results: Results, rows: list[Row]) -> list[Figure]:
    groups: dict[tuple[str, str, str], list[Row]] = {}
    for row in (row for row in rows if not (row.is_reference or row.is_control)):
        groups.setdefault((row.benchmark, row.metric, row.reference), []).append(row)
    return [make_figure(results, group) for group in groups.values()]


def make_subject(results: Results, name: str, figures: list[Figure]) -> Subject:
    # A part, such as an engine's share of a start, can be many times the reference's and matter little.
    figures = [figure for figure in figures if not figure.metric.part] or figures
    headline = max(figures, key=lambda figure: figure.weight)
    heading = name[0].upper() + name[1:] if name in SUBJECTS else name
    heading += f", against {headline.reference}" if results.references[1:] else ""
    return Subject(heading, headline, [figure for figure in figures if figure is not headline])


def find_subjects(results: Results, rows: list[Row]) -> list[Subject]:
    """Return the usual subjects in their usual order, and then the others with the costliest first."""
    figures: dict[tuple[str, str], list[Figure]] = {}
    for figure in list_figures(results, rows):
        # A user who names several metrics wants an answer for each.
        name = figure.label if has_named_metrics(results, figure.benchmark) else subject_of(results, figure.benchmark)
        figures.setdefault((name, figure.reference), []).append(figure)
    subjects = {key: make_subject(results, key[0], members) for key, members in figures.items()}
    usual = [subjects.pop(key) for name in SUBJECTS for key in figures if key[0] == name]
    return usual + sorted(subjects.values(), key=lambda subject: subject.headline.weight, reverse=True)
