"""Says where a sweep is best and where it costs most, and tabulates its points."""

import itertools
from collections.abc import Iterator, Sequence

from tare_analysis.curves import Curve, Point, Sweep, find_bend, is_latency_by_rate
from tare_analysis.factors import describe_factors
from tare_analysis.numerals import rough_percent
from tare_analysis.report.answer.comparisons import SURE, describe_briefly, describe_comparison, describe_ends
from tare_analysis.report.answer.costs import Standing, make_cost
from tare_analysis.report.answer.names import MOST_NAMES, full_title, name_few, shorten_case
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.report.sweeps.chart import draw_curves
from tare_analysis.report.sweeps.effects import describe_effects
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.units import is_speed, quantity, quantity_range
from tare_analysis.wording import listed

MOST_SENTENCES = 3
NO_BEST = "No point can be called the best."


def name_points(results: Results, sweep: Sweep, points: Sequence[Point]) -> str:
    """Return words such as "n=2 or 3", or of several keys, "n=2 with m=1, or n=3 with m=1"."""
    if not sweep.keys[1:]:
        *others, last = (point.value for point in points)
        return f"{sweep.key}={', '.join(others)} or {last}" if others else f"{sweep.key}={last}"
    settings = (results.cases[point.row.case].point for point in points)
    return ", or ".join(" with ".join(f"{key}={each[key]}" for key in sweep.keys) for each in settings)


def name_curves(results: Results, sweep: Sweep, curves: Sequence[Curve]) -> str:
    if len(curves) == len(sweep.curves) > MOST_NAMES:
        return "every curve"
    return name_few([shorten_case(results, curve.name) for curve in curves])


def describe_leaders(results: Results, sweep: Sweep) -> Iterator[str]:
    """Curves that have the same best points share a sentence."""
    unit, groups = results.metric(sweep.benchmark, sweep.metric).unit, dict[tuple[str, ...], list[Curve]]()
    # A tie of all the points names none, and a long one of several keys cannot be read.
    most = MOST_NAMES if sweep.keys[1:] else len(sweep.values)
    for curve in (curve for curve in sweep.curves if 0 < len(curve.leaders) <= min(most, len(curve.points) - 1)):
        groups.setdefault(tuple(point.value for point in curve.points if point in curve.leaders), []).append(curve)
    for values, curves in list(groups.items())[:MOST_SENTENCES]:
        best = "The fastest" if is_speed(unit) else "The best"
        best += f" for {name_curves(results, sweep, curves)}" if sweep.curves[1:] else ""
        points = name_points(results, sweep, [point for point in curves[0].points if point.value in values])
        if values[1:]:
            yield f"{best} is {points}, which cannot be told apart."
        else:
            levels = quantity_range([curve.leaders[0].level.typical for curve in curves], unit)
            yield f"{best} is {points}, at {levels}."


def describe_bends(results: Results, sweep: Sweep) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for name, points, _ in sweep.curves:
        words = f"is not seen to bend up to {points[-1].value}"
        if bend := find_bend(results, points):
            words = f"bends between {points[points.index(bend) - 1].value} and {bend.value}"
        groups.setdefault(words, []).append(shorten_case(results, name))
    for words, names in list(groups.items())[:MOST_SENTENCES]:
        yield f"For {name_few(names)}, it {words} requests a second."


