"""Draws one figure over its runs: each value with its interval, the fitted levels, and where the set-up changed."""

import math
from collections.abc import Iterator, Sequence

from tare_analysis.factors import name_scale
from tare_analysis.history.runs import Run
from tare_analysis.history.traces import Trace
from tare_analysis.report.figures.drawing import BLUE, INK, ORANGE, QUIET, WIDTH, Axis, Drawing, Label, Line, Shape
from tare_analysis.wording import shorten

LEFT, RIGHT, TOP, BOTTOM = 44, 270, 14, 110
WORSE, BETTER = "#fbe4da", "#deebfa"
MARK = "#8a5a00"
# In points. Letters that are closer than this would run together.
LETTER_GAP = 7


def choose_axis(trace: Trace) -> Axis:
    values = [point.value for point in trace.points]
    ends = [end for point in trace.points for end in point.ends]
    # One wild interval must not flatten the rest, and a steady figure must not be magnified into a restless one.
    reach = max(max(values) - min(values), 0.1 * max(max(values), -min(values)))
    least = -math.inf if trace.side.size else 0
    low, high = max(min(values + ends), min(values) - reach, least), min(max(values + ends), max(values) + reach)
    padding = max((high - low) / 12, 0.02 * abs(high) - (high - low) / 2) or 1
    return Axis(max(low - padding, least), high + padding, BOTTOM, TOP)


def list_lines(trace: Trace, runs: int) -> Iterator[Line]:
    if trace.is_judged:
        levels = trace.course.levels
        colour = (ORANGE if levels[-1] < levels[0] else BLUE) if trace.changes else "#9a9a9a"
        yield Line([(one.number, one.express(at)) for one, at in zip(trace.points, levels, strict=True)], colour, 1.3)
    for point in trace.points:
        yield Line([(point.number, end) for end in point.ends], QUIET, 0.8)
        yield Line([(point.number, point.value)], INK, 3.8 if runs < 60 else 2)


def draw_set_up(trace: Trace, across: Axis) -> Iterator[Shape]:
    """Put a tick where the set-up changed, and under it the first letter of the weightiest kind of change."""
    last_letter = -math.inf
    for point in trace.points:
        if point.differences:
            x = across(point.number)
            yield Line([(x, BOTTOM - 3), (x, BOTTOM + 2)], MARK, 1)
            if x - last_letter >= LETTER_GAP:
                yield Label(x, BOTTOM - 5, point.differences[0].topic[0].upper(), MARK, 0.5)
                last_letter = x


def name_runs_axis(runs: Sequence[Run]) -> str:
    if not (dates := sorted({run.date for run in runs if run.date})):
        return "run"
    return f"run, from {dates[0]} to {dates[-1]}" if dates[1:] else f"run, on {dates[0]}"


def draw_trace(trace: Trace, runs: Sequence[Run]) -> Drawing:
    side, across = trace.side, Axis(0.5, len(runs) + 0.5, LEFT, RIGHT)
    shapes: list[Shape] = []
    for change in trace.changes:
        left, right = change.points[0].number - 0.5, change.points[-1].number + 0.5
        shapes.append(across.band(left, right, TOP, BOTTOM, WORSE if change.percent < 0 else BETTER))
    scale = name_scale([side.metric], side.results.reference)
    if side.absolute:
        scale = f"{side.metric.unit or 'value'}, {side.metric.better} is better"
    if side.is_difference:
        scale = f"{side.metric.unit or 'units'} more than {side.results.reference}"
    numbers = {tick: f"{tick:g}" for tick in across.ticks() if round(tick, 6) % 1 == 0}
    shapes += across.across(BOTTOM, name_runs_axis(runs), numbers)
    shapes += choose_axis(trace).plot(across, shorten(scale, 48), list_lines(trace, len(runs)))
    drawing = Drawing(f"{trace.metric} on {trace.case}", WIDTH, BOTTOM + 25, [*shapes, *draw_set_up(trace, across)])
    return drawing.with_title(f"{shorten(trace.metric, 56)}, on {shorten(trace.case, 50)}")
