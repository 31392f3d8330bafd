"""The energy that each platform needs for the same work."""

import math

from tare_analysis.factors import Factor
from tare_analysis.numerals import amount
from tare_analysis.report.sections.section import Block
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_model.benchmark import Better
from tare_model.intervals import Estimate

HEADINGS = ["Metric", "Meter", "Case", "n", "Energy, J", "Against the reference", "95% interval"]
# By benchmark, meter and case: the logarithm of each round's mean power.
Powers = dict[tuple[str, str], dict[str, dict[int, float]]]


def collect_powers(results: Results) -> Powers:
    powers: Powers = {}
    for sample in results.measurements:
        if not (usage := sample.usage) or not usage.seconds:
            continue
        for meter, joules in usage.joules.items():
            if joules > 0:
                rounds = powers.setdefault((sample.benchmark, meter), {}).setdefault(sample.case, {})
                rounds[sample.round] = math.log(joules / usage.seconds)
    return powers


def find_speed_metric(results: Results, benchmark: str) -> str | None:
    """Return the benchmark's first metric, if it says how fast work is done. A latency or a size does not."""
    definition = results.definition(benchmark)
    name, metric = next(iter(definition.metrics_at(results.request.scale).items()))
    tells_speed = metric.better == Better.HIGHER or metric.unit == "s"
    return name if tells_speed and not definition.application else None


def build_block(results: Results) -> Block | None:
    lines, failed = [], []
    for (benchmark, meter), powers in collect_powers(results).items():
        if not (metric := find_speed_metric(results, benchmark)):
            continue
        for case in (each for each in results.cases if not results.is_unpaired(each)):
            speeds, own = results.compare((case, benchmark, metric)).logs, powers.get(case, {})
            reference = powers.get(results.cases[case].reference, {})
            joules = {
                number: own[number] - speeds[number] for number in speeds if number in own and number in reference
            }
            if results.has_failed(case, benchmark):
                failed.append(case)
            if not joules:
                continue
            gains = {number: reference[number] - level for number, level in joules.items()}
            factor = Factor.of(Estimate.of(gains, results.request.stop.pilot).interval())
            cost = ["", ""] if results.cases[case].is_reference else [factor.short, factor.span]
            mean = amount(math.exp(Estimate.of(joules).mean))
            titles = [results.title(benchmark, metric), meter, results.case_title(case)]
            lines.append([*titles, str(len(joules)), mean, *cost])
    text = (
        f"The unit of work is what {results.reference} does in one second. Its energy is the mean power over the whole "
        "run of the tool, times the time that the platform needs for that work."
    )
    if failed:
        text += f" Rounds that failed are left out, with their energy, on {', '.join(dict.fromkeys(failed))}."
    table = Table("energy for the same work", HEADINGS, "lllrrrr", lines)
    return Block("Energy for the same work", text, tables=[table]) if lines else None
