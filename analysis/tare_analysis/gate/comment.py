"""The gate's result as Markdown, for a pull request."""

import os.path
from collections import Counter
from collections.abc import Iterator, Sequence

from tare_analysis import provenance
from tare_analysis.gate.changes import FAILING, Change, Outcome, find_changes
from tare_analysis.numerals import amount, change, change_span, percent
from tare_analysis.report.trust.conditions import neighbour
from tare_analysis.results import Results
from tare_analysis.tables import Table, markdown_text
from tare_analysis.wording import counted, listed, shorten
from tare_model.errors import UsageError
from tare_model.platform import NATIVE

# Three tables of this many rows fit in a comment on GitHub.
MOST_ROWS = 100


def table(found: Sequence[Change], absolute: bool) -> str:
    show, unit = (amount, "") if absolute else (percent, ", % of native")
    rows = [
        [
            one.title,
            one.platform,
            show(one.old),
            show(one.new),
            change(one.interval.relative),
            change_span(one.interval.low, one.interval.high),
            one.outcome.value,
        ]
        for one in found[:MOST_ROWS]
    ]
    headings = ["Metric", "Platform", f"Old{unit}", f"New{unit}", "Change", "Interval", "Outcome"]
    rest = Counter(one.outcome for one in found[MOST_ROWS:])
    left_out = f"\nNot shown: {', '.join(f'{count} {outcome}' for outcome, count in rest.items())}.\n" if rest else ""
    return Table("changes", headings, "llrrrrl", rows).markdown() + left_out


def cautions(
    pairs: Sequence[tuple[Results, Results]], found: Sequence[Change], most_loss: float, absolute: bool
) -> Iterator[str]:
    if unsure := sum(one.outcome == Outcome.UNSURE for one in found):
        yield f"More rounds are needed to show or rule out a loss above {most_loss:g}% in {counted(unsure, 'figure')}."
    if dropped := sum(one.outcome == Outcome.DROPPED for one in found):
        yield f"The new run leaves out {counted(dropped, 'figure')} of the old."
    if not all(one.journal.finished for pair in pairs for one in pair):
        yield "A run is unfinished."
    for old, new in dict.fromkeys((neighbour(before), neighbour(after)) for before, after in pairs):
        if old != new:
            yield f"The neighbour is {old} in the old run and {new} in the new. That counts as a change."
        elif new != "none":
            yield f"Both runs were measured beside a {new} neighbour, and not on an idle machine."
    if absolute:
        yield "These are absolute values of runs made at different times, so a change in the machine counts as well."
        return
    try:
        raw = find_changes(pairs, most_loss, absolute=True)
    except UsageError:
        return
    if slower := [one.title for one in raw if one.platform == NATIVE and one.outcome == Outcome.REGRESSED]:
        yield f"Native itself is slower in {listed(slower)}. That may be the machine. Only --absolute gates it."


def comment(pairs: Sequence[tuple[Results, Results]], found: Sequence[Change], most_loss: float, absolute: bool) -> str:
    counts = Counter(one.outcome for one in found)
    failing = [one for one in found if one.outcome in FAILING]
    others = found[len(failing) :]
    heading = f"{counted(len(failing), 'regression')}" if failing else "no regression found"
    if not failing and counts[Outcome.UNSURE]:
        heading += f", but {counts[Outcome.UNSURE]} of {counted(len(found), 'figure')} too noisy to tell"
    parts = [
        f"### Tare: {heading}\n",
        f"Allowed loss: {most_loss:g}%. Of {counted(len(found), 'figure')}: "
        f"{', '.join(f'{count} {outcome}' for outcome, count in counts.items())}. "
        "A negative change is worse, and the intervals hold together at 95%.\n",
    ]
    if failing:
        parts.append(table(failing, absolute))
    if lines := [f"- {markdown_text(line)}\n" for line in cautions(pairs, found, most_loss, absolute)]:
        parts.append("".join(lines))
    if others:
        folded = f"<details><summary>{counted(len(others), 'other figure' if failing else 'figure')}</summary>"
        parts.append(f"{folded}\n\n{table(others, absolute)}\n</details>\n")
    rows = [
        [f"{new.host}: " * (len(pairs) > 1) + name, *unlike(*values)]
        for old, new in pairs
        for name, *values in provenance.list_differences([old, new])
    ]
    parts.append("#### Changes in the set-up\n")
    parts.append(
        Table("set-up", ["What", "Old", "New"], "lll", rows[:MOST_ROWS]).markdown() if rows else "None was recorded.\n"
    )
    if rows[MOST_ROWS:]:
        parts.append(f"Not shown: {len(rows) - MOST_ROWS} more. `tare report OLD NEW --out DIR` has all.\n")
    return "\n".join(parts)


def unlike(old: str, new: str) -> list[str]:
    """Two texts, cut down to where they begin to differ if they are long."""
    start = max(0, len(os.path.commonprefix([old, new])) - 20) if max(len(old), len(new)) > 100 else 0
    return ["…" * bool(start) + shorten(text[start:], 100) for text in (old, new)]
