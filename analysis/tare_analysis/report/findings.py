"""What a run found, in a sentence for each platform."""

from collections import Counter

from tare_analysis.numerals import amount, percent, span
from tare_analysis.results import Results
from tare_analysis.stats.intervals import Verdict
from tare_analysis.summary import Row
from tare_analysis.wording import counted
from tare_model.platform import CONTROL, NATIVE

WORDS: dict[str, str] = {
    Verdict.SLOWER: "slower than native",
    Verdict.FASTER: "faster than native",
    Verdict.EQUIVALENT: "equivalent to native",
    Verdict.INCONCLUSIVE: "inconclusive",
}


def cost(results: Results, row: Row) -> str:
    title = results.title(row.benchmark, row.metric)
    # Nobody can picture 0.2% of a start-up time.
    if row.relative < 20 and results.metric(row.benchmark, row.metric).better == "lower":
        times, least, most = (
            amount(float(f"{100 / max(one, 1e-99):.2g}")) for one in (row.relative, row.ci_high, row.ci_low)
        )
        return f"{title} at {times} times native's ({least} to {most})"
    return f"{title} at {percent(row.relative)}% ({span(row.ci_low, row.ci_high)})"


def sentence(results: Results, rows: list[Row]) -> str:
    if all(not row.n for row in rows):
        return f"has no figures: {' or '.join(sorted({row.verdict for row in rows}))}."
    if results.is_emulated(rows[0].platform):
        return "was emulated, so it gets no verdict."
    rows = [row for row in rows if row.verdict != Verdict.SKIPPED]
    counts = Counter(row.verdict for row in rows)
    parts = [(words, counts[verdict]) for verdict, words in WORDS.items() if counts[verdict]]
    first = f"{parts[0][0]} in {parts[0][1]} of {counted(len(rows), 'metric')}"
    said = ", ".join([first, *(f"{words.split()[0]} in {count}" for words, count in parts[1:])])
    if missing := sum(not row.n for row in rows):
        said += f", and has no value in {missing}"
    # By the interval's near end, so that a noisy metric does not lead.
    worst: dict[str, Row] = {}
    for row in sorted((row for row in rows if row.verdict == Verdict.SLOWER), key=lambda row: row.ci_high):
        # A part, such as an engine's share of a start, can be many times native's and matter little.
        if not results.metric(row.benchmark, row.metric).part:
            worst.setdefault(row.benchmark, row)
    costs = [cost(results, row) for row in list(worst.values())[:2]]
    return f"is {said}." + (f" Worst: {'; '.join(costs)}." if costs else "")


def findings(results: Results, rows: list[Row]) -> dict[str, str]:
    """By platform, the rest of a sentence that starts with its name."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if row.platform not in (NATIVE, CONTROL):
            groups.setdefault(row.platform, []).append(row)
    return {name: sentence(results, some) for name, some in groups.items()}
