"""The gate's result as Markdown, for a pull request."""

import math
import os.path
from collections import Counter
from collections.abc import Sequence

from tare_analysis import numerals
from tare_analysis.gate.changes import Change, Outcome
from tare_analysis.gate.comparison import Comparison
from tare_analysis.tables import Table, markdown_text
from tare_analysis.wording import counted, join_with_and, listed, shorten

# The tables fit in a comment on GitHub with this many rows each.
MOST_ROWS, MOST_FAILURE_ROWS = 100, 20


def name_case(change: Change) -> str:
    return f"{change.case} (emulated)" if change.is_emulated else change.case


def name_metric(change: Change, comparison: Comparison) -> str:
    return f"{change.host}: {change.title}" if comparison.pairs[1:] else change.title


def format_changes(changes: Sequence[Change], comparison: Comparison) -> str:
    has_values = any(change.absolute or change.is_difference for change in changes)
    unit = "" if has_values else f", % of {comparison.reference}"

    def show(change: Change, number: float) -> str:
        if math.isnan(number):
            return ""
        if change.is_difference:
            gap = f"{numerals.amount(abs(number))} {change.unit}".rstrip()
            return f"{gap} {'less' if number < 0 else 'more'} than {comparison.reference}"
        if change.absolute:
            return f"{numerals.amount(number)} {change.unit}".rstrip()
        return numerals.percent(number) + (f"% of {comparison.reference}" if has_values else "")

    rows = [
        [
            name_metric(change, comparison),
            name_case(change),
            show(change, change.old),
            show(change, change.new),
            numerals.change(change.interval.relative),
            numerals.change_span(change.interval.low, change.interval.high),
            change.outcome.value,
        ]
        for change in changes[:MOST_ROWS]
    ]
    headings = ["Metric", "Case", f"Old{unit}", f"New{unit}", "Change", "Interval", "Outcome"]
    rest = Counter(change.outcome for change in changes[MOST_ROWS:])
    notes = [f"Not shown: {', '.join(f'{count} {outcome}' for outcome, count in rest.items())}."] if rest else []
    return Table("changes", headings, "llrrrrl", rows, notes).markdown()


def format_failures(comparison: Comparison) -> list[str]:
    titles: dict[tuple[str, str, str], list[str]] = {}
    for change in comparison.changes:
        for cause, count in Counter(change.failures.values()).items():
            key = name_case(change), f"{count} of {change.rounds}", shorten(cause, 200)
            titles.setdefault(key, []).append(name_metric(change, comparison))
    if not (rows := [[listed(names), *key] for key, names in titles.items()]):
        return []
    left_out = len(rows[MOST_FAILURE_ROWS:])
    notes = [f"Not shown: {left_out} more. The new run's problems.csv has all."] if left_out else []
    table = Table("failures", ["Metric", "Case", "Rounds", "Cause"], "llrl", rows[:MOST_FAILURE_ROWS], notes)
    return ["#### Failures in the new run\n", table.markdown()]


def cut_to_difference(old: str, new: str) -> list[str]:
    """Return two texts, cut down to where they begin to differ if they are long."""
    start = max(0, len(os.path.commonprefix([old, new])) - 20) if max(len(old), len(new)) > 100 else 0
    return [("…" if start else "") + shorten(text[start:], 100) for text in (old, new)]


def format_set_up(comparison: Comparison) -> str:
    if not (rows := [[name, *cut_to_difference(*values)] for name, *values in comparison.list_set_up_changes()]):
        return "None was recorded.\n"
    left_out = len(rows[MOST_ROWS:])
    notes = [f"Not shown: {left_out} more. tare report OLD NEW --out DIR has all."] if left_out else []
    return Table("set-up", ["What", "Old", "New"], "lll", rows[:MOST_ROWS], notes).markdown()


def write_heading(comparison: Comparison, figures: int) -> str:
    regressions = comparison.count(Outcome.REGRESSED) + comparison.count(Outcome.LOST)
    failures = comparison.count(Outcome.FAILED)
    parts = [counted(count, noun) for count, noun in ((regressions, "regression"), (failures, "new failure")) if count]
    if not_held := len(comparison.failing) - regressions - failures:
        parts.append(f"{counted(not_held, 'figure')} not shown to hold")
    if parts:
        return join_with_and(parts)
    if unsure := comparison.count(Outcome.UNSURE):
        return f"no regression found, but {unsure} of {counted(figures, 'figure')} too noisy to tell"
    return "no regression found"


def write_comment(comparison: Comparison) -> str:
    counts = Counter(change.outcome for change in comparison.changes if change.benchmark is not None)
    failing = comparison.failing
    others = [change for change in comparison.changes if not change.fails(comparison.rules.require_held)]
    parts = [
        f"### Tare: {write_heading(comparison, counts.total())}\n",
        f"Allowed loss: {comparison.rules.max_loss:g}%. Of {counted(counts.total(), 'figure')}: "
        f"{', '.join(f'{count} {outcome}' for outcome, count in counts.items())}. "
        "A negative change is worse, and the intervals hold together at 95%.\n",
    ]
    if failing:
        parts.append(format_changes(failing, comparison))
    if lines := [f"- {markdown_text(line)}\n" for line in comparison.list_cautions()]:
        parts.append("".join(lines))
    parts += format_failures(comparison)
    if others:
        opening = f"<details><summary>{counted(len(others), 'other figure' if failing else 'figure')}</summary>"
        parts.append(f"{opening}\n\n{format_changes(others, comparison)}\n</details>\n")
    return "\n".join([*parts, "#### Changes in the set-up\n", format_set_up(comparison)])
