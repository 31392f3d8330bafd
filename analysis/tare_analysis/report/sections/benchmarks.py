"""The matrix as a table, and each benchmark's absolute values."""

from tare_analysis.numerals import amount, figure, percent, span
from tare_analysis.report.figures.interval_plot import Mark, interval_plots
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.stats.intervals import Interval
from tare_analysis.summary import Row, by_metric
from tare_analysis.tables import Table
from tare_model.platform import NATIVE


def cell_text(row: Row | None) -> str:
    return f"{figure(row.relative, row.ci_low, row.ci_high)} {row.verdict}".strip() if row else ""


def matrix(results: Results, rows: list[Row]) -> Table:
    platforms = [name for name in results.request.platforms if name != NATIVE]
    lines = []
    for (benchmark, metric), group in by_metric(rows).items():
        cells = {row.platform: row for row in group}
        lines.append([results.title(benchmark, metric), *(cell_text(cells.get(name)) for name in platforms)])
    return Table("matrix", ["% of native (95% interval)", *platforms], "l" + "r" * len(platforms), lines)


def block(results: Results, benchmark: str, metrics: dict[str, list[Row]]) -> Block:
    definition = results.definition(benchmark)
    marks = {
        results.title(benchmark, metric): [
            Mark(row.platform, Interval(row.relative, row.ci_low, row.ci_high), row.verdict)
            for row in rows
            if row.platform != NATIVE
        ]
        for metric, rows in metrics.items()
    }
    lines = [
        [
            results.title(benchmark, metric) if results.stand_in(benchmark) else metric,
            row.platform,
            str(row.n),
            amount(row.mean),
            row.unit,
            percent(row.relative),
            span(row.ci_low, row.ci_high),
            row.verdict,
        ]
        for metric, rows in metrics.items()
        for row in rows
    ]
    headings = ["Metric", "Platform", "n", "Mean", "Unit", "% of native", "95% interval", "Verdict"]
    lower = [metric for metric in metrics if definition.metrics[metric].better == "lower"]
    direction = f"Lower is better for {', '.join(lower)}, and higher for the rest."
    if len(lower) in (0, len(metrics)):
        direction = "Lower is better." if lower else "Higher is better."
    return Block(
        results.title(benchmark),
        f"{definition.description}. {direction}".lstrip(". "),
        interval_plots(f"relative {benchmark}", marks, results.request.margin),
        [Table(f"values {benchmark}", headings, "llrrlrrl", lines)],
    )


def section(results: Results, rows: list[Row]) -> Section:
    benchmarks: dict[str, dict[str, list[Row]]] = {}
    for (benchmark, metric), group in by_metric(rows).items():
        benchmarks.setdefault(benchmark, {})[metric] = group
    text = "The green band is the margin. An arrow marks an interval that runs off the plot."
    return Section("values", "Each benchmark", text, [block(results, *item) for item in benchmarks.items()])
