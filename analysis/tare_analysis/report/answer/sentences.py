"""Says in a sentence what a subject costs. Each clause is true of every platform that it names."""

import itertools
import math
from collections.abc import Iterator

from tare_analysis.factors import describe_factors
from tare_analysis.report.answer.comparisons import describe_comparison, describe_size, round_up
from tare_analysis.report.answer.costs import Cost, Figure, Standing, Subject
from tare_analysis.report.answer.names import MOST_NAMES, label_of, name_few
from tare_analysis.results import Results
from tare_analysis.summary import Row, estimate_level
from tare_analysis.units import quantity, quantity_range
from tare_analysis.wording import counted, shorten

# Platforms whose costs are further apart than this factor get a clause each.
DISTINCT_FACTOR = 1.4
# Of a run's many figures, some are slower by chance. One that is surely 10% slower is not among those.
CLEAR_COST = math.log(1.1)
NEGATIVE = (Standing.SAME, Standing.OPEN, Standing.NOT_MEASURED)
PLAIN_CLAUSES = {
    Standing.NO_INTERVAL: "too few rounds to tell on {}",
    Standing.SATURATED: "no verdict on {}, since the load generator was saturated",
    Standing.EMULATED: "emulated, so no verdict, on {}",
    Standing.NOT_MEASURED: "not measured on {}",
}


def name_cases(costs: list[Cost], figure: Figure) -> str:
    """After "no" or "not", all are "any"."""
    names = [shorten(cost.case, 40) for cost in costs]
    if len(names) == len(figure.costs) > 2:
        noun = "platforms" if all(cost.case == cost.row.platform for cost in costs) else "cases"
        is_negative = all(cost.standing in NEGATIVE and not cost.has_failed for cost in costs)
        return f"{'any of the' if is_negative else 'all'} {len(names)} {noun}"
    return name_few(names)


def describe_difference(costs: list[Cost], figure: Figure) -> str:
    """Return a clause such as "35% longer on docker (27,300/s)", for costs that all point the same way."""
    values = quantity_range([cost.value for cost in costs], figure.metric.unit)
    return f"{describe_factors([cost.factor for cost in costs])} on {name_cases(costs, figure)} ({values})"


def split_at_widest_gap(costs: list[Cost]) -> list[list[Cost]]:
    """Return the costs as one group, or as two if they clearly differ. The larger ones come first."""
    ranked = sorted(costs, key=lambda cost: -abs(cost.percent))
    gaps = [
        larger.percent / smaller.percent if larger.low > smaller.high or larger.high < smaller.low else 1
        for larger, smaller in itertools.pairwise(ranked)
    ]
    if not gaps or max(gaps) < DISTINCT_FACTOR:
        return [costs] if costs else []
    upper = {cost.case for cost in ranked[: gaps.index(max(gaps)) + 1]}
    return [[cost for cost in costs if (cost.case in upper) == is_upper] for is_upper in (True, False)]


def format_bound(costs: list[Cost]) -> str:
    """Return the percentage that holds all their intervals."""
    return round_up(100 * max(max(1 - cost.factor.low, cost.factor.high - 1) for cost in costs))


def describe_worst_end(costs: list[Cost]) -> str:
    """Return how much the figures that are not settled may cost, unless that says little."""
    worst = max(costs, key=lambda cost: cost.high)
    if not (worst.high < 50 and worst.factor.is_time):
        return ""
    return f", but at most {round_up(worst.high)} longer"


def list_clauses_without_ratio(figure: Figure, standing: Standing) -> Iterator[str]:
    if not (costs := [cost for cost in figure.select(standing) if cost.difference]):
        return
    names, unit = name_cases(costs, figure), figure.metric.unit
    differences = [cost.difference for cost in costs if cost.difference]
    if standing == Standing.SAME:
        yield f"{costs[0].sameness} on {names}"
    elif standing == Standing.OPEN:
        ends = quantity_range([end for difference in differences for end in difference], unit, 2)
        yield f"not settled on {names}, with a difference of {ends}"
    else:
        gaps = quantity_range([abs(gap) for gap, _, _ in differences], unit)
        more, less = ("more", "less") if costs[0].lacks_ratio else ("longer", "shorter")
        yield f"{gaps} {less if differences[0][0] < 0 else more} on {names}"


