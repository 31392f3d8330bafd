"""The gate of `run --max-loss`: whether a case has surely lost too much against its reference in the same rounds."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tare_analysis.factors import Factor
from tare_analysis.gate.changes import FAILING, Outcome, judge
from tare_analysis.gate.comment import (
    LEGEND,
    MOST_FAILURE_ROWS,
    MOST_ROWS,
    describe_limit,
    format_notes,
    format_way_to_cause,
)
from tare_analysis.report.answer.names import name_comparison
from tare_analysis.report.caveats import describe_tools_warnings
from tare_analysis.results import Results
from tare_analysis.summary import estimate_level
from tare_analysis.tables import Table, markdown_text
from tare_analysis.units import quantity
from tare_analysis.wording import counted, join_with_and, shorten
from tare_model.intervals import Interval
from tare_model.measured import Key


@dataclass(frozen=True)
class Judgement:
    results: Results
    key: Key
    outcome: Outcome
    # The case's performance, in percent of its reference's.
    interval: Interval

    @property
    def reference(self) -> str:
        return self.results.cases[self.key[0]].reference

    @property
    def factor(self) -> Factor:
        has_ratio = self.results.compare(self.key).has_ratio
        return Factor.of(self.interval if has_ratio else Interval(), self.results.metric(*self.key[1:]))

    def show_value(self, case: str) -> str:
        key, unit = (case, *self.key[1:]), self.results.metric(*self.key[1:]).unit
        return quantity(estimate_level(self.results, key).typical, unit) if self.results.series.get(key) else ""

    def describe(self) -> str:
        results, verb = self.results, "takes" if self.factor.is_time else "is"
        names = name_comparison(results, self.key[0])
        who = " ".join(filter(None, [names.who, names.where]))
        values = f"{self.show_value(self.key[0])} against {self.show_value(self.reference)}"
        return f"{results.title(*self.key[1:])}: {who} {verb} {self.factor.against(names.whom)}: {values}."

    def as_row(self, with_host: bool) -> list[str]:
        results = self.results
        return [
            f"{results.host}: " * with_host + results.title(*self.key[1:]),
            results.case_title(self.key[0]),
            self.show_value(self.key[0]),
            self.reference,
            self.show_value(self.reference),
            self.factor.short,
            self.factor.span,
            self.outcome.value,
        ]


@dataclass(frozen=True)
class PairedGate:
    runs: Sequence[Results]
    max_loss: float
    # The worst comes first.
    judgements: list[Judgement]

    @property
    def has_evidence(self) -> bool:
        return any(not math.isnan(each.interval.low) for each in self.judgements)

    @property
    def passes(self) -> bool:
        """A gate that could not have failed must not pass."""
        return self.has_evidence and not any(each.outcome in FAILING for each in self.judgements)

    @property
    def heading(self) -> str:
        counts = Counter(each.outcome for each in self.judgements)
        nouns = {Outcome.REGRESSED: "regression", Outcome.FAILED: "failure"}
        if found := [counted(counts[outcome], noun) for outcome, noun in nouns.items() if counts[outcome]]:
            return join_with_and(found)
        if not self.has_evidence:
            return "nothing could be compared"
        figures = counted(len(self.judgements), "figure")
        words = {Outcome.UNSURE: "too noisy to tell", Outcome.DROPPED: "not run"}
        open_ones = [f"{counts[outcome]} of {figures} {text}" for outcome, text in words.items() if counts[outcome]]
        return "no regression found" + (f", but {join_with_and(open_ones)}" if open_ones else "")

    def list_cautions(self) -> Iterator[str]:
        for run in self.runs:
            yield from describe_tools_warnings(run)
            yield from [] if run.journal.finished else ["The run is unfinished."]
            yield from ["Figures at smoke scale are too short to compare."] if run.request.scale == "smoke" else []
            for problem in run.problems.drop_duplicates(["case", "status", "cause"])[:MOST_FAILURE_ROWS].itertuples():
                yield f"{problem.case}, {problem.status}: {shorten(problem.cause, 300)}"

    def write_comment(self) -> str:
        headings = ["Metric", "Case", "Value", "Reference", "Value", "Cost", "Interval", "Outcome"]
        rows = [each.as_row(with_host=len(self.runs) > 1) for each in self.judgements[:MOST_ROWS]]
        left_out = len(self.judgements[MOST_ROWS:])
        notes = [f"Not shown: {left_out} more, none of them worse."] if left_out else []
        regressions = [each for each in self.judgements if each.outcome == Outcome.REGRESSED and each.factor.words]
        worst = min(regressions, key=lambda each: each.interval.high, default=None)
        parts = [
            f"### Tare: {self.heading}\n",
            f"{markdown_text(worst.describe())}\n" if worst else "",
            format_way_to_cause(worst.results, *worst.key[:2]) if worst else "",
            f"{describe_limit(self.max_loss)} {LEGEND}\n",
            Table("gate", headings, "llrlrrrl", rows, notes).markdown(),
            format_notes(self.list_cautions()),
        ]
        return "\n".join(filter(None, parts))


def judge_figure(results: Results, key: Key, comparisons: int, max_loss: float) -> Judgement:
    contrast, (case, benchmark, _) = results.compare(key), key
    estimate = contrast.estimate
    interval = (Interval.around if contrast.has_ratio else Interval.of_share)(
        estimate.mean, estimate.half_width(comparisons)
    )
    outcome = judge(interval, max_loss) if contrast.rounds else Outcome.DROPPED
    if outcome != Outcome.REGRESSED and any(
        results.has_failed(each, benchmark) for each in (case, results.cases[case].reference)
    ):
        outcome = Outcome.FAILED
    elif outcome == Outcome.HELD and results.is_saturated(case, benchmark):
        outcome = Outcome.UNSURE
    return Judgement(results, key, outcome, interval)


def judge_run(runs: Sequence[Results]) -> PairedGate:
    """`runs` has one for each machine. Bonferroni's rule keeps the chance of any false alarm below 2.5%."""
    figures = [
        (run, (case.name, benchmark, metric))
        for run in runs
        for case in run.cases.values()
        if not (case.is_reference or case.is_control)
        for benchmark, metric, _ in run.metrics()
    ]
    comparisons = sum(run.compare(key).rounds > 1 for run, key in figures)
    max_loss = runs[0].request.stop.max_loss or 0
    judgements = [judge_figure(run, key, comparisons, max_loss) for run, key in figures]
    return PairedGate(runs, max_loss, sorted(judgements, key=lambda each: list(Outcome).index(each.outcome)))
