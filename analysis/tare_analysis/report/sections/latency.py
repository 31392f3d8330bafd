"""The distributions of latencies, from every single sample of all rounds."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tare_analysis.numerals import amount
from tare_analysis.report.figures.drawing import INK, QUIET, WIDTH, Axis, Drawing, Label, Line
from tare_analysis.report.figures.rows import Mark, draw_rows
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.units import choose_unit
from tare_analysis.wording import shorten

HEADINGS = ["Platform", "Samples", "Minimum", "Q1", "Median", "Q3", "P99", "Maximum", "Kurtosis"]
LEFT, PITCH, BINS = 16, 36, 56
KEY = {"samples": "#a9bfdc", "median and quartiles": INK}


@dataclass(frozen=True)
class Distribution:
    # In rising order.
    values: NDArray[np.float64]
    counts: NDArray[np.float64]

    @classmethod
    def of(cls, counts: Counter[float]) -> "Distribution":
        return cls(*np.array(sorted(counts.items()), dtype=float).T)

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def percentile(self, percent: int) -> float:
        """By nearest rank, so it is a latency that occurred."""
        return float(self.values[np.searchsorted(100 * np.cumsum(self.counts), percent * self.size)])

    def kurtosis(self) -> float:
        """In excess of a normal distribution's."""
        if len(self.values) < 2 or self.size < 4:
            return math.nan
        squares = (self.values - np.average(self.values, weights=self.counts)) ** 2
        return float(np.average(squares**2, weights=self.counts) / np.average(squares, weights=self.counts) ** 2 - 3)

    def cells(self) -> list[str]:
        # Of fewer than a hundred samples, the 99th percentile is only the maximum again.
        tail = amount(self.percentile(99)) if self.size >= 100 else "too few"
        quartiles = (amount(self.percentile(percent)) for percent in (0, 25, 50, 75))
        kurtosis = "" if math.isnan(self.kurtosis()) else f"{self.kurtosis():.1f}"
        return [f"{self.size:,}", *quartiles, tail, amount(self.percentile(100)), kurtosis]


def distributions(results: Results) -> dict[tuple[str, str], dict[str, Distribution]]:
    """By benchmark and metric, then platform."""
    pooled: dict[tuple[str, str], dict[str, Counter[float]]] = {}
    for entry in results.measurements:
        for metric, pairs in entry.distributions.items():
            counts = pooled.setdefault((entry.benchmark, metric), {}).setdefault(entry.case, Counter())
            for value, count in pairs:
                counts[value] += int(count)
    order = results.cases
    return {
        key: {name: Distribution.of(+found[name]) for name in order if +found.get(name, Counter())}
        for key, found in pooled.items()
    }


def histograms(name: str, title: str, found: dict[str, Distribution]) -> Drawing:
    values = np.concatenate([one.values for one in found.values()])
    high, least = float(values.max()), float(values[values > 0].min(initial=math.inf))
    if high > 20 * least:
        axis = Axis(least / 1.1, high * 1.1, LEFT, WIDTH - 20, logarithmic=True)
    else:
        pad = (high - values.min()) / 25 or high / 10 or 1
        axis = Axis(max(0, values.min() - pad), high + pad, LEFT, WIDTH - 20)
    shapes, marks = list(axis.across(PITCH * len(found), shorten(title, 54))), []
    for row, (case, one) in enumerate(found.items(), 1):
        floor = PITCH * row - 4
        heights, edges = np.histogram(list(map(axis, one.values)), BINS, (axis.start, axis.end), weights=one.counts)
        # On a linear scale the tail, which is what matters, would not show.
        tops, width = floor - (PITCH - 16) * np.log1p(heights) / np.log1p(heights.max()), edges[1] - edges[0]
        bars = zip(edges[1:] - width / 2, tops, strict=True)
        shapes += [Line([(x, floor), (x, top)], KEY["samples"], width) for x, top in bars if top < floor]
        shapes.append(Label(2, floor - PITCH + 13, shorten(case, 54), QUIET))
        marks.append(Mark("", INK, one.percentile(50), (one.percentile(25), one.percentile(75))))
    shapes += draw_rows(marks, axis, PITCH)
    return Drawing(name, WIDTH, PITCH * len(found) + 28, shapes).with_title(f"Latencies: {title}", KEY)


def build_section(results: Results) -> Section:
    blocks = []
    for (benchmark, metric), found in distributions(results).items():
        if not found:
            continue
        least_median = min(one.percentile(50) for one in found.values())
        unit, factor = choose_unit(least_median, results.metric(benchmark, metric).unit)
        labelled = {
            results.case_title(name): Distribution(one.values * factor, one.counts) for name, one in found.items()
        }
        name, title = f"latency {benchmark} {metric}", f"{results.title(benchmark)}, {unit}"
        lines = [[platform, *one.cells()] for platform, one in labelled.items()]
        table = Table(name, [title, *HEADINGS[1:]], "l" + "r" * 8, lines)
        text = f"The samples behind {metric}, in {unit}."
        blocks.append(Block(results.title(benchmark), text, [histograms(name, title, labelled)], [table]))
    text = (
        "The samples of all rounds together. The height of a bar is the logarithm of its count, and the black mark "
        "shows the median and the quartiles. Kurtosis is 0 for a normal distribution, and large when rare samples lie "
        "far out. Samples of one launch are not independent, so these figures have no interval."
    )
    return Section("latency", "Latencies", text, blocks)
