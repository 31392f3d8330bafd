"""The one table of a run with several benchmarks and neighbours: how well each platform protects its workload."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tare_analysis.report.answer.comparisons import SURE, describe_comparison
from tare_analysis.report.answer.costs import Cost, Standing, make_cost
from tare_analysis.report.answer.names import label_of
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_analysis.tables import Table
from tare_analysis.units import quantity
from tare_model.sizing import RATE

MARKS = {
    "?": "The cost is not settled.",
    "*": "The load generator had no time to spare, so the figure may be partly its own.",
    "!": "Some rounds failed.",
}


def choose_metric(results: Results, benchmark: str) -> str:
    """A benchmark stands for its throughput, or where the rate is given or there is none, for its tail."""
    metrics = results.definition(benchmark).metrics_at(results.request.scale)
    is_paced = results.journal.asked_parameters(benchmark).get(RATE)
    wanted = (name for name in (["p99"] if is_paced else ["throughput", "p99"]) if name in metrics)
    return next(wanted, next(iter(metrics)))


def sign(amount: float, unit: str) -> str:
    """A difference of percentages is in points, so that it cannot be taken for a factor."""
    return ("-" if amount < 0 else "+") + quantity(abs(amount), unit, 2).replace("%", "points")


@dataclass(frozen=True)
class Isolation:
    results: Results
    rows: Sequence[Row]

    @classmethod
    def find(cls, results: Results, rows: Sequence[Row]) -> "Isolation | None":
        """With less to compare, or with another reference than each platform alone, sentences say more."""
        cases, found = results.cases, cls(results, rows)
        is_against_alone = all(
            not cases[case.reference].neighbour and (case.name.startswith(f"{case.reference}/") or not case.neighbour)
            for case in cases.values()
        )
        is_large = found.neighbours[1:] and results.request.benchmarks[1:]
        return found if is_against_alone and is_large and not results.request.tries_remedies and found.costs else None

    @cached_property
    def neighbours(self) -> list[str]:
        return list(dict.fromkeys(case.neighbour for case in self.results.cases.values() if case.neighbour))

    @cached_property
    def costs(self) -> dict[tuple[str, str], dict[str, Cost]]:
        """By the title of a figure and the case alone, and then by neighbour."""
        results, costs = self.results, dict[tuple[str, str], dict[str, Cost]]()
        for row in self.rows:
            if (neighbour := results.cases[row.case].neighbour) and row.metric == choose_metric(results, row.benchmark):
                place = f"{row.benchmark}: {label_of(results, row.benchmark, row.metric)}", row.reference
                costs.setdefault(place, {})[neighbour] = make_cost(results, row)
        return costs

    def format_cell(self, cost: Cost | None, with_interval: bool) -> str:
        if not cost:
            return ""
        if not self.results.compare(cost.row.key).rounds:
            return "no pair" if cost.row.n else cost.row.verdict
        size, span = cost.factor.short, cost.factor.span
        if cost.difference:
            size, low, high = (sign(each, cost.metric.unit) if not math.isnan(each) else "" for each in cost.difference)
            span = low and f"{low} to {high}"
        is_open = cost.standing not in (*SURE, Standing.SAME)
        marks = zip(MARKS, (is_open, self.results.is_saturated(*cost.row.key[:2]), cost.has_failed), strict=True)
        marked = size + "".join(mark for mark, applies in marks if applies)
        return f"{marked} ({span})" if span and with_interval else marked

    def tabulate(self, with_intervals: bool = True) -> Table:
        lines = []
        for (title, alone), costs in self.costs.items():
            first = next(iter(costs.values()))
            value = (
                quantity(first.reference_value, first.metric.unit)
                if self.results.series.get((alone, *first.row.key[1:]))
                else ""
            )
            cells = (self.format_cell(costs.get(name), with_intervals) for name in self.neighbours)
            lines.append([title, self.results.case_title(alone), value, *cells])
        text = "".join(cell for line in lines for cell in line[3:])
        notes = ["Each column is a neighbour's cost: how long the same work takes, against that platform alone."]
        notes += [f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in text]
        headings = ["Figure", "Platform", "Alone", *self.neighbours]
        return Table("isolation", headings, "ll" + "r" * len(headings[2:]), lines, notes)

    @property
    def answer(self) -> str:
        costs = [(title, cost) for (title, _), some in self.costs.items() for cost in some.values()]
        if not (worse := [(title, cost) for title, cost in costs if cost.standing == Standing.WORSE]):
            unsettled = sum(cost.standing not in (*SURE, Standing.SAME) for _, cost in costs)
            return f"None of the {len(costs)} figures is surely worse beside a neighbour. Not settled: {unsettled}."
        title, cost = max(worse, key=lambda pair: pair[1].sure_size)
        count = f"A neighbour surely worsens {len(worse)} of the {len(costs)} figures. The worst hit is {title}."
        return f"{count} {describe_comparison(cost)}"
