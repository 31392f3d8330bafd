"""Draws a sweep: each curve in the metric's unit, and under that its ratio to the reference."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tare_analysis.curves import Point, Sweep, find_bend, is_latency_by_rate, read_number
from tare_analysis.factors import find_factor, name_scale
from tare_analysis.report.answer.names import full_title, shorten_case
from tare_analysis.report.figures.drawing import BLUE, GREEN, INK, ORANGE, QUIET, WIDTH, Axis, Drawing, Line
from tare_analysis.results import Results
from tare_analysis.summary import estimate_level
from tare_analysis.units import choose_unit, spell_unit
from tare_analysis.wording import shorten

LEFT, RIGHT, PANEL = 44, 262, 92
# More curves than these have another figure.
COLOURS = (INK, ORANGE, BLUE, GREEN, "#9a4fb5", "#b08900", "#d6589c", "#2aa3b8")
# A value with the ends of its interval.
Estimated = Sequence[float]


def place_values(values: Sequence[str]) -> tuple[Axis, dict[str, float], bool]:
    """Return the axis, each value's place on it, and whether they are numbers. Words stand evenly apart."""
    places = {value: read_number(value) for value in values}
    if any(map(math.isnan, places.values())) or len(set(places.values())) == 1:
        return Axis(-0.5, len(values) - 0.5, LEFT, RIGHT), {value: n for n, value in enumerate(values)}, False
    low, high = min(places.values()), max(places.values())
    if high >= 8 * low > 0:
        return Axis(low / 1.1, high * 1.1, LEFT, RIGHT, logarithmic=True), places, True
    return Axis(low - (high - low) / 25, high + (high - low) / 25, LEFT, RIGHT), places, True


def choose_axis(estimates: Sequence[Estimated], held: Sequence[float], bottom: float) -> Axis:
    """The axis has the values in `held` too, unless it is logarithmic."""
    values = [each[0] for each in estimates if not math.isnan(each[0])] or [1]
    if max(values) > 30 * min(values) > 0:
        return Axis(min(values) / 1.5, max(values) * 1.5, bottom, bottom - PANEL + 18, logarithmic=True)
    low, high = min(*values, *held), max(*values, *held)
    # One wild interval must not flatten the curves.
    ends = [end for each in estimates for end in each if low - (high - low) < end < high + (high - low)]
    low, high = min([low, *ends]), max([high, *ends])
    return Axis(low, high + ((high - low) / 20 or 1), bottom, bottom - PANEL + 18)


def in_readable_unit(axis: Axis, unit: str) -> tuple[Axis, str]:
    """Return it with the unit in which a table would give the values in its middle, and that unit's name."""
    middle = math.sqrt(axis.low * axis.high) if axis.logarithmic else (axis.low + axis.high) / 2
    unit, factor = choose_unit(middle, unit)
    return replace(axis, factor=factor), shorten(spell_unit(unit), 20) or "value"


def draw_sheet(results: Results, sweep: Sweep, curves: Sequence[tuple[str, list[Point]]]) -> Drawing:
    metric, (across, places, is_joined) = results.metric(sweep.benchmark, sweep.metric), place_values(sweep.values)

    def find_ratio(point: Point) -> Estimated:
        if point.row.is_reference:
            return [math.nan] * 3
        return [find_factor(each, metric) for each in (point.row.relative, point.row.ci_low, point.row.ci_high)]

    def list_lines(estimate: Callable[[Point], Estimated]) -> Iterator[Line]:
        for number, ((_, points), colour) in enumerate(zip(curves, COLOURS, strict=False)):
            # Nothing joins words, so their points stand side by side.
            shift = 0 if is_joined else (number - (len(curves) - 1) / 2) / 10
            found = [(places[point.value] + shift, *estimate(point)) for point in points]
            yield Line([(x, y) for x, y, *_ in found if is_joined], colour, 1)
            for x, y, *ends in found:
                yield from (Line([(x, end) for end in ends], colour), Line([(x, y)], colour, 4))

    points = [point for _, some in curves for point in some]
    # A reference that lacks the key, as native lacks a limit, has one level at every value.
    flat = dict.fromkeys(row.reference for _, row, _ in points if sweep.key not in results.cases[row.reference].point)
    levels = [estimate_level(results, (name, sweep.benchmark, sweep.metric)) for name in flat]
    lines = [Line([(across.low, level.typical), (across.high, level.typical)], "#aaaaaa", 1.5) for level in levels]
    compared = [point for point in points if not point.row.is_reference]
    bottom = PANEL * (2 if compared else 1)
    shapes = list(
        across.across(bottom, shorten(sweep.key, 40), {place: shorten(value, 12) for value, place in places.items()})
    )
    up, unit = in_readable_unit(choose_axis([*(point.level for point in points), *levels], [0], PANEL), metric.unit)
    for (_, some), colour in zip(curves, COLOURS, strict=False) if is_latency_by_rate(results, sweep) else []:
        if bend := find_bend(results, some):
            lines.append(Line([(places[bend.value], up.low), (places[bend.value], up.high)], colour, 0.5))
    title = f"{unit}, {metric.better} is better"
    shapes += up.plot(across, title, [*lines, *list_lines(lambda point: point.level)])
    if compared:
        title = name_scale([metric], shorten(results.reference, 28))
        lines = [Line([(across.low, 1), (across.high, 1)], QUIET), *list_lines(find_ratio)]
        shapes += choose_axis(list(map(find_ratio, compared)), [0.97, 1.03], bottom).plot(across, title, lines)
    key = {shorten_case(results, name): colour for (name, _), colour in zip(curves, COLOURS, strict=False)}
    key |= {shorten_case(results, name): "#aaaaaa" for name in flat}
    drawing = Drawing(f"curves {sweep.benchmark} {sweep.metric} by {sweep.key}", WIDTH, bottom + 26, shapes)
    return drawing.with_title(f"{full_title(results, sweep.benchmark, sweep.metric)}, with 95% intervals", key)


def draw_curves(results: Results, sweep: Sweep) -> list[Drawing]:
    curves, most = [(curve.name, curve.points) for curve in sweep.curves], len(COLOURS)
    return [draw_sheet(results, sweep, curves[first : first + most]) for first in range(0, len(curves), most)]
