"""What the rounds left open: how long more of them would take to settle it, and which stalls they may have missed."""

import math
import statistics
from collections import Counter
from typing import NamedTuple

from tare_analysis.numerals import round_to
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_analysis.wording import counted
from tare_model.benchmark import Combine
from tare_model.entries import BenchmarkEntry, CaseEntry
from tare_model.intervals import Verdict
from tare_model.measured import Key
from tare_model.stop_rule import MOST_ROUNDS


class Effort(NamedTuple):
    """The further work that would settle an open figure. An imported table has no seconds."""

    seconds: float
    rounds: int
    is_out_of_reach: bool

    def __str__(self) -> str:
        if self.is_out_of_reach or self.seconds > 86400:
            return "over a day" if self.seconds > 86400 else f"over {MOST_ROUNDS:,} rounds"
        if not self.seconds:
            return f"about {counted(int(round_to(self.rounds, 2)), 'round')}"
        unit, size = ("h", 3600) if self.seconds >= 5400 else ("min", 60) if self.seconds >= 55 else ("s", 1)
        amount = self.seconds / size
        return f"about {round_to(max(amount, 1), 1 if amount < 10 else 2):g} {unit}"


def measure_round_seconds(results: Results) -> dict[str, float]:
    """Return how long one more round of each benchmark would take, with the starts of the platforms."""
    seconds: dict[str | None, float] = {}
    rounds: dict[str | None, set[int]] = {}
    for entry in results.journal.select(CaseEntry):
        benchmark = entry.benchmark if isinstance(entry, BenchmarkEntry) else None
        seconds[benchmark] = seconds.get(benchmark, 0) + entry.seconds
        rounds.setdefault(benchmark, set()).add(entry.round)
    means = {benchmark: total / len(rounds[benchmark]) for benchmark, total in seconds.items()}
    return {benchmark: mean + means.get(None, 0) for benchmark, mean in means.items() if benchmark}


def list_judged(results: Results, rows: list[Row]) -> list[Row]:
    """Return the rows that have an interval which counts."""
    return [
        row
        for row in rows
        if not (row.is_control or row.is_reference) and row.verdict != Verdict.EMULATED
        if results.compare(row.key).estimate.freedom
    ]


def is_too_coarse(results: Results, row: Row) -> bool:
    """Return whether the tool's rounding alone keeps a figure from a verdict."""
    return row.verdict == Verdict.INCONCLUSIVE and (
        results.compare(row.key).estimate.rounding > math.log1p(results.request.stop.margin / 100)
    )


def estimate_efforts(results: Results, rows: list[Row]) -> dict[Key, Effort]:
    round_seconds, efforts, request = measure_round_seconds(results), {}, results.request
    for row in list_judged(results, rows):
        # More rounds do not make up for one that failed, for a saturated generator, or for rounding.
        is_hopeless = results.may_hide_cost(row.case, row.benchmark) or is_too_coarse(results, row)
        if row.verdict == Verdict.INCONCLUSIVE and not is_hopeless:
            contrast = results.compare(row.key)
            more = max(1, request.stop.count_rounds_needed(contrast.estimate, contrast.rounds))
            efforts[row.key] = Effort(more * round_seconds.get(row.benchmark, 0), more, more >= MOST_ROUNDS)
    return efforts


def describe_open_figures(results: Results, rows: list[Row], efforts: dict[Key, Effort]) -> str:
    if not efforts:
        return ""
    typical, longest = str(statistics.median_high(efforts.values())), str(max(efforts.values()))
    count = f"{len(efforts)} of {counted(len(list_judged(results, rows)), 'figure')}"
    opening = f"{count} {'is' if len(efforts) == 1 else 'are'} not settled."
    if typical == longest:
        return f"{opening} {'It' if len(efforts) == 1 else 'Each'} needs {longest} more."
    return f"{opening} A typical one needs {typical} more, and the hardest {longest}."


def rarest_stall_seen(trials: int) -> float:
    """Return the lowest rate at which a stall shows in that many trials, 95 times in 100."""
    return 1 - math.pow(0.05, 1 / trials)


def format_rate(trials: int) -> str:
    return f"{math.ceil(100 * rarest_stall_seen(trials))}%"


def describe_stalls(results: Results, rows: list[Row]) -> str:
    """Say what the figure with the fewest rounds can rule out, so that it is true of all."""
    if not (judged := list_judged(results, rows)):
        return ""
    rounds = min(results.compare(row.key).rounds for row in judged)
    slices: Counter[tuple[str, str]] = Counter()
    for sample in results.measurements:
        slices[sample.case, sample.benchmark] += sample.slices
    # One slice in each round gives a printed percentile.
    judged = [row for row in judged if results.metric(row.benchmark, row.metric).combine != Combine.PERCENTILE]
    counts = (slices[row.case, row.benchmark] for row in judged)
    sentence = f"{rounds} rounds can miss a stall that hits fewer than {format_rate(rounds)} of launches"
    # A benchmark that ran whole has no slices to speak of.
    if fewest := min((count for count, row in zip(counts, judged, strict=True) if count > row.n), default=0):
        sentence += f", or {format_rate(fewest)} of slices"
    return f"{sentence}."
