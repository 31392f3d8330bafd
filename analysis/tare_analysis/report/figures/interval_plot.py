"""The interval plot: a line for each figure, in groups under headings."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from tare_analysis.report.figures.drawing import BLUE, GREEN, INK, ORANGE, QUIET, YELLOW, Axis, Drawing, Shape
from tare_analysis.report.figures.rows import Mark, draw_rows
from tare_analysis.wording import shorten
from tare_model.intervals import Interval, Verdict

COLOURS: dict[str, str] = {Verdict.SLOWER: ORANGE, Verdict.FASTER: BLUE, Verdict.EQUIVALENT: GREEN}
KEY = {"worse": ORANGE, "better": BLUE, "the same": GREEN, "no verdict": QUIET}
WIDTH, LEFT, PITCH = 420, 154, 13
# About two pages' worth.
MOST_LINES = 100


class Ratio(NamedTuple):
    label: str
    interval: Interval = Interval()
    # One with no verdict is a heading.
    verdict: str = ""
    # The ends of a range to draw behind it.
    published: tuple[float, ...] = ()

    @property
    def mark(self) -> Mark:
        label = f"{shorten(self.label, 20)} (emulated)" if self.verdict == Verdict.EMULATED else self.label
        colour = self.verdict and COLOURS.get(self.verdict, QUIET)
        return Mark(label, colour, self.interval.relative, (self.interval.low, self.interval.high))


def choose_axis(ratios: list[Ratio], margin: float) -> Axis:
    points = [100 - min(margin, 50), 100 + margin]
    points += [value for each in ratios if each.verdict for value in (each.interval.relative, *each.published)]
    ends = [end for each in ratios for end in each.mark.interval if not math.isnan(end)]
    # One wild interval must not squeeze the others into a dot.
    low, high = max(min(points + ends), min(points) / 3, 1e-9), min(max(points + ends), max(points) * 3, 1e12)
    if high > 8 * low:
        return Axis(low / 1.15, high * 1.15, LEFT, WIDTH - 16, logarithmic=True)
    return Axis(low - (high - low) / 25, high + (high - low) / 25, LEFT, WIDTH - 16)


def draw_sheet(name: str, title: str, across: str, ratios: list[Ratio], margin: float) -> Drawing:
    axis, bottom, key = choose_axis(ratios, margin), PITCH * len(ratios) + 2, dict(KEY)
    shapes: list[Shape] = [axis.band(100 - margin, 100 + margin, 0, bottom, "#e8eee9"), *axis.across(bottom, across)]
    for row, ends in ((row, each.published) for row, each in enumerate(ratios) if each.published):
        key["published"] = YELLOW
        band = axis.band(ends[0], ends[1], PITCH * row + 1.5, PITCH * (row + 1) - 1.5, YELLOW)
        shapes.append(band._replace(width=band.width + 2))
    shapes += [axis.band(100, 100, 0, bottom, INK), *draw_rows([each.mark for each in ratios], axis, PITCH)]
    return Drawing(name, WIDTH, bottom + 28, shapes).with_title(f"{title}, with 95% intervals", key)


def draw_interval_plots(
    name: str, title: str, across: str, groups: Mapping[str, list[Ratio]], margin: float
) -> list[Drawing]:
    """No drawing when nothing can be compared, and several when one would be too tall."""
    sheets: list[list[Ratio]] = []
    for heading, ratios in groups.items():
        if ratios := [each for each in ratios if not math.isnan(each.interval.relative)]:
            if not sheets or len(sheets[-1]) + len(ratios) >= MOST_LINES:
                sheets.append([])
            sheets[-1] += [Ratio(heading), *ratios]
    return [draw_sheet(name, title, across, ratios, margin) for ratios in sheets]
