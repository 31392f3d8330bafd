"""Whether a stack costs the product of its layers."""

from collections import Counter
from dataclasses import dataclass

from tare_analysis.factors import Factor, name_scale
from tare_analysis.report.figures.interval_plot import Ratio, draw_interval_plots
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.wording import counted
from tare_model.case import Case
from tare_model.contrast import Contrast
from tare_model.intervals import Interval, Verdict
from tare_model.platform import Platform

WORDS = {Verdict.EQUIVALENT: "they multiply", Verdict.SLOWER: "costs more", Verdict.FASTER: "costs less"}
HEADINGS = ["Metric", "n", "Measured", "Product", "Difference", "95% interval", "Verdict"]


@dataclass(frozen=True)
class Product:
    rounds: int
    measured: float
    predicted: float
    # The measured figure, in percent of the product.
    difference: Interval


def list_layers(stack: Case) -> list[str]:
    """Return the names of the cases that have one of its layers alone."""
    return [stack.on_platform(Platform(layer)).name for layer in stack.platform.split("+")]


def product(results: Results, stack: Case, benchmark: str, metric: str) -> Product | None:
    """All three are of the rounds that the stack, its layers and native have, since the ratios of one share native."""
    layers = Counter(list_layers(stack))

    def weigh(whole: int, parts: int) -> Contrast:
        weights = {stack.name: whole} | {name: parts * count for name, count in layers.items()}
        return results.contrast(benchmark, metric, weights | {stack.reference: -sum(weights.values())})

    if not (gap := weigh(1, -1)).logs:
        return None
    measured, predicted = (each.ratio.interval().relative for each in (weigh(1, 0), weigh(0, 1)))
    return Product(gap.rounds, measured, predicted, gap.ratio.interval())


def build_block(results: Results, case: Case) -> tuple[Block, list[Verdict]]:
    stack = case.name
    if missing := [layer for layer in list_layers(case) if layer not in results.cases]:
        return Block(stack, f"This needs {' and '.join(missing)} measured alone in the same run."), []
    if results.header.imported and results.is_unpaired(stack):
        return Block(stack, "This needs platforms that took turns."), []
    lines, margin = [], results.request.stop.margin
    marks: dict[str, list[Ratio]] = {}
    for benchmark, metric, _ in results.metrics():
        # From outside, only the innermost layer is started, so there is no product to expect.
        if results.definition(benchmark).outside or not (found := product(results, case, benchmark, metric)):
            continue
        gap = found.difference
        verdict = Verdict.EMULATED if results.is_emulated(stack) else gap.verdict(margin)
        definition = results.metric(benchmark, metric)
        measured, predicted = (Factor.of(Interval(each), definition) for each in (found.measured, found.predicted))
        difference = Factor.of(gap, definition)
        figures = [measured.short, predicted.short, difference.short, difference.span]
        lines.append([results.title(benchmark, metric), str(found.rounds), *figures, WORDS.get(verdict, verdict.value)])
        marks.setdefault(results.title(benchmark), []).append(Ratio(metric, gap, verdict, metric=definition))
    if not lines:
        return Block(stack, "No round has a value for the stack and for each of its layers."), []
    across = name_scale([mark.metric for some in marks.values() for mark in some if mark.metric], "the product")
    drawings = draw_interval_plots(f"layers {stack}", stack, across, marks, margin)
    table = Table(f"layers {stack}", HEADINGS, "lrrrrrl", lines)
    return Block(stack, "", drawings, [table]), [Verdict(mark.verdict) for some in marks.values() for mark in some]


def build_section(results: Results) -> Section:
    found = [
        build_block(results, case)
        for case in results.cases.values()
        if len(case.platform.layers) > 1 and all(case.platform.engine_names) and not case.is_reference
    ]
    verdicts = [one for _, some in found for one in some if one != Verdict.EMULATED]
    finding = (
        f"In {counted(len(verdicts), 'comparison')} of a stack with the product of its layers, the stack matches it in "
        f"{verdicts.count(Verdict.EQUIVALENT)}, costs more in {verdicts.count(Verdict.SLOWER)} and less in "
        f"{verdicts.count(Verdict.FASTER)}. Inconclusive: {verdicts.count(Verdict.INCONCLUSIVE)}."
    )
    text = (
        "If work takes 10% longer in a guest and 20% longer in a container, it should take 32% longer in the container "
        "in the guest. The difference is the measured cost against that product."
    )
    return Section("layers", "Do layers multiply?", text, [one for one, _ in found], finding if verdicts else "")
