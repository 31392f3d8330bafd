"""Turns the summary's rows into costs, and groups them by subject. Every view shows a figure by its cost."""

import math
from dataclasses import dataclass
from enum import Enum

from tare_analysis.factors import Factor, find_factor
from tare_analysis.report.answer.names import SUBJECTS, Names, has_named_metrics, label_of, name_comparison, subject_of
from tare_analysis.results import Results
from tare_analysis.summary import Row, estimate_level
from tare_analysis.units import is_time, quantity, quantity_range
from tare_model.benchmark import Metric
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
    metric: Metric
    factor: Factor
    # The rounds that it shares with its reference, or if it shares none, its own.
    rounds: int
    # In the metric's unit.
    value: float
    reference_value: float
    has_failed: bool
    # If it is judged by that, how much more it has than the reference, with the interval. The factor may then be NaN.
    difference: tuple[float, float, float] | None = None

    @property
    def case(self) -> str:
        return self.row.case

    @property
    def amount(self) -> str:
        return quantity(self.value, self.metric.unit) if self.row.n else ""

    @property
    def lacks_ratio(self) -> bool:
        return bool(self.difference) and math.isnan(self.row.relative)

    @property
    def cell(self) -> tuple[str, str]:
        """Its size and its interval, for a table."""
        if not self.difference or self.lacks_ratio:
            return self.factor.short, self.factor.span
        gap, low, high = self.difference
        ends = quantity_range([low, high], self.metric.unit) if high >= low else ""
        return "+" * (gap > 0) + quantity(gap, self.metric.unit), ends

    @property
    def percent(self) -> float:
        """How much longer the same work takes. Like the ends of its interval, it is above zero for the worse."""
        return 100 * find_factor(self.row.relative) - 100

    @property
    def low(self) -> float:
        return 100 * find_factor(self.row.ci_high) - 100

    @property
    def high(self) -> float:
        return 100 * find_factor(self.row.ci_low) - 100

    @property
    def size(self) -> float:
        """How far it is from the reference, either way, as a logarithm."""
        return self.sure_size if self.lacks_ratio else abs(math.log(find_factor(self.row.relative) or 1e-99))

    @property
    def sameness(self) -> str:
        """The words for an equivalent figure. Only against native is a difference the platform's own cost."""
        return "no cost" if self.names.whom in (NATIVE, "alone") else "no difference"

    @property
    def sure_size(self) -> float:
        """The logarithm of its interval's near end. A difference with no ratio, such as errors, counts as a halving."""
        ends = (50,) if self.lacks_ratio else (self.row.ci_low, self.row.ci_high)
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

    @property
    def costs(self) -> list[Cost]:
        return [cost for figure in (self.headline, *self.others) for cost in figure.costs]

    @property
    def is_start(self) -> bool:
        """A start is paid once, and native's takes next to no time. So its ratio is huge, and says little."""
        figure = self.headline
        return self.heading.startswith("Start-up") and figure.compares_platforms and is_time(figure.metric.unit)

    def find_largest(self, standing: Standing) -> tuple[Figure, Cost] | None:
        """Return its largest sure cost or gain. That is the headline's, unless another is surely larger."""

        def rank(pair: tuple[Figure, Cost]) -> float:
            return pair[1].size if pair[0] is self.headline else pair[1].sure_size

        found = [(figure, cost) for figure in (self.headline, *self.others) for cost in figure.select(standing)]
        return max(found, key=rank) if found else None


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
    value, reference_value = (
        estimate_level(results, (name, *row.key[1:])).typical for name in (row.case, row.reference)
    )
    difference = None if contrast.is_judged_by_ratio else contrast.difference_in_unit()
    has_failed, is_saturated = results.has_failed(*row.key[:2]), results.is_saturated(*row.key[:2])
    standing = find_standing(row, has_failed, is_saturated, difference[1] if difference else row.ci_low)
    names = name_comparison(results, row.case)
    factor, rounds = Factor.of(row.interval, metric), contrast.rounds or row.n
    return Cost(row, names, standing, metric, factor, rounds, value, reference_value, has_failed, difference)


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
    return sorted(ranked, key=lambda subject: (subject.headline.comparison != BESIDE, subject.is_start))