def describe_costs(results: Results, sweep: Sweep) -> Iterator[str]:
    costs = [make_cost(results, point.row) for point in sweep.points if not point.row.is_reference]
    if sure := [cost for cost in costs if cost.standing in SURE]:
        # The near end of each interval counts, so that noise does not lead. A loss comes before a gain.
        largest = max(sure, key=lambda cost: (cost.standing == Standing.WORSE, cost.sure_size))
        yield describe_comparison(largest)
        if (alike := [cost for cost in sure if cost.standing == largest.standing])[1:]:
            kind = "cost" if largest.standing == Standing.WORSE else "gain"
            where = f"All {len(costs)} points" if len(alike) == len(costs) else f"{len(alike)} of {len(costs)} points"
            has_ratios = not any(cost.difference for cost in alike)
            sizes = f": {describe_factors([cost.factor for cost in alike])}" if has_ratios else ""
            yield f"{where} have a sure {kind}{sizes}."
    elif costs and all(cost.standing == Standing.SAME for cost in costs):
        yield f"No point differs from {results.reference} by over {results.request.stop.margin:g}%."
    elif any(cost.standing == Standing.OPEN for cost in costs):
        yield f"No point surely differs from {results.reference}."


def answer_sweep(results: Results, sweep: Sweep) -> str:
    """Under a load, that is where the latency bends. Otherwise it is the largest cost, or else what the keys do."""
    bends = describe_bends(results, sweep) if is_latency_by_rate(results, sweep) else ()
    others = (describe(results, sweep) for describe in (describe_costs, describe_effects, describe_leaders))
    return next(itertools.chain(bends, *others), NO_BEST)


def describe_sweep(results: Results, sweep: Sweep) -> str:
    describe_shape = describe_bends if is_latency_by_rate(results, sweep) else describe_leaders
    sentences = [*describe_effects(results, sweep), *describe_shape(results, sweep), *describe_costs(results, sweep)]
    if failed := [point.row.case for point in sweep.points if results.has_failed(*point.row.key[:2])]:
        sentences.append(f"Rounds failed in {listed(shorten_case(results, name) for name in failed)}.")
    return " ".join(sentences) or NO_BEST


def format_point(results: Results, point: Point | None) -> str:
    if not point or not point.row.n:
        return point.row.verdict if point else ""
    (typical, low, high), metric = point.level, results.metric(*point.row.key[1:])
    text = quantity(typical, metric.unit)
    if typical and high >= low:
        text += f" ±{rough_percent(100 * (high - typical) / abs(typical))}%"
    return text if point.row.is_reference else f"{text}, {describe_briefly(make_cost(results, point.row))}"


def list_columns(results: Results, sweep: Sweep) -> list[list[str]]:
    """Return the terminal's table: the swept values, and then a column for each curve. Each begins with its heading."""
    columns = [[", ".join(sweep.keys), *sweep.values]]
    for curve in sweep.curves:
        points = {point.value: point for point in curve.points}
        columns.append(
            [shorten_case(results, curve.name), *(format_point(results, points.get(x)) for x in sweep.values)]
        )
    return columns


def build_block(results: Results, sweep: Sweep) -> Block:
    metric, lines = results.metric(sweep.benchmark, sweep.metric), []
    for name, (value, row, level) in ((curve.name, point) for curve in sweep.curves for point in curve.points):
        cost = make_cost(results, row)
        words = "" if row.is_reference else describe_briefly(cost)
        words += f" ({describe_ends(cost)})" if cost.standing in SURE else ""
        typical = quantity(level.typical, metric.unit) if row.n else row.verdict
        ends = quantity_range([level.low, level.high], metric.unit) if level.high >= level.low else ""
        lines.append([name, value, str(cost.rounds), typical, ends, words])
    title = f"{full_title(results, sweep.benchmark, sweep.metric)}, by {sweep.key}"
    headings = [
        results.title(sweep.benchmark),
        sweep.key,
        "Rounds",
        "Value",
        "95% interval",
        f"Against {results.reference}",
    ]
    table = Table(f"curves {sweep.benchmark} {sweep.metric} by {sweep.key}", headings, "lrrrrl", lines)
    return Block(title, describe_sweep(results, sweep), draw_curves(results, sweep), [table])


def build_section(results: Results, sweeps: Sequence[Sweep]) -> Section:
    text = "Values are geometric means. A point is called the best only if it surely beats every other on its curve."
    return Section("curves", "Curves", text, [build_block(results, sweep) for sweep in sweeps])
