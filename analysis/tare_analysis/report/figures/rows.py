"""A chart with a row for each thing: a bar or a dot, its interval, and its size in words."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tare_analysis.report.figures.drawing import INK, LETTER_WIDTH, QUIET, WIDTH, Axis, Label, Line, Shape
from tare_analysis.wording import shorten


class Mark(NamedTuple):
    label: str
    # One with no colour is a heading, or the label of the next.
    colour: str = ""
    value: float = math.nan
    interval: Sequence[float] = (math.nan, math.nan)
    # With a start, it is a bar from there to its value.
    start: float = math.nan
    text: str = ""
    is_heading: bool = True


def make_room(marks: Sequence[Mark], left: float) -> list[Mark]:
    """Give a label that would not fit left of the axis a row of its own, above its mark."""
    rows = []
    for mark in marks:
        is_long = mark.colour and len(mark.label) > (left - 4) / LETTER_WIDTH
        rows += [Mark(mark.label, is_heading=False), mark._replace(label="")] if is_long else [mark]
    return rows


def draw_rows(marks: Sequence[Mark], axis: Axis, pitch: float) -> Iterator[Shape]:
    """An arrow marks whatever runs off the axis."""
    for row, (label, colour, value, interval, start, text, is_heading) in enumerate(marks):
        y, room = pitch * (row + 0.5), axis.start - 4 if colour else max(axis.end, WIDTH - 8)
        if not colour:
            # No line of the grid may strike through a heading.
            yield Line([(0, y), (axis.end + 1, y)], "#ffffff", pitch)
        indent, ink = (2, INK) if is_heading and not colour else (6, QUIET)
        yield Label(indent, y + 3, shorten(label, int(room / LETTER_WIDTH)), ink)
        yield Label(axis.end + 5, y + 3, text)
        if not math.isnan(start + value):
            yield Line([(axis(start), y), (axis(value) + math.copysign(0.5, value - start), y)], colour, 7)
        if not math.isnan(interval[0]):
            yield Line([(axis(end), y) for end in interval], INK)
        if math.isnan(start) and not math.isnan(value):
            yield Line([(axis(value), y)], colour, 5.2)
        for x in sorted({axis(end) for end in (value, *interval) if end < axis.low or end > axis.high}):
            back = 4 if x == axis.start else -4
            yield Line([(x + back, y - 3), (x, y), (x + back, y + 3)], INK, 1)
