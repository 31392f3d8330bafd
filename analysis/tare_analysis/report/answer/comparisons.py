"""Says how one case compares with its reference, as in "new takes 4.1% longer than old (3.2 to 5.0)".

A rate is spoken of as the time for the same work, so that it reads like a time.
"""

import math

from tare_analysis.numerals import percent
from tare_analysis.report.answer.costs import Cost, Standing
from tare_analysis.units import is_speed, is_time, quantity, quantity_range
from tare_model.benchmark import Better, Metric

TIMES = "\N{MULTIPLICATION SIGN}"
WITHOUT_FIGURE = {
    Standing.NO_INTERVAL: "{} has too few rounds for a comparison with {}",
    Standing.FAILED: "{} failed, so it is not compared with {}",
    Standing.SATURATED: "{} cannot be told from {}, since the load generator was saturated",
    Standing.EMULATED: "{} was emulated, so it is not compared with {}",
    Standing.NOT_MEASURED: "{} was not measured",
}
SURE = (Standing.WORSE, Standing.BETTER)


def find_factor(relative: float, metric: Metric) -> float:
    """Return how many times as long the same work takes, or if the metric is no speed, how many times as high it is."""
    is_score = metric.better == Better.HIGHER and not is_speed(metric.unit)
    return relative / 100 if is_score else 100 / max(relative, 1e-99)


def describe_size(cost: Cost, metric: Metric) -> tuple[str, str, str]:
    """Return a sure difference in three parts, such as "4.1% longer", "than" and "3.2 to 5.0"."""
    if cost.difference:
        gap, *ends = cost.difference
        size = f"{quantity(abs(gap), metric.unit)} {'higher' if gap > 0 else 'lower'}"
        return size, "than", quantity_range([abs(end) for end in ends], metric.unit)
    factor, *ends = (find_factor(each, metric) for each in (cost.row.relative, cost.row.ci_low, cost.row.ci_high))
    same, more, less = ("long", "longer", "less time") if is_speed(metric.unit) else ("high", "higher", "lower")
    if not 0.5 < round(factor, 3) < 2:
        size, low, high = (f"{each:#.3g}" if each < 99 else f"{each:,.0f}" for each in (factor, *sorted(ends)))
        return f"{size}{TIMES} as {same}", "as", f"{low} to {high}"
    sizes = [percent(size) for size in sorted(100 * abs(end - 1) for end in ends)]
    return f"{percent(100 * abs(factor - 1))}% {more if factor > 1 else less}", "than", " to ".join(sizes)


def describe_briefly(cost: Cost, metric: Metric) -> str:
    """Return a few words for a table's cell or a chart's row."""
    if cost.standing in SURE:
        return describe_size(cost, metric)[0]
    return cost.sameness if cost.standing == Standing.SAME else cost.standing.value


def describe_range(cost: Cost, metric: Metric) -> str:
    if cost.difference:
        return quantity_range(list(cost.difference[1:]), metric.unit, 2)
    ends = sorted(100 * find_factor(end, metric) - 100 for end in (cost.row.ci_low, cost.row.ci_high))
    # They are rounded outwards, so that they stay true.
    return f"{math.floor(10 * ends[0] + 1e-6) / 10:+g}% to {math.ceil(10 * ends[1] - 1e-6) / 10:+g}%"


def describe_comparison(cost: Cost, metric: Metric) -> str:
    """Return a sentence without its full stop."""
    who, whom, where = cost.names
    is_timed = is_speed(metric.unit) and not cost.difference
    verb, same = ("takes", "as long as") if is_timed else ("is", "the same as")
    if cost.standing in SURE:
        size, link, ends = describe_size(cost, metric)
        work = " for the same work" if is_timed and not is_time(metric.unit) else ""
        values = f"{quantity(cost.value, metric.unit)} against {quantity(cost.reference_value, metric.unit)}"
        text = f"{who} {verb} {size} {link} {whom}{work} ({ends}): {values}"
    elif cost.standing == Standing.SAME:
        text = f"{who} {verb} {same} {whom} ({describe_range(cost, metric)})"
    elif cost.standing == Standing.OPEN:
        what = "time" if is_timed else "value"
        text = f"it is not settled whether {who} differs from {whom} ({describe_range(cost, metric)} in {what})"
    else:
        text = WITHOUT_FIGURE[cost.standing].format(who, whom)
    if cost.has_failed and cost.standing != Standing.FAILED:
        text += ", and it failed in some rounds"
    # A label keeps its letters as they were typed.
    if not where and text.startswith(who):
        return text
    text = f"{where}, {text}" if where else text
    return text[0].upper() + text[1:]
