"""The matrix as a table, and each benchmark's absolute values."""

import math

from tare_analysis.numerals import amount, figure, percent, span
from tare_analysis.report.answer.names import find_label, full_title, label_of
from tare_analysis.report.figures.interval_plot import Mark, draw_interval_plots
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.stats.intervals import Verdict
from tare_analysis.summary import Row, group_by_metric
from tare_analysis.tables import Table
from tare_analysis.units import quantity
from tare_analysis.wording import shorten
from tare_model.benchmark import Better
from tare_model.platform import CONTROL

DIRECTION = "Below 100 is worse, in any unit."


def format_cell(row: Row | None) -> str:
    return f"{figure(row.relative, row.ci_low, row.ci_high)} {row.verdict_in_words}".strip() if row else ""


def build_matrix(results: Results, rows: list[Row]) -> Table:
    reference = results.reference
    platforms = [name for name in results.request.platforms if name != reference]
    lines = []
    for key, group in group_by_metric(rows).items():
        cells = {row.platform: row for row in group}
        figures = (format_cell(cells.get(name)) for name in platforms)
        lines.append([full_title(results, *key), *figures])
    headings = [f"% of {reference} (95% interval)", *platforms]
    return Table("matrix", headings, "l" + "r" * len(platforms), lines, [DIRECTION])


def format_narrow_cell(row: Row | None) -> str:
    if not row or math.isnan(row.relative):
        return (quantity(row.mean, row.unit) if row.n else row.verdict) if row else ""
    interval = span(row.ci_low, row.ci_high).replace(" to ", "\u2013") if row.ci_high <= 1000 * row.ci_low else ""
    return f"{percent(row.relative)} ({interval or 'no interval'})"


def build_overview(results: Results, rows: list[Row]) -> Table:
    """Return the matrix as a paper would print it: with the reference's values, and without verdicts or the control."""
    reference = results.reference
    measured = {row.platform for row in rows if row.verdict != Verdict.SKIPPED} - {reference, CONTROL}
    platforms = [name for name in results.request.platforms if name in measured]
    lines = []
    for key, group in group_by_metric(rows).items():
        cells = {row.platform: row for row in group}
        own = cells.get(reference)
        lines.append(
            [
                label_of(results, *key) if find_label(results, *key) else results.title(*key),
                quantity(own.mean, own.unit) if own and own.n else "",
                *(format_narrow_cell(cells.get(name)) for name in platforms),
            ]
        )
    notes = [f"Performance in percent of {reference}, with its 95% interval. {DIRECTION}"]
    if failed := [name for name in platforms if any(name == platform for platform, _ in results.failed_benchmarks)]:
        notes.append(f"Rounds that failed are left out, on {', '.join(failed)}.")
    return Table("overview", ["Metric", reference, *platforms], "l" + "r" * (1 + len(platforms)), lines, notes)


def build_block(results: Results, benchmark: str, metrics: dict[str, list[Row]]) -> Block:
    definition, reference = results.definition(benchmark), results.reference
    marks = {
        full_title(results, benchmark, metric): [
            Mark(row.platform, row.interval, row.verdict) for row in rows if row.platform != reference
        ]
        for metric, rows in metrics.items()
    }
    lines = [
        [
            results.title(benchmark, metric) if definition.stand_in else metric,
            row.platform,
            str(row.n),
            amount(row.mean),
            row.unit,
            percent(row.relative),
            span(row.ci_low, row.ci_high),
            row.verdict_in_words,
        ]
        for metric, rows in metrics.items()
        for row in rows
    ]
    headings = ["Metric", "Platform", "n", "Mean", "Unit", f"% of {reference}", "95% interval", "Verdict"]
    lower = [metric for metric in metrics if definition.metrics[metric].better == Better.LOWER]
    direction = f"Lower is better for {', '.join(lower)}, and higher for the rest."
    if len(lower) in (0, len(metrics)):
        direction = "Lower is better." if lower else "Higher is better."
    axis_title = f"% of {shorten(reference, 24)} (below 100 is worse)"
    return Block(
        results.title(benchmark),
        f"{definition.description}. {direction}".lstrip(". "),
        draw_interval_plots(f"relative {benchmark}", marks, results.request.margin, axis_title),
        [Table(f"values {benchmark}", headings, "llrrlrrl", lines)],
    )


def build_section(results: Results, rows: list[Row]) -> Section:
    benchmarks: dict[str, dict[str, list[Row]]] = {}
    for (benchmark, metric), group in group_by_metric(rows).items():
        benchmarks.setdefault(benchmark, {})[metric] = group
    text = "The green band is the margin. An arrow marks an interval that runs off the plot."
    return Section("values", "Each benchmark", text, [build_block(results, *item) for item in benchmarks.items()])