def list_clauses(figure: Figure) -> Iterator[str]:
    def select_ratios(standing: Standing) -> list[Cost]:
        return [cost for cost in figure.select(standing) if not cost.difference]

    for standing in (Standing.WORSE, Standing.BETTER):
        for group in split_at_widest_gap(select_ratios(standing)):
            yield describe_difference(group, figure)
        yield from list_clauses_without_ratio(figure, standing)
    if same := select_ratios(Standing.SAME):
        yield f"{same[0].sameness} on {name_cases(same, figure)}, within {format_bound(same)}"
    yield from list_clauses_without_ratio(figure, Standing.SAME)
    yield from list_clauses_without_ratio(figure, Standing.OPEN)
    if unsettled := select_ratios(Standing.OPEN):
        yield f"not settled on {name_cases(unsettled, figure)}{describe_worst_end(unsettled)}"
    if failed := [cost for cost in figure.costs if cost.has_failed]:
        partly = " in some rounds" if all(cost.row.n for cost in failed) else ""
        yield f"failed{partly} on {name_cases(failed, figure)}"
    for standing, clause in PLAIN_CLAUSES.items():
        if costs := figure.select(standing):
            yield clause.format(name_cases(costs, figure))


def describe_each(figure: Figure, most: int, is_label_said: bool = False) -> str:
    """Return a sentence for each version or neighbour. If there is no room for all, the costliest have it."""
    worst = sorted(figure.select(Standing.WORSE), key=lambda cost: -cost.sure_size)
    costs = [*worst, *(cost for cost in figure.costs if cost.standing != Standing.WORSE)]
    rest = [f"The table has {counted(len(costs) - most, 'more case')}."] if len(costs) > most > 1 else []
    return " ".join([*([] if is_label_said else [f"{figure.label}:"]), *map(describe_comparison, costs[:most]), *rest])


def find_overlooked(subject: Subject) -> tuple[Figure, Cost | None]:
    """Return the largest clear cost among the cases that have none in the figure that leads."""
    blamed = {cost.case for cost in subject.headline.select(Standing.WORSE)}
    found = [(figure, cost) for figure in subject.others for cost in figure.select(Standing.WORSE)]
    clear = [(figure, cost) for figure, cost in found if cost.case not in blamed and cost.sure_size > CLEAR_COST]
    return max(clear, key=lambda pair: pair[1].sure_size) if clear else (subject.headline, None)


def describe_second(subject: Subject) -> Iterator[str]:
    """Name a cost of another figure than the one that leads: the subject's largest, or one that it would hide."""
    figure, cost = subject.find_largest(Standing.WORSE) or (subject.headline, None)
    if figure is subject.headline:
        figure, cost = find_overlooked(subject)
    if cost and figure is not subject.headline:
        if figure.compares_platforms:
            yield f"{figure.label}: {describe_size(cost)} on {shorten(cost.case, 40)} ({cost.amount})."
        else:
            yield describe_each(figure, 1)


def describe_subject(subject: Subject) -> str:
    headline = subject.headline
    # A metric that the user has named is its own heading.
    is_said = subject.heading.casefold() == headline.label.casefold()
    if not headline.compares_platforms:
        sentences = describe_each(headline, MOST_NAMES, is_said or headline.label == "Time")
        return " ".join([sentences, *describe_second(subject)])
    costs = subject.costs
    on_same_platforms = all(len(figure.costs) == len(headline.costs) for figure in subject.others)
    if subject.others and on_same_platforms and all(cost.standing == Standing.SAME for cost in costs):
        names = name_cases(headline.costs, headline)
        words = costs[0].sameness.capitalize()
        bound = "" if any(cost.difference for cost in costs) else f", within {format_bound(costs)}"
        return f"{words} in {len(subject.others) + 1} metrics on {names}{bound}."
    opening, clauses = headline.label, "; ".join(list_clauses(headline))
    if not math.isnan(headline.reference_value):
        baseline = (
            f"{shorten(headline.costs[0].row.reference, 40)} {quantity(headline.reference_value, headline.metric.unit)}"
        )
        opening = f"Against {baseline}" if is_said else f"{opening} ({baseline})"
    is_repeated = is_said and opening == headline.label
    sentence = f"{clauses[:1].upper()}{clauses[1:]}." if is_repeated else f"{opening}: {clauses}."
    return " ".join([sentence, *describe_second(subject)])


def describe_level(results: Results, row: Row) -> str:
    """Return the answer of a run that compares nothing."""
    typical, low, high = estimate_level(results, row.key)
    ends = f" ({quantity_range([low, high], row.unit)})" if high >= low else ""
    return f"{label_of(results, row.benchmark, row.metric)}: {quantity(typical, row.unit)} on {row.case}{ends}."
