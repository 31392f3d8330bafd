"""Whether a stack costs the product of its layers."""

from dataclasses import dataclass

from tare_analysis.numerals import change, change_span, percent
from tare_analysis.report.figures.interval_plot import Mark, draw_interval_plots
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.stats.intervals import Estimate, Interval, Verdict
from tare_analysis.tables import Table
from tare_analysis.wording import counted, shorten

WORDS = {Verdict.EQUIVALENT: "they multiply", Verdict.SLOWER: "costs more", Verdict.FASTER: "costs less"}
HEADINGS = ["Metric", "n", "Measured", "Product", "Difference", "95% interval", "Verdict"]


@dataclass(frozen=True)
class Product:
    rounds: int
    measured: float
    predicted: float
    # The measured figure, in percent of the product.
    difference: Interval


def product(results: Results, stack: str, benchmark: str, metric: str) -> Product | None:
    """Worked out round by round, since all the ratios of a round share its native value."""
    whole = results.logs(stack, benchmark, metric)
    parts = [results.logs(layer, benchmark, metric) for layer in str(stack).split("+")]
    predicted = {n: sum(part[n] for part in parts) for n in whole if all(n in part for part in parts)}
    if not predicted:
        return None
    return Product(
        len(predicted),
        Estimate.of({n: whole[n] for n in predicted}).interval().relative,
        Estimate.of(predicted).interval().relative,
        Estimate.of({n: whole[n] - log for n, log in predicted.items()}, results.request.pilot).interval(),
    )


def build_block(results: Results, stack: str) -> tuple[Block, list[Verdict]]:
    if missing := [layer for layer in str(stack).split("+") if layer not in results.request.platforms]:
        return Block(stack, f"This needs {' and '.join(missing)} measured alone in the same run."), []
    if results.header.imported and results.is_unpaired(stack):
        return Block(stack, "This needs platforms that took turns."), []
    lines, margin = [], results.request.margin
    marks: dict[str, list[Mark]] = {}
    for benchmark, metric, _ in results.metrics():
        # From outside, only the innermost layer is started, so there is no product to expect.
        if results.definition(benchmark).outside or not (found := product(results, stack, benchmark, metric)):
            continue
        gap = found.difference
        verdict = Verdict.EMULATED if results.is_emulated(stack) else gap.verdict(margin)
        figures = [
            percent(found.measured),
            percent(found.predicted),
            change(gap.relative),
            change_span(gap.low, gap.high),
        ]
        lines.append([results.title(benchmark, metric), str(found.rounds), *figures, WORDS.get(verdict, verdict.value)])
        marks.setdefault(results.title(benchmark), []).append(Mark(metric, gap, verdict))
    if not lines:
        return Block(stack, "No round has a value for the stack and for each of its layers."), []
    drawings = draw_interval_plots(f"layers {stack}", marks, margin, f"{shorten(stack, 24)}, % of its layers' product")
    table = Table(f"layers {stack}", HEADINGS, "lrrrrrl", lines)
    return Block(stack, "", drawings, [table]), [Verdict(mark.verdict) for some in marks.values() for mark in some]


def build_section(results: Results) -> Section:
    found = [
        build_block(results, name)
        for name in results.request.platforms
        if len(name.layers) > 1 and all(name.engine_names)
    ]
    verdicts = [one for _, some in found for one in some if one != Verdict.EMULATED]
    finding = (
        f"In {counted(len(verdicts), 'comparison')} of a stack with the product of its layers, the stack matches it in "
        f"{verdicts.count(Verdict.EQUIVALENT)}, costs more in {verdicts.count(Verdict.SLOWER)} and less in "
        f"{verdicts.count(Verdict.FASTER)}. Inconclusive: {verdicts.count(Verdict.INCONCLUSIVE)}."
    )
    text = (
        "If a guest keeps 90% of native and a container 80%, the container in the guest should keep 72%. The "
        "difference is the measured figure against that product, in percent of the product."
    )
    return Section("layers", "Do layers multiply?", text, [one for one, _ in found], finding if verdicts else "")
