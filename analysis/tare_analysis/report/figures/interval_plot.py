"""The interval plot: a line for each figure, in groups under headings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from tare_analysis.report.figures.drawing import INK, QUIET, Axis, Box, Dot, Drawing, Label, Line, Shape
from tare_analysis.wording import shorten
from tare_model.intervals import Interval, Verdict

COLOURS: dict[str, str] = {Verdict.SLOWER: "#b3401a", Verdict.FASTER: "#1f62b0", Verdict.EQUIVALENT: "#1d7a4a"}
PUBLISHED = "#e0b84f"
WIDTH, LEFT, PITCH = 420, 150, 13
# About two pages' worth.
MOST_LINES = 100


@dataclass(frozen=True)
class Mark:
    label: str
    interval: Interval
    verdict: str
    # A range to draw behind it.
    published: tuple[float, float] | None = None


def choose_axis(marks: list[Mark], margin: float) -> Axis:
    points = [100 - min(margin, 50), 100 + margin, *(mark.interval.relative for mark in marks)]
    points += [end for mark in marks for end in mark.published or ()]
    ends = [end for mark in marks for end in (mark.interval.low, mark.interval.high) if not math.isnan(end)]
    # One wild interval must not squeeze the others into a dot.
    low = max(min(points + ends), min(points) / 3, 1e-9)
    high = min(max(points + ends), max(points) * 3, 1e12)
    if high > 8 * low:
        return Axis(low / 1.15, high * 1.15, LEFT, WIDTH - 12, logarithmic=True)
    return Axis(low - (high - low) / 25, high + (high - low) / 25, LEFT, WIDTH - 12)


def draw_mark(mark: Mark, axis: Axis, y: float) -> Iterator[Shape]:
    colour, interval = COLOURS.get(mark.verdict, QUIET), mark.interval
    note = " (emulated)" * (mark.verdict == Verdict.EMULATED)
    yield Label(10, y + 3, shorten(mark.label, 31 - len(note)) + note)
    if mark.published:
        yield Box(axis(mark.published[0]) - 1.2, y - 5, axis(mark.published[1]) + 1.2, y + 5, PUBLISHED)
    if not math.isnan(interval.low):
        yield Line([(axis(interval.low), y), (axis(interval.high), y)], colour, 1.6)
    for beyond, x, back in ((interval.low < axis.low, axis.start, 4), (interval.high > axis.high, axis.end, -4)):
        if beyond:
            yield Line([(x + back, y - 3), (x, y), (x + back, y + 3)], colour, 1)
    yield Dot(axis(interval.relative), y, colour)


def draw_sheet(name: str, groups: list[tuple[str, list[Mark]]], margin: float, title: str) -> Drawing:
    axis = choose_axis([mark for _, marks in groups for mark in marks], margin)
    bottom = PITCH * sum(len(marks) + 1 for _, marks in groups) + 6
    shapes: list[Shape] = [Box(axis(100 - margin), 0, axis(100 + margin), bottom, "#e8eee9")]
    shapes += [*axis.across(0, bottom, title), Line([(axis(100), 0), (axis(100), bottom)], INK)]
    y = -4
    for heading, marks in groups:
        y += PITCH
        shapes.append(Label(2, y + 3, shorten(heading, 76), bold=True))
        for mark in marks:
            y += PITCH
            shapes += draw_mark(mark, axis, y)
    return Drawing(name, WIDTH, bottom + 28, shapes)


def draw_interval_plots(name: str, groups: dict[str, list[Mark]], margin: float, title: str) -> list[Drawing]:
    """No drawing when nothing can be compared, and several when one would be too tall."""
    sheets: list[list[tuple[str, list[Mark]]]] = []
    lines = MOST_LINES
    for heading, marks in groups.items():
        if marks := [mark for mark in marks if not math.isnan(mark.interval.relative)]:
            if lines + len(marks) >= MOST_LINES:
                sheets.append([])
                lines = 0
            sheets[-1].append((heading, marks))
            lines += len(marks) + 1
    return [draw_sheet(name, one, margin, title) for one in sheets]
