"""A figure as lines and labels, in points from the top left, and its SVG. pdf.py draws the same shapes.

With matplotlib's axes, a figure takes eleven times as long (checks/figures/plotting.py), and a report has dozens.
"""

import itertools
import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import NamedTuple

from tare_analysis.numerals import amount
from tare_analysis.wording import one_line

INK, QUIET, FAINT = "#1c1c1c", "#5c5c5c", "#dddddd"
ORANGE, BLUE, GREEN, YELLOW = "#c8551f", "#1f62b0", "#1d7a4a", "#e0b84f"
FONT_SIZE, LINE_HEIGHT = 8, 10
# A little more than the mean, in points, for ordinary text.
LETTER_WIDTH = 4.8
# A figure of this width fits a phone and a paper's column, with letters that can be read on both.
WIDTH = 280


class Line(NamedTuple):
    """A wide one is a bar, and one with a single point is a dot."""

    points: Sequence[tuple[float, float]]
    colour: str
    width: float = 0.7


class Label(NamedTuple):
    x: float
    # The baseline.
    y: float
    text: str
    colour: str = INK
    # The share of its width that lies left of x: 0, 0.5 or 1.
    anchor: float = 0


Shape = Line | Label


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto places from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float
    logarithmic: bool = False
    # An upright axis shows its numbers times this, as when seconds read better in milliseconds.
    factor: float = 1

    @classmethod
    def holding(cls, lines: Sequence[Line], start: float, end: float) -> "Axis":
        """Return an upright axis that has zero and all of the lines."""
        values = [0, *(y for line in lines for _, y in line.points if not math.isnan(y))]
        return cls(1.1 * min(values), 1.1 * max(values) or 1, start, end)

    def __call__(self, value: float) -> float:
        """A value beyond an end is placed on it."""
        value = min(max(value, self.low), self.high)
        if self.logarithmic:
            share = math.log(value / self.low) / math.log(self.high / self.low)
        else:
            share = (value - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def ticks(self) -> list[float]:
        if self.logarithmic:
            powers = range(math.floor(math.log10(self.low)), math.floor(math.log10(self.high)) + 1)
            steps = (1, 2, 3, 5) if self.high < 8 * self.low else (1, 2, 5) if self.high < 150 * self.low else (1,)
            found = [step * 10.0**power for power in powers[:: 1 + len(powers) // 8] for step in steps]
        else:
            least = (self.high - self.low) / 5
            gap = min(size for step in (1, 2, 5, 10) if (size := step * 10 ** math.floor(math.log10(least))) >= least)
            found = [gap * (math.ceil(self.low / gap) + count) for count in range(6)]
        return [tick for tick in found if self.low <= tick <= self.high]

    def band(self, low: float, high: float, top: float, bottom: float, colour: str) -> Line:
        """Return an upright band between two values. It is never thinner than a line."""
        middle = (self(low) + self(high)) / 2
        return Line([(middle, top), (middle, bottom)], colour, max(self(high) - self(low), 0.6))

    def across(self, bottom: float, title: str, ticks: Mapping[float, str] | None = None) -> Iterator[Shape]:
        """Draw it under a plot: its grid, numbers and title."""
        middle = min((self.start + self.end) / 2, max(WIDTH, self.end) - LETTER_WIDTH * len(title) / 2)
        yield Label(middle, bottom + 22, title, QUIET, 0.5)
        free = 0.0
        for tick, text in (ticks or {tick: amount(tick) for tick in self.ticks()}).items():
            yield self.band(tick, tick, 0, bottom, FAINT)
            # A number that would run into the one before is left out.
            if title and self(tick) - (half := LETTER_WIDTH * len(text) / 2 + 1) > free:
                yield Label(self(tick), bottom + 10, text, QUIET, 0.5)
                free = self(tick) + half

    def plot(self, across: "Axis", title: str, lines: Iterable[Line]) -> Iterator[Shape]:
        """Draw it upright, with lines whose points are values. A line breaks where a value is NaN."""
        # No line of the grid may strike through the title.
        yield Line(
            [(across.start, self.end - 7), (across.start + LETTER_WIDTH * len(title), self.end - 7)], "#ffffff", 9
        )
        yield Label(across.start + 2, self.end - 4, title)
        for tick in self.ticks():
            yield Line([(across.start, self(tick)), (across.end, self(tick))], FAINT, 0.5)
            yield Label(across.start - 4, self(tick) + 3, amount(tick * self.factor), QUIET, 1)
        for line in lines:
            runs = itertools.groupby(line.points, lambda point: math.isnan(point[1]))
            yield from (line._replace(points=[(across(x), self(y)) for x, y in run]) for gap, run in runs if not gap)
            # An arrow marks an interval that runs off the axis.
            for x, y in line.points if len({x for x, _ in line.points}) == 1 else []:
                if y < self.low or y > self.high:
                    tip, back = self(y), 4 if y > self.high else -4
                    arrow = [(across(x) - 2.5, tip + back), (across(x), tip), (across(x) + 2.5, tip + back)]
                    yield Line(arrow, line.colour)


def element(shape: Shape) -> str:
    if isinstance(shape, Label):
        anchor = {0.5: ' text-anchor="middle"', 1: ' text-anchor="end"'}.get(shape.anchor, "")
        place = f'x="{shape.x:.1f}" y="{shape.y:.1f}"'
        return shape.text and f'<text {place} fill="{shape.colour}"{anchor}>{escape(one_line(shape.text))}</text>'
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
    end = '"' if shape.points[1:] else 'z" stroke-linecap="round"'
    return f'<path d="M{points}{end} fill="none" stroke="{shape.colour}" stroke-width="{shape.width:.3g}"/>'


@dataclass(frozen=True)
class Drawing:
    # Its files are named after this.
    name: str
    width: float
    bottom: float
    shapes: list[Shape]
    top: float = 0

    def text(self) -> str:
        return " ".join([self.name, *(shape.text for shape in self.shapes if isinstance(shape, Label))])

    def wrap(self, sentences: Sequence[str]) -> list[str]:
        columns = int(self.width / LETTER_WIDTH)
        return [line for text in sentences for line in textwrap.wrap(one_line(text), columns, break_on_hyphens=False)]

    def with_title(self, title: str, key: Mapping[str, str] | None = None) -> "Drawing":
        """The key has each colour by its meaning."""
        lines, key = self.wrap([title]), key or {}
        pitch = 18 + LETTER_WIDTH * max(map(len, key), default=0)
        columns = max(1, int(self.width / pitch))
        top = -LINE_HEIGHT * (len(lines) + math.ceil(len(key) / columns)) - 8
        shapes: list[Shape] = [Label(2, top + LINE_HEIGHT * n, line) for n, line in enumerate(lines, 1)]
        for n, (meaning, colour) in enumerate(key.items()):
            x, y = 5 + pitch * (n % columns), top + LINE_HEIGHT * (len(lines) + 1 + n // columns) + 2
            shapes += [Line([(x, y - 3)], colour, 6), Label(x + 6, y, meaning, QUIET)]
        return replace(self, top=top, shapes=[*shapes, *self.shapes])

    def with_footer(self, sentences: Sequence[str]) -> "Drawing":
        labels = [
            Label(2, self.bottom + LINE_HEIGHT * n, line, QUIET) for n, line in enumerate(self.wrap(sentences), 1)
        ]
        return replace(self, bottom=self.bottom + LINE_HEIGHT * len(labels) + 4, shapes=[*self.shapes, *labels])

    def svg(self) -> str:
        width, height = self.width, self.bottom - self.top
        size = f'width="{width:g}pt" height="{height:g}pt" viewBox="0 {self.top:g} {width:g} {height:g}"'
        font = f'font-family="DejaVu Sans, Verdana, sans-serif" font-size="{FONT_SIZE}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {font}>'
            f"<title>{escape(one_line(self.name))}</title>{''.join(map(element, self.shapes))}</svg>"
        )
