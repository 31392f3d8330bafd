"""Turns the summary's rows into costs, and groups them by subject.

A cost is the change in the metric's own unit, in percent of the reference, and is positive when it is for the worse.
So a rate that falls from 100 to 65 costs 35%, and a time that rises from 100 to 187 costs 87%.
Between versions, and beside a neighbour, a rate counts as the time for the same work.
"""

import math
from dataclasses import dataclass
from enum import Enum

from tare_analysis.report.answer.names import SUBJECTS, Names, has_named_metrics, label_of, name_comparison, subject_of
from tare_analysis.results import Results
from tare_analysis.summary import Row, estimate_level
from tare_analysis.units import is_speed
from tare_model.benchmark import Better, Metric
from tare_model.intervals import Verdict
from tare_model.platform import NATIVE


class Standing(Enum):
    """What can be said of one platform in one figure. A sentence says them in this order."""

    WORSE = "worse"
    BETTER = "better"
    SAME = "the same"
    OPEN = "not settled"
    # It has one round, or no round that the reference has too.
    NO_INTERVAL = "no interval"
    # It has no verdict, because some or all of its rounds failed.
    FAILED = "failed"
    # It shows no difference, which a saturated load generator may hide.
    SATURATED = "no verdict"
    EMULATED = "emulated"
    NOT_MEASURED = "not measured"


BESIDE = "beside a neighbour"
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
    names: Names
    standing: Standing
    # The cost and its 95% interval.
    percent: float
    low: float
    high: float
    # The platform's value in the metric's unit, as the reference's typical value and the ratio give it.
    value: float
    reference_value: float
    has_failed: bool
    # With no ratio, the percentages are NaN, and this is how much more it has than the reference, with its interval.
    difference: tuple[float, float, float] | None = None

    @property
    def case(self) -> str:
        return self.row.case

    @property
    def sameness(self) -> str:
        """The words for an equivalent figure. Only against native is a difference the platform's own cost."""
        return "no cost" if self.names.whom in (NATIVE, "alone") else "no difference"

    @property
    def sure_size(self) -> float:
        """The logarithm of its interval's near end. A difference with no ratio, such as errors, counts as a halving."""
        ends = (50,) if self.difference else (self.row.ci_low, self.row.ci_high)
        return min(abs(math.log(max(end, 1e-99) / 100)) for end in ends)


@dataclass(frozen=True)
class Figure:
    """One metric, with its cost in each of the cases that are compared alike."""

    benchmark: str
    # Such as "against native".
    comparison: str
    label: str
    metric: Metric
    costs: list[Cost]
    # Otherwise each case differs from its reference in its label or its neighbour.
    compares_platforms: bool

    @property
    def reference_value(self) -> float:
        return self.costs[0].reference_value

    def select(self, standing: Standing) -> list[Cost]:
        return [cost for cost in self.costs if cost.standing == standing]

    @property
    def weight(self) -> tuple[float, int, int, int]:
        """How much it deserves a headline. The near end of each interval counts, so that noise does not lead."""
        better, same, unsettled = (len(self.select(each)) for each in (Standing.BETTER, Standing.SAME, Standing.OPEN))
        return sum(cost.sure_size for cost in self.select(Standing.WORSE)), better, same, unsettled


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


def compares_platforms(results: Results, row: Row) -> bool:
    return row.platform != results.cases[row.reference].platform


def make_cost(results: Results, row: Row) -> Cost:
    metric, contrast = results.metric(row.benchmark, row.metric), results.compare(row.key)
    reference_value = estimate_level(results, (row.reference, row.benchmark, row.metric)).typical
    ratios = [max(relative, 1e-99) / 100 for relative in (row.relative, row.ci_high, row.ci_low)]
    is_rate = metric.better == Better.HIGHER
    is_share = is_rate and (compares_platforms(results, row) or not is_speed(metric.unit))
    percent, low, high = (100 * (1 - ratio if is_share else 1 / ratio - 1) for ratio in ratios)
    value, difference = reference_value * (ratios[0] if is_rate else 1 / ratios[0]), None
    if not contrast.has_ratio:
        value, difference = row.mean, contrast.difference_in_unit()
    has_failed, is_saturated = results.has_failed(*row.key[:2]), results.is_saturated(*row.key[:2])
    standing = find_standing(row, has_failed, is_saturated, difference[1] if difference else row.ci_low)
    names = name_comparison(results, row.case)
    return Cost(row, names, standing, percent, low, high, value, reference_value, has_failed, difference)


def list_figures(results: Results, rows: list[Row]) -> list[Figure]:
    figures: dict[tuple[str, str, str], Figure] = {}
    for row in (row for row in rows if not (row.is_reference or row.is_control)):
        cost, is_plain = make_cost(results, row), compares_platforms(results, row)
        comparison = f"against {row.reference if is_plain else cost.names.whom}".replace("against alone", BESIDE)
        label, metric = label_of(results, *row.key[1:]), results.metric(*row.key[1:])
        empty = Figure(row.benchmark, comparison, label, metric, [], is_plain)
        figures.setdefault((row.benchmark, row.metric, comparison), empty).costs.append(cost)
    return list(figures.values())


def make_subject(heading: str, figures: list[Figure]) -> Subject:
    # A part, such as an engine's share of a start, can be many times the reference's and matter little.
    figures = [figure for figure in figures if not figure.metric.part] or figures
    headline = max(figures, key=lambda figure: figure.weight)
    return Subject(heading, headline, [figure for figure in figures if figure is not headline])


def find_subjects(results: Results, rows: list[Row]) -> list[Subject]:
    """Return the usual subjects in their usual order, and then the others with the costliest first."""
    figures: dict[tuple[str, str], list[Figure]] = {}
    for figure in list_figures(results, rows):
        # A user who names several metrics wants an answer for each.
        name = figure.label if has_named_metrics(results, figure.benchmark) else subject_of(results, figure.benchmark)
        figures.setdefault((name, figure.comparison), []).append(figure)
    subjects, is_mixed = {}, len({comparison for _, comparison in figures}) > 1
    for (name, comparison), members in figures.items():
        heading = name[0].upper() + name[1:] if name in SUBJECTS else name
        subjects[name, comparison] = make_subject(f"{heading}, {comparison}" if is_mixed else heading, members)
    usual = [subjects.pop(key) for name in SUBJECTS for key in figures if key[0] == name]
    ranked = usual + sorted(subjects.values(), key=lambda subject: subject.headline.weight, reverse=True)
    # Whoever adds a neighbour asks first of all what it costs.
    return sorted(ranked, key=lambda subject: subject.headline.comparison != BESIDE)
