"""The gate's result as Markdown, for a pull request."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from tare_analysis.factors import Factor, find_factor, format_percent
from tare_analysis.gate.changes import Change, Outcome
from tare_analysis.gate.comparison import Comparison
from tare_analysis.report.explanation.commands import list_commands
from tare_analysis.results import Results
from tare_analysis.summary import list_rows
from tare_analysis.tables import Table, markdown_text
from tare_analysis.units import quantity
from tare_analysis.wording import counted, cut_to_difference, join_with_and, listed, one_line, shorten
from tare_model.intervals import Interval
from tare_model.setup import Topic

# The tables fit in a comment on GitHub with this many rows each.
MOST_ROWS, MOST_FAILURE_ROWS = 100, 20
MOST_NOTES = 3
LEGEND = "In the table, +3% is 3% longer. The intervals hold together at 95%."


def name_case(change: Change) -> str:
    return f"{change.case} (emulated)" if change.is_emulated else change.case


def name_metric(change: Change, comparison: Comparison) -> str:
    return f"{change.host}: {change.title}" if comparison.pairs[1:] else change.title


def format_changes(changes: Sequence[Change], comparison: Comparison) -> str:
    has_values = any(change.absolute or change.is_difference for change in changes)
    unit = "" if has_values else f", against {comparison.reference}"

    def show(change: Change, number: float) -> str:
        if math.isnan(number):
            return ""
        if change.is_difference:
            gap = quantity(abs(number), change.definition.unit)
            return f"{gap} {'less' if number < 0 else 'more'} than {comparison.reference}"
        if change.absolute:
            return quantity(number, change.definition.unit)
        factor = Factor.of(Interval(number), change.definition)
        return f"{factor.words} {factor.link} {comparison.reference}" if has_values else factor.short

    rows = [
        [
            name_metric(change, comparison),
            name_case(change),
            show(change, change.old),
            show(change, change.new),
            change.factor.short,
            change.factor.span,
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


def format_set_up(comparison: Comparison) -> str:
    """What only follows from another change, such as a command's store paths, is left to the report."""
    changes = comparison.list_set_up_changes(leave_out=Topic.INCIDENTAL)
    if not (rows := [[name, *cut_to_difference(old, new)] for name, old, new in changes]):
        return "No change in the set-up was recorded.\n"
    left_out = len(rows[MOST_ROWS:])
    notes = [f"Not shown: {left_out} more. tare report OLD NEW --out DIR has all."] if left_out else []
    table = Table("set-up", ["What", "Old", "New"], "lll", rows[:MOST_ROWS], notes)
    return fold(f"{counted(len(rows), 'change')} in the set-up", table.markdown())


def fold(summary: str, text: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{text}\n</details>\n"


def format_notes(notes: Iterable[str]) -> str:
    lines = [f"- {markdown_text(note)}\n" for note in dict.fromkeys(notes)]
    rest = lines[MOST_NOTES:]
    return "".join(lines[:MOST_NOTES]) + ("\n" + fold(counted(len(rest), "more note"), "".join(rest)) if rest else "")


def format_way_to_cause(results: Results, case: str, benchmark: str | None) -> str:
    command = list_commands(results, list_rows(results)).get((case, benchmark or ""))
    # An indented block is code whatever it holds.
    return f"To find the cause:\n\n    {one_line(command)}\n" if command else ""


def describe_limit(max_loss: float) -> str:
    longer = format_percent(100 * find_factor(100 - max_loss) - 100)
    return f"The allowed loss is {max_loss:g}%, at which the same work takes {longer}% longer."


def describe_worst(comparison: Comparison) -> list[str]:
    """Return a sentence for the largest regression, and the way to its cause."""
    changes = [each for each in comparison.changes if each.outcome == Outcome.REGRESSED and each.factor.words]
    if not (worst := min(changes, key=lambda change: change.interval.high, default=None)):
        return []
    verb, new = (
        "takes" if worst.factor.is_time else "is",
        next(new for _, new in comparison.pairs if new.host == worst.host),
    )
    scale = "" if worst.absolute else f", relative to {comparison.reference}"
    sentence = f"{name_metric(worst, comparison)}: {name_case(worst)} {verb} {worst.factor.against('before')}{scale}."
    return [
        f"{markdown_text(sentence)}\n",
        "" if worst.absolute else format_way_to_cause(new, worst.case, worst.benchmark),
    ]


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
    failing, outcomes = comparison.failing, ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    others = [change for change in comparison.changes if not change.fails(comparison.rules.require_held)]
    parts = [
        f"### Tare: {write_heading(comparison, counts.total())}\n",
        *describe_worst(comparison),
        f"Of {counted(counts.total(), 'figure')}: {outcomes}. {describe_limit(comparison.rules.max_loss)} {LEGEND}\n",
        format_changes(failing, comparison) if failing else "",
        format_notes(comparison.list_cautions()),
        *format_failures(comparison),
    ]
    if others:
        parts.append(
            fold(counted(len(others), "other figure" if failing else "figure"), format_changes(others, comparison))
        )
    return "\n".join(filter(None, [*parts, format_set_up(comparison)]))
