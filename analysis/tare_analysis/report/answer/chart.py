"""Draws a subject's cost on each platform as a bar, with its interval and its size in words."""

import math
from collections.abc import Iterator, Sequence

from tare_analysis.numerals import rough_percent
from tare_analysis.report.answer.costs import Cost, Figure, Standing, Subject
from tare_analysis.report.answer.sentences import LARGEST_PERCENT, choose_comparative
from tare_analysis.report.figures.drawing import INK, QUIET, Axis, Box, Drawing, Label, Line, Shape
from tare_analysis.units import quantity
from tare_analysis.wording import shorten

# It fills a phone's width at the font's own size.
WIDTH, BARS_START, BARS_END, PITCH = 270, 86, 196, 10
MOST_BARS = 6
# A larger cost would flatten the other subjects' bars, so its chart gets a scale of its own.
LARGEST_SHARED_PERCENT = 150
COLOURS = {Standing.WORSE: "#d9703f", Standing.BETTER: "#5b93d3", Standing.SAME: "#4fa877", Standing.OPEN: "#c9c9c9"}
WORDS = {
    Standing.OPEN: "not settled",
    Standing.NO_INTERVAL: "no interval",
    Standing.FAILED: "failed",
    Standing.SATURATED: "no verdict",
    Standing.EMULATED: "emulated",
    Standing.NOT_MEASURED: "not measured",
}


def has_bar(cost: Cost) -> bool:
    return cost.standing in COLOURS and not math.isnan(cost.percent)


def largest_cost(figure: Figure) -> float:
    return max((abs(cost.percent) for cost in figure.costs if has_bar(cost)), default=0)


def choose_axis(figure: Figure, subjects: Sequence[Subject]) -> Axis:
    """Share one scale among the subjects, so that a small cost looks small."""
    figures = [figure]
    if largest_cost(figure) <= LARGEST_SHARED_PERCENT:
        figures = [subject.headline for subject in subjects if largest_cost(subject.headline) <= LARGEST_SHARED_PERCENT]
    percents = [cost.percent for member in figures for cost in member.costs if has_bar(cost)]
    high = 1.15 * max([10.0, *(abs(percent) for percent in percents)])
    return Axis(min([-high / 5, *(1.15 * percent for percent in percents)]), high, BARS_START, BARS_END)


def describe_bar(cost: Cost, figure: Figure) -> str:
    if cost.standing == Standing.SAME:
        return cost.sameness
    if cost.standing in WORDS:
        return WORDS[cost.standing]
    if cost.difference:
        gap = cost.difference[0]
        return shorten(f"{quantity(abs(gap), figure.metric.unit, 2)} {'less' if gap < 0 else 'more'}", 14)
    if abs(cost.percent) > LARGEST_PERCENT:
        gap = cost.value - figure.reference_value
        return shorten(f"+{quantity(abs(gap), figure.metric.unit, 2)}", 14)
    return f"{rough_percent(abs(cost.percent))}% {choose_comparative(figure.metric, cost.percent > 0)}"


def draw_bars(figure: Figure, costs: Sequence[Cost], axis: Axis, top: float) -> Iterator[Shape]:
    for place, cost in enumerate(costs):
        middle = top + PITCH * (place + 0.5)
        yield Label(0, middle + 3, shorten(cost.case, 17), QUIET)
        if has_bar(cost):
            left, right = sorted((axis(0), axis(cost.percent)))
            yield Box(left, middle - 3.5, max(right, left + 1), middle + 3.5, COLOURS[cost.standing])
            yield Line([(axis(cost.low), middle), (axis(cost.high), middle)], INK, 0.6)
        colour = INK if cost.standing in (Standing.WORSE, Standing.BETTER, Standing.FAILED) else QUIET
        yield Label(BARS_END + 5, middle + 3, describe_bar(cost, figure), colour)
    yield Line([(axis(0), top), (axis(0), top + PITCH * len(costs))], QUIET, 0.5)


def draw_subject(subject: Subject, subjects: Sequence[Subject]) -> Drawing:
    """Draw the chart beside a sentence. Of many platforms it shows the costliest."""
    figure, costs = subject.headline, subject.headline.costs
    if len(costs) > MOST_BARS:
        worse = {cost.case: math.inf if cost.difference else cost.percent for cost in figure.select(Standing.WORSE)}
        costs = sorted(costs, key=lambda cost: -worse.get(cost.case, 0))[: MOST_BARS - 1]
    shapes = list(draw_bars(figure, costs, choose_axis(figure, subjects), 1))
    height = PITCH * len(costs) + 2
    if left_out := len(figure.costs) - len(costs):
        height += PITCH
        shapes.append(Label(0, height - 3, f"{left_out} more in the table", QUIET))
    return Drawing(f"{subject.heading}: {figure.label}", WIDTH, height + 1, shapes)


def draw_overview(subjects: Sequence[Subject], reference: str) -> Drawing:
    """Draw the subjects with all their platforms as one figure, for export."""
    shapes: list[Shape] = [Label(0, 9, f"Cost against {shorten(reference, 22)}, with 95% intervals", QUIET)]
    top = 14
    for subject in subjects:
        figure = subject.headline
        shapes.append(Label(0, top + 10, shorten(f"{subject.heading}: {figure.label}", 48), bold=True))
        shapes += draw_bars(figure, figure.costs, choose_axis(figure, subjects), top + 14)
        top += 18 + PITCH * len(figure.costs)
    return Drawing("overview", WIDTH, top, shapes)
