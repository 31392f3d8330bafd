"""Sorts the cases of a sweep into curves, finds the best point of each, and makes curves.csv."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from tare_analysis.results import Results
from tare_analysis.summary import Level, Row, estimate_level, group_by_metric
from tare_analysis.wording import join_with_and
from tare_model.benchmark import Better
from tare_model.case import join_name, spell_out
from tare_model.combining import find_rank
from tare_model.intervals import Verdict
from tare_model.sizing import RATE

COLUMNS = ["host", "curve", "benchmark", "metric", "unit", "key", "value", "n", "level", "level_low", "level_high"]
COLUMNS += ["relative", "ci_low", "ci_high", "verdict", "reference", "best", "case"]
BEND_FACTOR = 2


class Point(NamedTuple):
    # As the user typed it.
    value: str
    row: Row
    level: Level


class Curve(NamedTuple):
    """Cases that differ in one swept value, and in nothing else."""

    name: str
    points: list[Point]
    # The point that measured best, and the next ones up to the last that it did not surely beat.
    # It is empty if none can be judged.
    leaders: list[Point]


@dataclass(frozen=True)
class Sweep:
    """One metric against one key, or against each combination of several."""

    keys: list[str]
    benchmark: str
    metric: str
    # In the order of their numbers, or if some are words, as they were typed.
    values: list[str]
    curves: list[Curve]

    @property
    def key(self) -> str:
        return join_with_and(self.keys)

    @property
    def points(self) -> list[Point]:
        return [point for curve in self.curves for point in curve.points]


def read_number(value: str) -> float:
    """Return where a number, or a size such as 512m, lies on an axis. A word gives NaN."""
    found = re.fullmatch(r"(-?[0-9]{0,30}\.?[0-9]{1,30}(?:e-?[0-9]{1,2})?)(?:([kmgt])i?)?b?", value.lower())
    return math.ldexp(float(found[1]), 10 * " kmgt".index(found[2] or " ")) if found else math.nan


def find_leaders(results: Results, points: Sequence[Point]) -> list[Point]:
    """The winner is picked from the data, so its leads over all the others must hold together."""
    # A point that fails is not the best, however well its other rounds went.
    rivals = [point for point in points if not results.has_failed(*point.row.key[:2])]
    if len(rivals) < 2 or not all(point.row.n and not results.is_emulated(point.row.case) for point in rivals):
        return []
    figure = rivals[0].row.key[1:]
    is_rate = results.metric(*figure).better == Better.HIGHER
    best, *others = sorted(rivals, key=lambda point: point.level.typical, reverse=is_rate)

    def is_beaten(point: Point) -> bool:
        lead = results.contrast(*figure, {best.row.case: 1, point.row.case: -1}).estimate.interval(len(others))
        return lead.low > 100 and point.row.key[:2] not in results.measured.saturated

    # No point is ruled out while one that measured worse is still in the running.
    return [best, *reversed(list(itertools.dropwhile(is_beaten, reversed(others))))]


def is_latency_by_rate(results: Results, sweep: Sweep) -> bool:
    metric = results.metric(sweep.benchmark, sweep.metric)
    return sweep.key == RATE and find_rank(sweep.metric, metric) is not None


def find_bend(results: Results, points: Sequence[Point]) -> Point | None:
    """Return the rate from which every point fails, or surely has over twice the latency of the lowest rate."""

    def is_bent(point: Point) -> bool:
        gain = results.contrast(*point.row.key[1:], {points[0].row.case: 1, point.row.case: -1}).estimate.interval()
        return gain.low > 100 * BEND_FACTOR or results.has_failed(*point.row.key[:2])

    bent = list(itertools.takewhile(is_bent, reversed(points[1:]))) if points[0].row.n else []
    return bent[-1] if bent else None


def sort_values(results: Results, key: str, rows: Sequence[Row]) -> list[str]:
    values = list(dict.fromkeys(results.cases[row.case].point[key] for row in rows))
    return values if any(math.isnan(read_number(value)) for value in values) else sorted(values, key=read_number)


def make_sweep(results: Results, keys: Sequence[str], rows: Sequence[Row]) -> Sweep:
    orders = {key: sort_values(results, key, rows) for key in keys}

    def find_place(row: Row) -> list[int]:
        return [values.index(results.cases[row.case].point[key]) for key, values in orders.items()]

    curves: dict[str, list[Point]] = {}
    values = []
    for row in sorted(rows, key=find_place):
        point = {key: results.cases[row.case].point[key] for key in keys}
        name = join_name(*(part for part in row.case.split("/") if part not in spell_out(point)))
        values.append(", ".join(point.values()))
        curves.setdefault(name, []).append(Point(values[-1], row, estimate_level(results, row.key)))
    judged = [Curve(name, points, find_leaders(results, points)) for name, points in curves.items()]
    return Sweep(list(keys), rows[0].benchmark, rows[0].metric, list(dict.fromkeys(values)), judged)


def merge_keys(results: Results, sweeps: Sequence[Sweep]) -> list[Sweep]:
    """Return one sweep for each metric. With several keys, each of its points has a value of every key."""
    groups: dict[tuple[str, str], list[Sweep]] = {}
    for sweep in sweeps:
        groups.setdefault((sweep.benchmark, sweep.metric), []).append(sweep)
    merged = []
    for group in groups.values():
        keys = [sweep.key for sweep in group]
        rows = [point.row for point in group[0].points if results.cases[point.row.case].point.keys() >= set(keys)]
        merged += [make_sweep(results, keys, rows)] if keys[1:] and rows else group
    return merged


def find_sweeps(results: Results, rows: list[Row]) -> Iterator[Sweep]:
    """The steps of a search are points too, but they are no sweep."""
    if results.request.sizing:
        return
    rows = [row for row in rows if row.verdict != Verdict.SKIPPED and not row.is_control]
    # A paper's own sweep asks about some metrics only.
    if (paper := results.request.paper) and paper.sweep and not results.request.variation.sweep:
        rows = [row for row in rows if row.metric in paper.sweep.metrics]
    for key in dict.fromkeys(key for case in results.cases.values() for key in case.point):
        swept = [row for row in rows if key in results.cases[row.case].point]
        yield from (make_sweep(results, [key], group) for group in group_by_metric(swept).values())


def tabulate_curves(results: Results, rows: list[Row]) -> pd.DataFrame:
    """Return the rows of curves.csv."""
    records = []
    for key, curve in ((sweep.key, each) for sweep in find_sweeps(results, rows) for each in sweep.curves):
        leaders = [point.value for point in curve.leaders]
        for value, row, level in curve.points:
            best = (
                "unsure" if not leaders or (value in leaders and leaders[1:]) else "yes" if value in leaders else "no"
            )
            own = {"curve": curve.name, "key": key, "value": value, "best": best}
            records.append(row._asdict() | own | dict(zip(("level", "level_low", "level_high"), level, strict=True)))
    return pd.DataFrame(records, columns=COLUMNS)
