"""A paper's scorecard, and our figures beside the published ones."""

import math

from tare_analysis.claims import Score
from tare_analysis.numerals import percent, span
from tare_analysis.report.figures.interval_plot import Ratio, draw_interval_plots
from tare_analysis.report.sections.scorecard import build_scorecard, sum_up
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_analysis.tables import Table
from tare_model.intervals import Interval, Position, Verdict
from tare_model.measured import Key
from tare_model.study import Paper

# From its low end to its high. A wider interval agrees with any figure that the papers have.
WIDEST = 1.5
HEADINGS = ["Source", "Metric", "Platform", "Theirs", "Published", "Ours", "95% interval", "Published is"]


def standing(row: Row | None, low: float, high: float) -> str:
    """Where a published figure, or range, lies in relation to our interval."""
    if not row or not row.n:
        return "not measured"
    if row.verdict == Verdict.EMULATED:
        return "not comparable: emulated"
    if math.isnan(row.ci_low):
        return "not comparable: no interval"
    if words := {Position.ABOVE: "below", Position.BELOW: "above"}.get(row.interval.position(low, high)):
        return words
    if row.ci_high > WIDEST * row.ci_low:
        return "cannot tell: wide interval"
    return "inside" if row.ci_low <= low and high <= row.ci_high else "overlaps"


def build_block(results: Results, ours: dict[Key, Row], name: str, paper: Paper) -> Block:
    lines = []
    marks: dict[str, list[Ratio]] = {}
    for one in (one for one in paper.figures if one.hardware == name):
        row = ours.get((one.platform, one.benchmark, one.metric))
        interval = Interval(row.relative, row.ci_low, row.ci_high) if row else Interval()
        title, low, high = results.title(one.benchmark, one.metric), one.low, one.high
        where = standing(row, low, high)
        published = percent(low) if low == high else f"{percent(low)} to {percent(high)}"
        figures = [published, percent(interval.relative), span(interval.low, interval.high)]
        lines.append([one.source, title, one.platform, one.theirs, *figures, where])
        if row:
            marks.setdefault(title, []).append(Ratio(one.platform, interval, row.verdict, (low, high)))
    hardware = paper.hardware[name]
    margin = results.request.stop.margin
    drawings = draw_interval_plots(f"paper {name}", f"Ours beside {name}", "% of native", marks, margin)
    lines.sort(key=lambda line: bool(line[-1] == "not measured"))
    machine, scale = results.header.machine, results.request.scale
    text = f"Theirs: {hardware.description}. Ours: {machine.cpu}, {machine.cpus} CPUs, at {scale} scale."
    # A figure with no host holds for all of the paper's machines.
    elsewhere = hardware.host not in (None, results.request.host)
    table = Table(f"paper {name}", HEADINGS, "llllrrrl", lines)
    return Block(name, text, drawings, [table], folded=elsewhere)


def build_section(results: Results, rows: list[Row], scores: list[Score]) -> Section:
    paper = results.request.paper or Paper()
    ours = {(row.case, row.benchmark, row.metric): row for row in rows}
    names = dict.fromkeys(figure.hardware for figure in paper.figures)
    blocks = sorted((build_block(results, ours, name, paper) for name in names), key=lambda block: block.folded)
    if scores:
        blocks.insert(0, build_scorecard(results, scores))
    text = (
        f"{paper.citation.rstrip('.')}. For each published figure, the last column says where it lies in relation to "
        "our interval. That interval holds only this run's noise: other hardware, versions and parameters move a "
        "figure too."
    )
    return Section("paper", "Against the paper", text, blocks, sum_up(scores) if scores else "")
