"""Draws a subject's cost on each platform as a bar, with its interval and its size in words."""

import math
from collections.abc import Sequence

from tare_analysis.numerals import rough_percent
from tare_analysis.report.answer.comparisons import SURE, describe_briefly
from tare_analysis.report.answer.costs import Cost, Figure, Standing, Subject
from tare_analysis.report.answer.sentences import LARGEST_PERCENT, choose_comparative
from tare_analysis.report.figures.drawing import BLUE, GREEN, ORANGE, QUIET, Axis, Drawing
from tare_analysis.report.figures.rows import Mark, draw_rows
from tare_analysis.units import quantity
from tare_analysis.wording import shorten

# It fills a phone's width at the font's own size.
WIDTH, BARS_START, BARS_END, PITCH = 270, 90, 196, 10
MOST_BARS = 6
# A larger cost would flatten the other bars, so it runs off the scale.
LARGEST_DRAWN_PERCENT = 150
COLOURS = {Standing.WORSE: ORANGE, Standing.BETTER: BLUE, Standing.SAME: GREEN, Standing.OPEN: "#c9c9c9"}


def describe_bar(cost: Cost, figure: Figure) -> str:
    if cost.standing not in SURE or not figure.compares_platforms:
        return shorten(describe_briefly(cost, figure.metric), 15)
    if cost.difference:
        gap = cost.difference[0]
        return shorten(f"{quantity(abs(gap), figure.metric.unit, 2)} {'less' if gap < 0 else 'more'}", 14)
    if abs(cost.percent) > LARGEST_PERCENT:
        gap = cost.value - figure.reference_value
        return shorten(f"+{quantity(abs(gap), figure.metric.unit, 2)}", 14)
    return f"{rough_percent(abs(cost.percent))}% {choose_comparative(figure.metric, cost.percent > 0)}"


def list_marks(figure: Figure, costs: Sequence[Cost]) -> list[Mark]:
    return [
        Mark(cost.case, COLOURS[cost.standing], cost.percent, (cost.low, cost.high), 0, describe_bar(cost, figure))
        if cost.standing in COLOURS
        else Mark(cost.case, QUIET, text=describe_bar(cost, figure))
        for cost in costs
    ]


def draw_costs(name: str, marks: list[Mark], subjects: Sequence[Subject], has_axis: bool) -> Drawing:
    """All subjects share one scale, so that a small cost looks small."""
    sizes = [mark.value for each in subjects for mark in list_marks(each.headline, each.headline.costs)]
    # Beside a cost that runs off it, the scale reaches to 100%. A subject by itself needs no limit.
    most = LARGEST_DRAWN_PERCENT if subjects[1:] else 1e9
    sizes = [0, *(size if abs(size) <= most else 100 for size in sizes if not math.isnan(size))]
    high, bottom = 1.15 * max(10, max(sizes), -min(sizes)), PITCH * len(marks) + 2
    axis = Axis(min(-high / 5, 1.15 * min(sizes)), high, BARS_START, BARS_END)
    grid = [*axis.across(bottom, "Cost, %" if has_axis else ""), axis.band(0, 0, 0, bottom, QUIET)]
    return Drawing(name, WIDTH, bottom + (25 if has_axis else 0), [*grid, *draw_rows(marks, axis, PITCH)])


def draw_subject(subject: Subject, subjects: Sequence[Subject]) -> Drawing:
    """Draw the chart beside a sentence. Of many cases it shows the costliest, and the last chart has the axis."""
    figure, marks = subject.headline, list_marks(subject.headline, subject.headline.costs)
    if marks[MOST_BARS:]:
        worse = {cost.case: math.inf if cost.difference else cost.percent for cost in figure.select(Standing.WORSE)}
        marks.sort(key=lambda mark: -worse.get(mark.label, 0))
        marks[MOST_BARS - 1 :] = [Mark(f"{len(marks) - MOST_BARS + 1} more in the table")]
    return draw_costs(f"{subject.heading}: {figure.label}", marks, subjects, subject is subjects[-1])


def draw_overview(subjects: Sequence[Subject], reference: str) -> Drawing:
    """Draw the subjects with all their cases as one figure, for export."""
    marks = []
    for each in subjects:
        marks += [Mark(f"{each.heading}: {each.headline.label}"), *list_marks(each.headline, each.headline.costs)]
    key = dict(zip(("worse", "better", "the same", "unsure"), COLOURS.values(), strict=True))
    return draw_costs("overview", marks, subjects, True).with_title(
        f"Cost against {reference}, with 95% intervals", key
    )
