"""A chart with a row for each thing: a bar or a dot, its interval, and its size in words."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tare_analysis.report.figures.drawing import INK, LETTER_WIDTH, QUIET, Axis, Label, Line, Shape
from tare_analysis.wording import shorten


class Mark(NamedTuple):
    label: str
    # One with no colour is a heading.
    colour: str = ""
    value: float = math.nan
    interval: Sequence[float] = (math.nan, math.nan)
    # With a start, it is a bar from there to its value.
    start: float = math.nan
    text: str = ""


def draw_rows(marks: Sequence[Mark], axis: Axis, pitch: float) -> Iterator[Shape]:
    """An arrow marks whatever runs off the axis."""
    for row, (label, colour, value, interval, start, text) in enumerate(marks):
        y, room = pitch * (row + 0.5), axis.start - 4 if colour else axis.end
        if not colour:
            # No line of the grid may strike through a heading.
            yield Line([(0, y), (axis.end + 1, y)], "#ffffff", pitch)
        yield Label(6 if colour else 2, y + 3, shorten(label, int(room / LETTER_WIDTH)), QUIET if colour else INK)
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
