"""Draws the steps from the reference to a platform, one for each mechanism, and then the remedy."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from tare_analysis.numerals import rough_percent
from tare_analysis.report.explanation.accounts import Account
from tare_analysis.report.explanation.points import Costs, Points
from tare_analysis.report.figures.drawing import INK, QUIET, Axis, Box, Drawing, Label, Line, Shape
from tare_analysis.results import Results
from tare_analysis.units import quantity
from tare_analysis.wording import shorten

WIDTH, BARS_START, BARS_END, PITCH = 360, 132, 298, 15
LEVEL, CAUSE, OTHER, REMEDY = "#8b9bb0", "#d9703f", "#c9c9c9", "#4fa877"


@dataclass(frozen=True)
class Bar:
    label: str
    # In percent of the reference's value. The interval is around the bar's end.
    start: float
    end: float
    ends: tuple[float, float]
    colour: str
    text: str
    # It stands on zero, as a platform does, and is no step.
    is_level: bool = False


def list_steps(account: Account, margin: float) -> list[tuple[str, Points, str]]:
    """Return each step's label, cost and colour. Their costs add up to the platform's."""
    shares = sorted(account.shares, key=lambda share: (share.gain.switch.layer, not share.is_cause))
    steps = [(share.title, share.points, CAUSE if share.is_cause else OTHER) for share in shares]
    steps = [(label.removeprefix("the "), points, colour) for label, points, colour in steps if points.is_known]
    rest = account.remainder
    if rest.is_known and len(steps) > 1:
        size = account.cost.size - rest.size - sum(points.size for _, points, _ in steps)
        half = (account.interaction.high - account.interaction.low) / 2
        colour = CAUSE if account.interaction.stands_out(margin) else OTHER
        steps.append(("their interaction", Points(size, size - half, size + half), colour))
    if not rest.is_known or len(steps) < len(shares):
        rest = Points(account.cost.size - sum(points.size for _, points, _ in steps))
    return [*steps, ("unexplained", rest, LEVEL if rest.stands_out(margin) else OTHER)]


def list_bars(results: Results, account: Account) -> Iterator[Bar]:
    # A cost lowers a rate, and raises a time.
    direction = -Costs(results, account.benchmark, account.metric).sign

    def level_bar(label: str, cost: Points, colour: str) -> Bar:
        level, *ends = (100 + direction * points for points in (cost.size, cost.low, cost.high))
        text = account.in_units(level) if account.is_in_units else f"{rough_percent(level)}%"
        return Bar(label, 0, level, (ends[0], ends[1]), colour, text, is_level=True)

    yield level_bar(account.reference, Points(0), LEVEL)
    level = 100.0
    for label, points, colour in list_steps(account, results.request.stop.margin):
        end, *ends = (level + direction * size for size in (points.size, points.low, points.high))
        sign = "+" if end >= level else "\N{MINUS SIGN}"
        size = account.in_units(abs(points.size)) if account.is_in_units else rough_percent(abs(points.size))
        yield Bar(label, level, end, (ends[0], ends[1]), colour, sign + size)
        level = end
    yield level_bar(results.case_title(account.case), account.cost, LEVEL)
    if account.causes and account.outcome and account.outcome.cost.is_known:
        yield level_bar("with the remedy, afresh", account.outcome.cost, REMEDY)


def draw_interval(bar: Bar, axis: Axis, y: float) -> Iterator[Shape]:
    """An arrow marks an end that lies beyond the axis."""
    if math.isnan(bar.ends[0]):
        return
    low, high = sorted(bar.ends)
    yield Line([(axis(low), y), (axis(high), y)], INK, 0.7)
    for is_beyond, x, back in ((low < axis.low, axis.start, 3), (high > axis.high, axis.end, -3)):
        if is_beyond:
            yield Line([(x + back, y - 2.5), (x, y), (x + back, y + 2.5)], INK, 0.7)


def draw_waterfall(results: Results, account: Account, title: str = "") -> Drawing:
    bars = list(list_bars(results, account))
    axis = Axis(min(0, *(bar.end for bar in bars)), 1.12 * max(bar.end for bar in bars), BARS_START, BARS_END)
    typical = quantity(account.reference_value, account.unit)
    top = PITCH if title else 0
    bottom = top + PITCH * len(bars) + 2
    emulated = ", emulated" if results.is_emulated(account.case) else ""
    shapes: list[Shape] = axis.across(top, bottom, f"% of {shorten(account.reference, 18)} ({typical}){emulated}")
    if title:
        shapes.append(Label(0, 9, shorten(title, 62), QUIET))
    for place, bar in enumerate(bars):
        middle, is_level = top + PITCH * (place + 0.5), bar.is_level
        colour = QUIET if bar.colour == OTHER else INK
        left, right = sorted((axis(bar.start), axis(bar.end)))
        shapes.append(Label(0 if is_level else 6, middle + 3, shorten(bar.label, 27), colour, bold=is_level))
        shapes.append(Box(left, middle - 5, max(right, left + 0.8), middle + 5, bar.colour))
        shapes += draw_interval(bar, axis, middle)
        if not all(each.is_level for each in bars[place : place + 2]):
            shapes.append(Line([(axis(bar.end), middle + 5), (axis(bar.end), middle + PITCH - 5)], QUIET, 0.5))
        shapes.append(Label(BARS_END + 44, middle + 3, bar.text, colour, 1, is_level))
    name = f"waterfall {account.case} {account.benchmark} {account.metric}"
    return Drawing(name, WIDTH, bottom + 27, shapes)
