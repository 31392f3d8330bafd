"""A figure as a list of shapes, in points from the top left, and its SVG.

matplotlib's axes take a tenth of a second each, and a large campaign has hundreds. pdf.py draws the same shapes.
"""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from markupsafe import escape
from matplotlib.ticker import MaxNLocator

from tare_analysis.wording import one_line

INK, QUIET, FAINT = "#1c1c1c", "#5c5c5c", "#dddddd"
FONT_SIZE, LINE_HEIGHT = 8, 10
# A little more than the mean, in points, for ordinary text.
LETTER_WIDTH = 4.8
Point = tuple[float, float]


@dataclass(frozen=True)
class Line:
    points: Sequence[Point]
    colour: str
    width: float = 0.7


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float
    colour: str


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    colour: str
    radius: float = 2.6


@dataclass(frozen=True)
class Label:
    x: float
    # The baseline.
    y: float
    text: str
    colour: str = INK
    # The share of its width that lies left of x: 0, 0.5 or 1.
    anchor: float = 0
    bold: bool = False


Shape = Line | Box | Dot | Label


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto places from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float
    logarithmic: bool = False

    def __call__(self, value: float) -> float:
        """A value beyond an end is placed on it."""
        value = min(max(value, self.low), self.high)
        if self.logarithmic:
            share = math.log(value / self.low) / math.log(self.high / self.low)
        else:
            share = (value - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def ticks(self, most: int = 5) -> list[float]:
        if not self.logarithmic:
            found = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(self.low, self.high)
        else:
            powers = range(math.floor(math.log10(self.low)), math.floor(math.log10(self.high)) + 1)
            steps = (1, 2, 5) if self.high < 150 * self.low else (1,)
            found = [step * 10.0**power for power in powers[:: 1 + len(powers) // 8] for step in steps]
        return [float(tick) for tick in found if self.low <= tick <= self.high]

    def across(self, top: float, bottom: float, title: str) -> list[Shape]:
        """As a horizontal axis under a plot: its grid, numbers and title."""
        shapes: list[Shape] = [Label((self.start + self.end) / 2, bottom + 22, title, QUIET, 0.5)]
        for tick in self.ticks():
            shapes.append(Line([(self(tick), top), (self(tick), bottom)], FAINT, 0.5))
            shapes.append(Label(self(tick), bottom + 10, f"{tick:g}", QUIET, 0.5))
        return shapes


def element(shape: Shape) -> str:
    if isinstance(shape, Line):
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
        return f'<polyline points="{points}" fill="none" stroke="{shape.colour}" stroke-width="{shape.width}"/>'
    if isinstance(shape, Box):
        size = f'width="{shape.right - shape.left:.1f}" height="{shape.bottom - shape.top:.1f}"'
        return f'<rect x="{shape.left:.1f}" y="{shape.top:.1f}" {size} fill="{shape.colour}"/>'
    if isinstance(shape, Dot):
        return f'<circle cx="{shape.x:.1f}" cy="{shape.y:.1f}" r="{shape.radius}" fill="{shape.colour}"/>'
    style = {0.5: ' text-anchor="middle"', 1: ' text-anchor="end"'}.get(shape.anchor, "")
    style += ' font-weight="bold"' * shape.bold
    return (
        f'<text x="{shape.x:.1f}" y="{shape.y:.1f}" fill="{shape.colour}"{style}>{escape(one_line(shape.text))}</text>'
    )


@dataclass(frozen=True)
class Drawing:
    # Its files are named after this.
    name: str
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)

    def text(self) -> str:
        return " ".join([self.name, *(shape.text for shape in self.shapes if isinstance(shape, Label))])

    def with_footer(self, sentences: Sequence[str]) -> "Drawing":
        columns = int(self.width / LETTER_WIDTH)
        lines = [line for text in sentences for line in textwrap.wrap(one_line(text), columns, break_on_hyphens=False)]
        labels = [Label(2, self.height + LINE_HEIGHT * place, line, QUIET) for place, line in enumerate(lines, 1)]
        return replace(self, height=self.height + LINE_HEIGHT * len(lines) + 4, shapes=[*self.shapes, *labels])

    def svg(self) -> str:
        size = f'width="{self.width:g}pt" height="{self.height:g}pt" viewBox="0 0 {self.width:g} {self.height:g}"'
        font = f'font-family="DejaVu Sans, Verdana, sans-serif" font-size="{FONT_SIZE}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {font}>'
            f"<title>{escape(one_line(self.name))}</title>{''.join(map(element, self.shapes))}</svg>"
        )
