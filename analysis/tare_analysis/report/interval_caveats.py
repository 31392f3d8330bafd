"""What a reader must know about a run's intervals: those that are too narrow, too wide or absent."""

import math
from collections.abc import Iterator

from tare_analysis.report.answer.limits import is_too_coarse, list_judged
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_analysis.wording import listed
from tare_model.intervals import Verdict


def looks_tied(row: Row) -> bool:
    """Return whether an interval is narrower than its rounds can justify.

    Six rounds are the fewest at which a sign test holds 95%. From there on, only no width at all is suspect.
    """
    return math.isclose(row.ci_low, row.ci_high, rel_tol=1e-3 if row.n < 6 else 1e-9)


def name_figures(results: Results, rows: list[Row]) -> str:
    return listed(f"{results.title(row.benchmark, row.metric)} on {row.case}" for row in rows)


def describe_chance(results: Results, rows: list[Row]) -> Iterator[str]:
    if (count := len(list_judged(results, rows))) >= 40:
        yield (
            f"Each of these {count} intervals is at 95%. If nothing differed, about {count // 20} would "
            "still show a cost or a gain."
        )


def describe_intervals(results: Results, rows: list[Row]) -> Iterator[str]:
    advice = "Measure more rounds." if results.header.imported else "Use more --rounds."
    if results.request.stop.rounds < 2 and not results.request.sizing:
        yield f"One round gives no interval. {advice}"
    judged = [row for row in rows if not math.isnan(row.ci_low) and row.verdict != Verdict.EMULATED]
    if tied := [row for row in judged if looks_tied(row)]:
        yield (
            f"Every round gave nearly the same ratio for {name_figures(results, tied)}. Rounded values do that, and "
            f"so does chance in a few rounds, so the interval may be too narrow. {advice}"
        )
    if coarse := [row for row in list_judged(results, rows) if is_too_coarse(results, row)]:
        yield (
            f"The values of {name_figures(results, coarse)} are rounded in steps that could hide a cost of over "
            f"{results.request.stop.margin:g}%. More rounds would not help, but more digits would."
        )
    without_ratio = [row for row in rows if row.n and math.isnan(row.relative)]
    if zeros := [
        row for row in without_ratio if results.compare(row.key).rounds and not results.compare(row.key).has_ratio
    ]:
        yield (
            f"A value of zero or below has no ratio, so {name_figures(results, zeros)} "
            f"{'are' if zeros[1:] else 'is'} judged by the difference from {results.reference}."
        )
    if unpaired := [row for row in without_ratio if row not in zeros]:
        names = name_figures(results, unpaired)
        yield f"{results.reference} has no value of the same round to compare with, for {names}."
    precision = results.request.stop.precision
    # The runner's own t quantile differs by a hair.
    wide = [row for row in rows if precision and row.ci_high > row.relative * (1 + precision / 100) * (1 + 1e-9)]
    if wide and results.journal.finished:
        names = listed(results.title(row.benchmark) for row in wide)
        yield f"±{precision:g}% was not reached for {names}. `tare resume` with a larger --budget adds rounds."
