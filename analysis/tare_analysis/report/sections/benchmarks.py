"""The matrix as a table, and each benchmark's absolute values."""

import math

from tare_analysis.numerals import amount, figure, percent, span
from tare_analysis.report.answer.names import full_title, label_of
from tare_analysis.report.figures.interval_plot import Ratio, draw_interval_plots
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.summary import Row, group_by_metric
from tare_analysis.tables import Table
from tare_analysis.units import quantity
from tare_analysis.wording import shorten
from tare_model.benchmark import Better
from tare_model.intervals import Verdict

DIRECTION = "Below 100 is worse, in any unit."


def format_cell(row: Row | None) -> str:
    return f"{figure(row.relative, row.ci_low, row.ci_high)} {row.verdict_in_words}".strip() if row else ""


def build_matrix(results: Results, rows: list[Row]) -> Table:
    reference = results.reference
    cases = [name for name, case in results.cases.items() if not case.is_reference]
    lines = []
    for key, group in group_by_metric(rows).items():
        cells = {row.case: row for row in group}
        figures = (format_cell(cells.get(name)) for name in cases)
        lines.append([full_title(results, *key), *figures])
    headings = [f"% of {reference} (95% interval)", *cases]
    return Table("matrix", headings, "l" + "r" * len(cases), lines, [DIRECTION])


def format_narrow_cell(row: Row | None) -> str:
    if not row or row.is_reference or math.isnan(row.relative):
        return (quantity(row.mean, row.unit) if row.n else row.verdict) if row else ""
    interval = span(row.ci_low, row.ci_high).replace(" to ", "\u2013") if row.ci_high <= 1000 * row.ci_low else ""
    return f"{percent(row.relative)} ({interval or 'no interval'})"


def build_overview(results: Results, rows: list[Row]) -> Table:
    """Return the matrix as a paper would print it: with the reference's values, and without verdicts or the control."""
    measured = {row.case for row in rows if row.verdict != Verdict.SKIPPED and not row.is_control}
    cases = sorted(
        (name for name in results.cases if name in measured), key=lambda name: not results.cases[name].is_reference
    )
    lines = []
    for key, group in group_by_metric(rows).items():
        cells = {row.case: row for row in group}
        lines.append(
            [
                label_of(results, *key) if results.metric(*key).label else results.title(*key),
                *(format_narrow_cell(cells.get(name)) for name in cases),
            ]
        )
    notes = [f"Performance in percent of {results.reference}, with its 95% interval. {DIRECTION}"]
    if failed := [name for name in cases if any(name == platform for platform, _ in results.failed_benchmarks)]:
        notes.append(f"Rounds that failed are left out, on {', '.join(failed)}.")
    return Table("overview", ["Metric", *cases], "l" + "r" * len(cases), lines, notes)


def build_block(results: Results, benchmark: str, metrics: dict[str, list[Row]]) -> Block:
    definition, reference = results.definition(benchmark), results.reference
    marks = {
        full_title(results, benchmark, metric): [
            Ratio(row.case, row.interval, row.verdict) for row in rows if not row.is_reference
        ]
        for metric, rows in metrics.items()
    }
    lines = [
        [
            results.title(benchmark, metric) if definition.stand_in else metric,
            row.case,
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
    headings = ["Metric", "Case", "n", "Mean", "Unit", f"% of {reference}", "95% interval", "Verdict"]
    lower = [metric for metric in metrics if definition.metrics[metric].better == Better.LOWER]
    direction = f"Lower is better for {', '.join(lower)}, and higher for the rest."
    if len(lower) in (0, len(metrics)):
        direction = "Lower is better." if lower else "Higher is better."
    title, across = results.title(benchmark), f"% of {shorten(reference, 24)} (below 100 is worse)"
    return Block(
        title,
        f"{definition.description}. {direction}".lstrip(". "),
        draw_interval_plots(f"relative {benchmark}", title, across, marks, results.request.stop.margin),
        [Table(f"values {benchmark}", headings, "llrrlrrl", lines)],
    )


def build_section(results: Results, rows: list[Row]) -> Section:
    benchmarks: dict[str, dict[str, list[Row]]] = {}
    for (benchmark, metric), group in group_by_metric(rows).items():
        benchmarks.setdefault(benchmark, {})[metric] = group
    text = "The green band is the margin. An arrow marks an interval that runs off the plot."
    return Section("values", "Each benchmark", text, [build_block(results, *item) for item in benchmarks.items()])
