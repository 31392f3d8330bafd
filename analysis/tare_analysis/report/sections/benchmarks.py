"""The matrix as a table, and each benchmark's values."""

from collections.abc import Iterable, Mapping

from tare_analysis.factors import TIMES, name_difference, name_scale
from tare_analysis.report.answer.costs import Cost
from tare_analysis.report.answer.names import full_title, label_of
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.figures.interval_plot import Ratio, draw_interval_plots
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.wording import shorten
from tare_model.benchmark import Better
from tare_model.intervals import Verdict

# By benchmark and metric, and then by case.
Cells = Mapping[tuple[str, str], Mapping[str, Cost]]


def explain_costs(cells: Cells, reference: str) -> str:
    """Return the key to a table of costs."""
    kinds = {cost.factor.is_time for costs in cells.values() for cost in costs.values()}
    text = f"A cost is how long the same work takes against {reference}: +3% is 3% longer, and 2{TIMES} twice as long."
    if False not in kinds:
        return text
    return f"{text} For what is neither a time nor a rate, it is how high the value is."


def format_cell(cost: Cost | None) -> str:
    if not cost or (cost.row.is_reference and cost.row.n):
        return cost.amount if cost else ""
    size, ends = cost.cell
    return " ".join(filter(None, [size, ends and f"({ends})", cost.row.verdict_in_words]))


def build_matrix(results: Results, cells: Cells) -> Table:
    cases = [name for name, case in results.cases.items() if not case.is_reference]
    lines = [
        [full_title(results, *key), *(format_cell(costs.get(name)) for name in cases)] for key, costs in cells.items()
    ]
    headings = [f"Cost against {results.reference} (95% interval)", *cases]
    return Table("matrix", headings, "l" + "r" * len(cases), lines, [explain_costs(cells, results.reference)])


def format_narrow_cell(cost: Cost | None) -> str:
    if not cost or cost.row.is_reference or not cost.factor.short:
        return (cost.amount or cost.row.verdict) if cost else ""
    return f"{cost.cell[0]} ({cost.cell[1] or 'no interval'})"


def build_overview(results: Results, cells: Cells) -> Table:
    """Return the matrix as a paper would print it: with the reference's values, and without verdicts or the control."""
    rows = (cost.row for costs in cells.values() for cost in costs.values())
    measured = {row.case for row in rows if row.verdict != Verdict.SKIPPED and not row.is_control}
    cases = sorted(
        (name for name in results.cases if name in measured), key=lambda name: not results.cases[name].is_reference
    )
    lines = [
        [
            label_of(results, *key) if results.metric(*key).label else results.title(*key),
            *(format_narrow_cell(costs.get(name)) for name in cases),
        ]
        for key, costs in cells.items()
    ]
    notes = [f"{explain_costs(cells, results.reference)} The ranges are 95% intervals."]
    if failed := [name for name in cases if any(name == platform for platform, _ in results.failed_benchmarks)]:
        notes.append(f"Rounds that failed are left out, on {', '.join(failed)}.")
    return Table("overview", ["Metric", *cases], "l" + "r" * len(cases), lines, notes)


def are_differences(costs: Iterable[Cost]) -> bool:
    """Return whether their cells have what each adds to the reference, so that their chart must too."""
    drawn = [cost for cost in costs if cost.factor.short and not cost.row.is_reference]
    return bool(drawn) and all(cost.difference for cost in drawn)


def make_ratio(cost: Cost, is_difference: bool) -> Ratio:
    difference = cost.difference if is_difference else None
    return Ratio(cost.case, cost.row.interval, cost.row.verdict, metric=cost.metric, difference=difference)


def draw_metrics(results: Results, benchmark: str, metrics: dict[str, list[Cost]]) -> list[Drawing]:
    """Metrics share a plot if they can share its axis."""
    reference, plots = shorten(results.reference, 18), dict[str, dict[str, list[Ratio]]]()
    factors = name_scale([costs[0].metric for costs in metrics.values() if not are_differences(costs)], reference)
    for metric, costs in metrics.items():
        is_difference = are_differences(costs)
        marks = [make_ratio(cost, is_difference) for cost in costs if not cost.row.is_reference]
        across = name_difference(costs[0].metric, reference) if is_difference else factors
        plots.setdefault(across, {})[full_title(results, benchmark, metric)] = marks
    name, title, margin = f"relative {benchmark}", results.title(benchmark), results.request.stop.margin
    return [
        sheet for across, marks in plots.items() for sheet in draw_interval_plots(name, title, across, marks, margin)
    ]


def build_block(results: Results, benchmark: str, metrics: dict[str, list[Cost]]) -> Block:
    definition = results.definition(benchmark)
    lines = [
        [
            results.title(benchmark, metric) if definition.stand_in else metric,
            cost.case,
            str(cost.rounds),
            cost.amount,
            *(("", "") if cost.row.is_reference else cost.cell),
            cost.row.verdict_in_words,
        ]
        for metric, costs in metrics.items()
        for cost in costs
    ]
    headings = ["Metric", "Case", "Rounds", "Value", "Cost", "95% interval", "Verdict"]
    lower = [metric for metric in metrics if definition.metrics[metric].better == Better.LOWER]
    direction = f"A lower value is better for {', '.join(lower)}, and a higher one for the rest."
    if len(lower) in (0, len(metrics)):
        direction = f"A {'lower' if lower else 'higher'} value is better."
    return Block(
        results.title(benchmark),
        f"{definition.description}. {direction}".lstrip(". "),
        draw_metrics(results, benchmark, metrics),
        [Table(f"values {benchmark}", headings, "llrrrrl", lines)],
    )


def build_section(results: Results, cells: Cells) -> Section:
    benchmarks: dict[str, dict[str, list[Cost]]] = {}
    for (benchmark, metric), costs in cells.items():
        benchmarks.setdefault(benchmark, {})[metric] = list(costs.values())
    text = (
        "A cost is from the rounds that a case shares with its reference, and its value is the reference's geometric "
        "mean at that cost. The green band is the margin. An arrow marks an interval that runs off the plot."
    )
    return Section("values", "Each benchmark", text, [build_block(results, *item) for item in benchmarks.items()])
