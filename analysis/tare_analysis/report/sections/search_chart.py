"""Draws the steps of `tare size`: what each value of a setting gave, against the target."""

import math

import pandas as pd

from tare_analysis.report.figures.drawing import GREEN, INK, ORANGE, QUIET, WIDTH, Drawing, Line
from tare_analysis.report.sweeps.chart import PANEL, choose_axis, in_readable_unit, place_values
from tare_model.sizing import FAILS, HOLDS, RATE, UNSURE, Goal

COLOURS = {HOLDS: GREEN, UNSURE: QUIET, FAILS: ORANGE}
AXIS_TITLES = {RATE: "requests a second", "cpus": "CPUs", "memory": "MiB of memory"}


def draw_search(steps: pd.DataFrame, goal: Goal, unit: str) -> Drawing:
    """`steps` are the rows of sizing.csv for one platform, setting and metric."""
    platform, setting = steps["platform"].iloc[0], steps["setting"].iloc[0]
    values = [value.removesuffix("m") for value in steps["value"]]
    across, places, _ = place_values(values)
    levels = list(zip(steps["measured"], steps["ci_low"], steps["ci_high"], strict=True))
    up, title = in_readable_unit(choose_axis([*levels, [goal.limit]], [0], PANEL), unit)
    lines = [Line([(across.low, goal.limit), (across.high, goal.limit)], INK, 1)]
    for value, (level, *ends), verdict in zip(values, levels, steps["verdict"], strict=True):
        x, colour = places[value], COLOURS[verdict]
        # A step whose rounds failed has no value, so an upright line marks it.
        ends = [up.low, up.high] if math.isnan(level) else ends
        lines += [Line([(x, end) for end in ends], colour), Line([(x, level)], colour, 4)]
    shapes = [
        *across.across(PANEL, AXIS_TITLES[setting], {place: value for value, place in places.items()}),
        *up.plot(across, title, lines),
    ]
    drawing = Drawing(f"search {platform} {goal.metric} by {setting}", WIDTH, PANEL + 26, shapes)
    return drawing.with_title(f"{goal.metric} on {platform}, with 95% intervals", {"target": INK} | COLOURS)
