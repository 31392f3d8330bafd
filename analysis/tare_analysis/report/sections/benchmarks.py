"""The matrix as a table, and each benchmark's absolute values."""

from tare_analysis.numerals import amount, figure, percent, span
from tare_analysis.report.figures.interval_plot import Mark, draw_interval_plots
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.summary import Row, group_by_metric
from tare_analysis.tables import Table
from tare_analysis.wording import shorten
from tare_model.benchmark import Better


def format_cell(row: Row | None) -> str:
    return f"{figure(row.relative, row.ci_low, row.ci_high)} {row.verdict_in_words}".strip() if row else ""


def build_matrix(results: Results, rows: list[Row]) -> Table:
    platforms = [name for name in results.request.platforms if name != results.reference]
    lines = []
    for (benchmark, metric), group in group_by_metric(rows).items():
        cells = {row.platform: row for row in group}
        lines.append([results.title(benchmark, metric), *(format_cell(cells.get(name)) for name in platforms)])
    return Table("matrix", [f"% of {results.reference} (95% interval)", *platforms], "l" + "r" * len(platforms), lines)


def build_block(results: Results, benchmark: str, metrics: dict[str, list[Row]]) -> Block:
    definition, reference = results.definition(benchmark), results.reference
    marks = {
        results.title(benchmark, metric): [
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
