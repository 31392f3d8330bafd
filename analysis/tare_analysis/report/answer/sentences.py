"""Says in a sentence what a subject costs. Each clause is true of every platform that it names."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator

from tare_analysis.numerals import rough_percent
from tare_analysis.report.answer.comparisons import describe_comparison
from tare_analysis.report.answer.costs import Cost, Figure, Standing, Subject
from tare_analysis.report.answer.names import MOST_NAMES, label_of, name_few
from tare_analysis.results import Results
from tare_analysis.summary import Row, estimate_level
from tare_analysis.units import is_speed, is_time, quantity, quantity_range
from tare_analysis.wording import counted, shorten
from tare_model.benchmark import Better, Metric

# Nobody can picture a larger cost than this as a percentage, so it is given in the metric's unit alone.
LARGEST_PERCENT = 400
# Platforms whose costs are further apart than this factor get a clause each.
DISTINCT_FACTOR = 1.4
ALSO_WORSE = "also worse"
KINDS = (ALSO_WORSE, "failed", "not settled", "no worse", "with no verdict")
PLAIN_CLAUSES = {
    Standing.NO_INTERVAL: "too few rounds to tell on {}",
    Standing.SATURATED: "no verdict on {}, since the load generator was saturated",
    Standing.EMULATED: "emulated, so no verdict, on {}",
    Standing.NOT_MEASURED: "not measured on {}",
}


def name_cases(costs: list[Cost], figure: Figure) -> str:
    names = [shorten(cost.case, 40) for cost in costs]
    if len(names) == len(figure.costs) > 2:
        return f"all {len(names)} {'platforms' if all(cost.case == cost.row.platform for cost in costs) else 'cases'}"
    return name_few(names)


def choose_comparative(metric: Metric, is_worse: bool) -> str:
    if metric.better == Better.HIGHER:
        worse, better = ("slower", "faster") if is_speed(metric.unit) else ("lower", "higher")
    else:
        worse, better = ("longer", "shorter") if is_time(metric.unit) else ("more", "less")
    return worse if is_worse else better


def describe_difference(costs: list[Cost], figure: Figure) -> str:
    """Return a clause such as "35% slower on docker (27,300/s)", for costs that all point the same way."""
    metric, is_worse, names = figure.metric, costs[0].percent > 0, name_cases(costs, figure)
    sizes = sorted(abs(cost.percent) for cost in costs)
    percents = " to ".join(dict.fromkeys(map(rough_percent, (sizes[0], sizes[-1]))))
    if metric.better == Better.HIGHER:
        values = quantity_range([cost.value for cost in costs], metric.unit)
        return f"{percents}% {choose_comparative(metric, is_worse)} on {names} ({values})"
    gaps = quantity_range([abs(cost.value - figure.reference_value) for cost in costs], metric.unit, 2)
    gaps += " more" if is_worse else " less"
    if sizes[-1] > LARGEST_PERCENT:
        return f"{gaps} on {names}"
    return f"{percents}% {choose_comparative(metric, is_worse)} on {names} ({gaps})"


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
    """Return the percentage that holds all their intervals. It is rounded up, so that it stays true."""
    bound = max(max(-cost.low, cost.high) for cost in costs)
    return f"{max(1, math.ceil(bound * 10 - 1e-9)) / 10:g}%"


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
        yield f"{gaps} {'less' if differences[0][0] < 0 else 'more'} on {names}"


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
        most = max(cost.high for cost in unsettled)
        bound = f", but at most {math.ceil(most)}% worse" if most < 50 else ""
        yield f"not settled on {name_cases(unsettled, figure)}{bound}"
    if failed := [cost for cost in figure.costs if cost.has_failed]:
        partly = " in some rounds" if all(cost.row.n for cost in failed) else ""
        yield f"failed{partly} on {name_cases(failed, figure)}"
    for standing, clause in PLAIN_CLAUSES.items():
        if costs := figure.select(standing):
            yield clause.format(name_cases(costs, figure))


def classify(figure: Figure) -> str:
    """Return the least favourable thing that is true of the figure on some platform."""
    standings = {cost.standing for cost in figure.costs}
    if any(cost.has_failed for cost in figure.costs):
        return "failed"
    if Standing.WORSE in standings:
        return ALSO_WORSE
    if standings & {Standing.OPEN, Standing.NO_INTERVAL}:
        return "not settled"
    return "no worse" if standings <= {Standing.SAME, Standing.BETTER} else "with no verdict"


def describe_each(figure: Figure, most: int, is_label_said: bool = False) -> str:
    """Return a sentence for each version or neighbour. If there is no room for all, the costliest have it."""
    worst = sorted(figure.select(Standing.WORSE), key=lambda cost: -cost.sure_size)
    costs = [*worst, *(cost for cost in figure.costs if cost.standing != Standing.WORSE)]
    sentences = [f"{describe_comparison(cost, figure.metric)}." for cost in costs[:most]]
    rest = [f"The table has {counted(len(costs) - most, 'more case')}."] if len(costs) > most > 1 else []
    return " ".join([*([] if is_label_said else [f"{figure.label}:"]), *sentences, *rest])


def describe_worst(figure: Figure) -> str:
    if not figure.compares_platforms:
        return describe_each(figure, 1)
    worse, metric = figure.select(Standing.WORSE), figure.metric
    if any(cost.difference for cost in worse):
        return f"{figure.label}: {next(list_clauses_without_ratio(figure, Standing.WORSE))}."
    worst = max(worse, key=lambda cost: cost.percent)
    gap = quantity(abs(worst.value - figure.reference_value), metric.unit, 2)
    gap += " less" if metric.better == Better.HIGHER else " more"
    size = f"{rough_percent(worst.percent)}% {choose_comparative(metric, True)} ({gap})"
    size, name = gap if worst.percent > LARGEST_PERCENT else size, shorten(worst.case, 40)
    return f"{figure.label}: worst on {name}, {size}." if worse[1:] else f"{figure.label}: {size} on {name}."


def describe_others(subject: Subject) -> Iterator[str]:
    """Name the costliest of the figures behind a headline, and count the rest."""
    figures = subject.others
    if worse := [figure for figure in figures if classify(figure) == ALSO_WORSE]:
        # The metrics of one benchmark often say the same, so another benchmark's has more to tell.
        second = max(worse, key=lambda figure: (figure.benchmark != subject.headline.benchmark, figure.weight))
        figures = [figure for figure in figures if figure is not second]
        yield describe_worst(second)
    kinds = Counter(map(classify, figures))
    if len(kinds) == 1:
        yield f"{counted(len(figures), 'more metric')}: {next(iter(kinds))}."
    elif kinds:
        counts = ", ".join(f"{kinds[kind]} {kind}" for kind in KINDS if kind in kinds)
        yield f"{counted(len(figures), 'more metric')}: {counts}."


def describe_subject(subject: Subject) -> str:
    headline = subject.headline
    # A metric that the user has named is its own heading.
    is_said = subject.heading.casefold() == headline.label.casefold()
    if not headline.compares_platforms:
        sentences = describe_each(headline, MOST_NAMES, is_said or headline.label == "Time")
        return " ".join([sentences, *describe_others(subject)])
    costs = [cost for figure in (headline, *subject.others) for cost in figure.costs]
    on_same_platforms = all(len(figure.costs) == len(headline.costs) for figure in subject.others)
    if subject.others and on_same_platforms and all(cost.standing == Standing.SAME for cost in costs):
        names = name_cases(headline.costs, headline)
        words = costs[0].sameness.capitalize()
        bound = "" if any(cost.difference for cost in costs) else f", within {format_bound(costs)}"
        return f"{words} in {len(subject.others) + 1} metrics on {names}{bound}."
    opening = headline.label
    if not math.isnan(headline.reference_value):
        baseline = (
            f"{shorten(headline.costs[0].row.reference, 40)} {quantity(headline.reference_value, headline.metric.unit)}"
        )
        opening = f"Against {baseline}" if is_said else f"{opening} ({baseline})"
    sentence = f"{opening}: {'; '.join(list_clauses(headline))}."
    return " ".join([sentence, *describe_others(subject)])


def describe_level(results: Results, row: Row) -> str:
    """Return the answer of a run that compares nothing."""
    typical, low, high = estimate_level(results, row.key)
    ends = f" ({quantity_range([low, high], row.unit)})" if high >= low else ""
    return f"{label_of(results, row.benchmark, row.metric)}: {quantity(typical, row.unit)} on {row.case}{ends}."
