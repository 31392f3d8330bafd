"""Draws one figure over its runs: each value with its interval, the fitted levels, and where the set-up changed."""

import math
from collections.abc import Iterator

from matplotlib.ticker import MaxNLocator

from tare_analysis.history.traces import Trace
from tare_analysis.numerals import amount
from tare_analysis.report.figures.drawing import FAINT, INK, QUIET, Axis, Box, Dot, Drawing, Label, Line, Shape
from tare_analysis.report.figures.interval_plot import COLOURS
from tare_analysis.wording import shorten
from tare_model.intervals import Verdict

WIDTH = 280
LEFT, RIGHT, TOP, BOTTOM = 40, 274, 28, 124
WORSE, BETTER = "#fbe4da", "#deebfa"
MARK = "#8a5a00"
# In points. Letters that are closer than this would run together.
LETTER_GAP = 7


def choose_axis(trace: Trace) -> Axis:
    values = [point.value for point in trace.points]
    ends = [end for point in trace.points for end in point.ends]
    # One wild interval must not flatten the rest, and a steady figure must not be magnified into a restless one.
    reach, least = (
        max(max(values) - min(values), 0.1 * max(max(values), -min(values))),
        -math.inf if trace.side.size else 0,
    )
    low, high = max(min(values + ends), min(values) - reach, least), min(max(values + ends), max(values) + reach)
    padding = max((high - low) / 12, 0.02 * abs(high) - (high - low) / 2) or 1
    return Axis(max(low - padding, least), high + padding, BOTTOM, TOP)


def draw_frame(trace: Trace, across: Axis, up: Axis) -> Iterator[Shape]:
    side = trace.side
    for tick in up.ticks(4):
        is_reference = not side.absolute and math.isclose(tick, 0 if side.is_difference else 100)
        yield Line([(LEFT, up(tick)), (RIGHT, up(tick))], QUIET if is_reference else FAINT, 0.5)
        yield Label(LEFT - 4, up(tick) + 3, amount(tick), QUIET, 1)
    for tick in MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]).tick_values(across.low, across.high):
        if across.low < tick < across.high and tick == round(tick):
            yield Label(across(tick), BOTTOM + 20, f"{tick:g}", QUIET, 0.5)
    yield Label(LEFT - 4, BOTTOM + 20, "run", QUIET, 1)
    scale = f"{side.metric.unit}, {side.metric.better} is better" if side.absolute else f"% of {side.results.reference}"
    if side.is_difference:
        scale = f"{side.metric.unit or 'units'} more than {side.results.reference}"
    yield Label(2, 9, shorten(trace.metric, 54), INK, bold=True)
    yield Label(2, 20, shorten(f"{trace.case}, in {scale}", 60), QUIET)


def draw_set_up(trace: Trace, across: Axis) -> Iterator[Shape]:
    """Put a tick where the set-up changed, and under it the first letter of the weightiest kind of change."""
    last_letter = -math.inf
    for point in trace.points:
        if point.differences:
            x = across(point.number)
            yield Line([(x, BOTTOM - 3), (x, BOTTOM + 2)], MARK, 1)
            if x - last_letter >= LETTER_GAP:
                yield Label(x, BOTTOM + 10, point.differences[0].topic[0].upper(), MARK, 0.5, bold=True)
                last_letter = x


def draw_trace(trace: Trace, runs: int) -> Drawing:
    across, up = Axis(0.5, runs + 0.5, LEFT, RIGHT), choose_axis(trace)
    shapes: list[Shape] = []
    for change in trace.changes:
        left, right = across(change.points[0].number - 0.5), across(change.points[-1].number + 0.5)
        shapes.append(Box(left, TOP, right, BOTTOM, WORSE if change.percent < 0 else BETTER))
    shapes += [*draw_frame(trace, across, up), *draw_set_up(trace, across)]
    if trace.is_judged:
        levels = zip(trace.points, trace.course.levels, strict=True)
        overall = trace.course.levels[-1] - trace.course.levels[0]
        colour = COLOURS[Verdict.SLOWER if overall < 0 else Verdict.FASTER] if trace.changes else "#9a9a9a"
        shapes.append(Line([(across(point.number), up(point.express(level))) for point, level in levels], colour, 1.3))
    for point in trace.points:
        x = across(point.number)
        if point.ends:
            shapes.append(Line([(x, up(end)) for end in point.ends], QUIET, 0.8))
        shapes.append(Dot(x, up(point.value), INK, 1.9 if runs < 60 else 1))
    return Drawing(f"{trace.metric} on {trace.case}", WIDTH, BOTTOM + 25, shapes)
