"""The interval plot: a line for each figure, in groups under headings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tare_analysis.factors import Factor
from tare_analysis.report.figures.drawing import BLUE, GREEN, INK, ORANGE, QUIET, WIDTH, YELLOW, Axis, Drawing, Shape
from tare_analysis.report.figures.rows import Mark, draw_rows, make_room
from tare_analysis.wording import shorten
from tare_model.benchmark import Metric
from tare_model.intervals import Interval, Verdict

COLOURS: dict[str, str] = {Verdict.SLOWER: ORANGE, Verdict.FASTER: BLUE, Verdict.EQUIVALENT: GREEN}
KEY = {"worse": ORANGE, "better": BLUE, "the same": GREEN, "no verdict": QUIET}
LEFT, PITCH = 100, 12
# About two pages' worth.
MOST_LINES = 100


class Ratio(NamedTuple):
    label: str
    interval: Interval = Interval()
    # One with no verdict is a heading.
    verdict: str = ""
    # The ends of a range to draw behind it.
    published: tuple[float, ...] = ()
    # With its metric, it is drawn as a factor. Without, it is a percentage of the reference, as in the papers.
    metric: Metric | None = None
    # With this, it is drawn as what it adds to the reference, in the metric's unit. The interval's ends follow.
    difference: tuple[float, float, float] | None = None

    @property
    def mark(self) -> Mark:
        label = f"{shorten(self.label, 44)} (emulated)" if self.verdict == Verdict.EMULATED else self.label
        colour = self.verdict and COLOURS.get(self.verdict, QUIET)
        if self.difference:
            return Mark(label, colour, self.difference[0], self.difference[1:])
        if not self.metric:
            return Mark(label, colour, self.interval.relative, (self.interval.low, self.interval.high))
        factor = Factor.of(self.interval, self.metric)
        return Mark(label, colour, factor.times, (factor.low, factor.high))


@dataclass(frozen=True)
class Scale:
    axis: Axis
    # The place of the reference, and the ends of the margin around it.
    centre: float
    margin: tuple[float, float]


def choose_scale_of_differences(ratios: list[Ratio]) -> Scale:
    values = [0, *(value for each in ratios for value in each.difference or () if math.isfinite(value))]
    room = (max(values) - min(values)) / 25 or 1
    return Scale(Axis(min(values) - room, max(values) + room, LEFT, WIDTH - 16), 0, (0, 0))


def choose_scale(ratios: list[Ratio], margin: float) -> Scale:
    if any(each.difference for each in ratios):
        return choose_scale_of_differences(ratios)
    centre = 1 if any(each.metric for each in ratios) else 100
    band = centre * (1 - min(margin, 50) / 100), centre * (1 + margin / 100)
    points = [*band, *(value for each in ratios if each.verdict for value in (each.mark.value, *each.published))]
    ends = [end for each in ratios for end in each.mark.interval if not math.isnan(end)]
    # One wild interval must not squeeze the others into a dot.
    low, high = max(min(points + ends), min(points) / 3, 1e-9), min(max(points + ends), max(points) * 3, 1e12)
    if high > 8 * low:
        return Scale(Axis(low / 1.15, high * 1.15, LEFT, WIDTH - 22, logarithmic=True), centre, band)
    return Scale(Axis(low - (high - low) / 25, high + (high - low) / 25, LEFT, WIDTH - 16), centre, band)


def draw_sheet(name: str, title: str, across: str, ratios: list[Ratio], margin: float) -> Drawing:
    scale, key = choose_scale(ratios, margin), dict(KEY)
    axis, marks, bands = scale.axis, list[Mark](), []
    for each in ratios:
        marks += make_room([each.mark], LEFT)
        if ends := each.published:
            key["published"] = YELLOW
            band = axis.band(ends[0], ends[1], PITCH * (len(marks) - 1) + 1.5, PITCH * len(marks) - 1.5, YELLOW)
            bands.append(band._replace(width=band.width + 2))
    bottom = PITCH * len(marks) + 2
    shapes: list[Shape] = [axis.band(*scale.margin, 0, bottom, "#e8eee9"), *axis.across(bottom, across), *bands]
    shapes += [axis.band(scale.centre, scale.centre, 0, bottom, INK), *draw_rows(marks, axis, PITCH)]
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
