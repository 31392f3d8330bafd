"""Says how one case compares with its reference, as in "new takes 4.1% longer than old (3.2 to 5.0)"."""

import math

from tare_analysis.report.answer.costs import Cost, Standing
from tare_analysis.units import is_time, quantity, quantity_range

WITHOUT_FIGURE = {
    Standing.NO_INTERVAL: "{} has too few rounds for a comparison with {}",
    Standing.FAILED: "{} failed, so it is not compared with {}",
    Standing.SATURATED: "{} cannot be told from {}, since the load generator was saturated",
    Standing.EMULATED: "{} was emulated, so it is not compared with {}",
    Standing.NOT_MEASURED: "{} was not measured",
}
SURE = (Standing.WORSE, Standing.BETTER)


def describe_size(cost: Cost) -> str:
    """Return words such as "4.1% longer". A figure that is judged by its difference gives that."""
    if not cost.difference:
        return cost.factor.words
    gap, (more, less) = cost.difference[0], ("higher", "lower") if cost.lacks_ratio else ("longer", "shorter")
    return f"{quantity(abs(gap), cost.metric.unit)} {more if gap > 0 else less}"


def describe_ends(cost: Cost) -> str:
    if not cost.difference:
        return cost.factor.ends
    return quantity_range([abs(end) for end in cost.difference[1:]], cost.metric.unit)


def describe_briefly(cost: Cost) -> str:
    """Return a few words for a table's cell or a chart's row."""
    if cost.standing in SURE:
        return describe_size(cost)
    return cost.sameness if cost.standing == Standing.SAME else cost.standing.value


def describe_range(cost: Cost) -> str:
    if cost.difference:
        return quantity_range(list(cost.difference[1:]), cost.metric.unit, 2)
    return cost.factor.span


def describe_comparison(cost: Cost) -> str:
    """Return a whole sentence."""
    who, whom, where = cost.names
    is_timed = cost.factor.is_time and not cost.difference
    verb, same = ("takes", "as long as") if is_timed else ("is", "the same as")
    if cost.standing in SURE:
        link = "than" if cost.difference else cost.factor.link
        work = " for the same work" if is_timed and not is_time(cost.metric.unit) else ""
        values = f"{cost.amount} against {quantity(cost.reference_value, cost.metric.unit)}"
        text = f"{who} {verb} {describe_size(cost)} {link} {whom}{work} ({describe_ends(cost)}): {values}"
    elif cost.standing == Standing.SAME:
        text = f"{who} {verb} {same} {whom} ({describe_range(cost)})"
    elif cost.standing == Standing.OPEN:
        what = "time" if is_timed else "value"
        text = f"it is not settled whether {who} differs from {whom} ({describe_range(cost)} in {what})"
    else:
        text = WITHOUT_FIGURE[cost.standing].format(who, whom)
    if cost.has_failed and cost.standing != Standing.FAILED:
        text += ", and it failed in some rounds"
    # A label keeps its letters as they were typed.
    if not where and text.startswith(who):
        return f"{text}."
    text = f"{where}, {text}" if where else text
    return f"{text[0].upper()}{text[1:]}."


def round_up(percent: float) -> str:
    """Write a bound, so that it stays true."""
    return f"{max(1, math.ceil(percent * 10 - 1e-9)) / 10:g}%" if percent < 10 else f"{math.ceil(percent - 1e-9)}%"
