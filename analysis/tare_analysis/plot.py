"""The interval plot of one metric."""

import io
import math

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from tare_analysis.intervals import Verdict
from tare_runner.plan import BASELINE

COLOURS = {Verdict.SLOWER: "#b3401a", Verdict.FASTER: "#1f62b0", Verdict.EQUIVALENT: "#1d7a4a"}
# Text stays text, and ids do not change between runs.
STYLE = {"svg.fonttype": "none", "font.size": 9, "text.parse_math": False}


def interval_plot(rows: pd.DataFrame, margin: float, name: str) -> str:
    """Returns SVG for use inside HTML, or nothing when no platform can be compared."""
    rows = rows[(rows["platform"] != BASELINE) & rows["relative"].notna()]
    if rows.empty:
        return ""
    with matplotlib.style.context(["default", STYLE | {"svg.hashsalt": name}]):
        height = 0.55 + 0.24 * len(rows)
        figure = Figure(figsize=(5.6, height))
        axes = figure.add_axes((0.27, 0.45 / height, 0.69, 1 - 0.5 / height))
        axes.axvspan(100 - margin, 100 + margin, color="#e8eee9", linewidth=0)
        axes.axvline(100, color="#444", linewidth=0.8)
        for place, row in enumerate(rows.itertuples()):
            colour = COLOURS.get(row.verdict, "#6b6b6b")
            if not math.isnan(row.ci_low):
                axes.plot([row.ci_low, row.ci_high], [place, place], color=colour, linewidth=2)
            axes.plot(row.relative, place, "o", color=colour, markersize=5)
        low, high = axes.get_xlim()
        if low <= 0 or high / low > 10:
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.set_yticks(
            range(len(rows)),
            [f"{one.platform}{' (emulated)' * (one.verdict == Verdict.EMULATED)}" for one in rows.itertuples()],
        )
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_xlabel("% of native (below 100 is worse)")
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return "<svg" + svg.getvalue().partition("<svg")[2]
