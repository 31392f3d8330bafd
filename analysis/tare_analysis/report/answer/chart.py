"""Draws a subject's cost on each platform as a bar, with its interval and its size in words."""

import math
from collections.abc import Sequence

from tare_analysis.factors import name_difference, name_scale
from tare_analysis.report.answer.comparisons import SURE, describe_briefly
from tare_analysis.report.answer.costs import Cost, Figure, Standing, Subject
from tare_analysis.report.figures.drawing import BLUE, GREEN, ORANGE, QUIET, WIDTH, Axis, Drawing
from tare_analysis.report.figures.rows import Mark, draw_rows, make_room
from tare_analysis.units import spell_unit
from tare_analysis.wording import shorten

BARS_START, BARS_END, PITCH = 84, 210, 10
MOST_BARS = 6
# A larger factor would flatten the other bars, so it runs off the scale. From the second on, that is logarithmic.
LARGEST_DRAWN, LARGEST_LINEAR = 30, 4
COLOURS = {Standing.WORSE: ORANGE, Standing.BETTER: BLUE, Standing.SAME: GREEN, Standing.OPEN: "#c9c9c9"}


def make_mark(cost: Cost) -> Mark:
    text, factor = shorten(describe_briefly(cost), 14), cost.factor
    if cost.standing not in COLOURS:
        return Mark(cost.case, QUIET, text=text)
    return Mark(cost.case, COLOURS[cost.standing], factor.times, (factor.low, factor.high), 1, text)


def choose_axis(subjects: Sequence[Subject]) -> Axis:
    """All subjects share one scale, so that a small cost looks small."""
    marks = [make_mark(cost) for each in subjects for cost in each.headline.costs]
    factors = [1, *(mark.value for mark in marks if not math.isnan(mark.value))]
    # A subject by itself needs no limit.
    most = LARGEST_DRAWN if subjects[1:] else 1e9
    drawn = [factor for factor in factors if 1 / most <= factor <= most]
    # A bar that runs off the scale must be clearly longer than any that does not.
    high = max(1.1, *drawn) ** 1.1 if max(factors) <= most else max(2, max(drawn) ** 1.3)
    low = min(min(drawn) ** 1.1, max(high**-0.15, 0.6) if min(factors) >= 1 / most else 0.5)
    return Axis(low, high, BARS_START, BARS_END, logarithmic=high > LARGEST_LINEAR * low)


def draw_costs(name: str, marks: list[Mark], subjects: Sequence[Subject], has_axis: bool) -> Drawing:
    axis, marks = choose_axis(subjects), make_room(marks, BARS_START)
    references = {each.headline.costs[0].names.whom for each in subjects}
    reference = "the reference" if len(references) > 1 else shorten(references.pop(), 20)
    title, bottom = name_scale([each.headline.metric for each in subjects], reference), PITCH * len(marks) + 2
    grid = [*axis.across(bottom, title if has_axis else ""), axis.band(1, 1, 0, bottom, QUIET)]
    return Drawing(name, WIDTH, bottom + (25 if has_axis else 0), [*grid, *draw_rows(marks, axis, PITCH)])


def make_start_mark(cost: Cost) -> Mark:
    """Its bar has the figure that its sentence has: what the platform adds, or else the whole time."""
    mark = make_mark(cost)
    if cost.standing not in COLOURS:
        return mark
    if cost.difference:
        value, interval, text = cost.difference[0], cost.difference[1:], cost.cell[0]
    else:
        low, high = (cost.reference_value * end for end in mark.interval)
        value, interval, text = cost.value, (low, high), cost.amount
    return Mark(cost.case, mark.colour, value, interval, 0, text if cost.standing in SURE else mark.text)


def draw_start(name: str, marks: list[Mark], figure: Figure) -> Drawing:
    """It has a scale of its own, in seconds. On the others' scale, every bar would run off the end."""
    values = [0, *(mark.value for mark in marks if not math.isnan(mark.value))]
    axis, marks = Axis(1.1 * min(values), 1.1 * max(values) or 1, BARS_START, BARS_END), make_room(marks, BARS_START)
    title, bottom = f"{spell_unit(figure.metric.unit)} for a start", PITCH * len(marks) + 2
    if any(cost.difference for cost in figure.costs):
        title = name_difference(figure.metric, shorten(figure.costs[0].names.whom, 20))
    return Drawing(name, WIDTH, bottom + 25, [*axis.across(bottom, title), *draw_rows(marks, axis, PITCH)])


def draw_subject(subject: Subject, subjects: Sequence[Subject]) -> Drawing:
    """Draw the chart beside a sentence. Of many cases it shows the costliest, and the last chart has the axis."""
    figure, subjects = subject.headline, [each for each in subjects if not each.is_start]
    marks = list(map(make_start_mark if subject.is_start else make_mark, figure.costs))
    if marks[MOST_BARS:]:
        worse = {cost.case: math.inf if cost.lacks_ratio else cost.percent for cost in figure.select(Standing.WORSE)}
        marks.sort(key=lambda mark: -worse.get(mark.label, 0))
        marks[MOST_BARS - 1 :] = [Mark(f"{len(marks) - MOST_BARS + 1} more in the table")]
    name = f"{subject.heading}: {figure.label}"
    if subject.is_start:
        return draw_start(name, marks, figure)
    return draw_costs(name, marks, subjects, subject is subjects[-1])


def draw_overview(subjects: Sequence[Subject], reference: str) -> Drawing:
    """Draw the subjects with all their cases as one figure, for export."""
    marks = []
    for each in subjects:
        marks += [Mark(f"{each.heading}: {each.headline.label}"), *map(make_mark, each.headline.costs)]
    key = dict(zip(("worse", "better", "the same", "unsure"), COLOURS.values(), strict=True))
    return draw_costs("overview", marks, subjects, True).with_title(
        f"Cost against {reference}, with 95% intervals", key
    )
