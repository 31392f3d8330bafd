"""The first screen: the sentence that answers, and a finding with its chart for each subject, sweep or cause."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tare_analysis.curves import Sweep, merge_keys
from tare_analysis.factors import Factor
from tare_analysis.report.answer import chart
from tare_analysis.report.answer.costs import Standing, Subject, find_subjects
from tare_analysis.report.answer.lead import answer_subjects, list_largest
from tare_analysis.report.answer.names import label_of
from tare_analysis.report.answer.sentences import describe_level, describe_subject
from tare_analysis.report.explanation.accounts import Account, Explanation
from tare_analysis.report.explanation.sentences import describe_account, head_account, list_remedies
from tare_analysis.report.explanation.waterfall import draw_waterfall
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.sections import sizing
from tare_analysis.report.sections.isolation import Isolation
from tare_analysis.report.sweeps.chart import draw_curves
from tare_analysis.report.sweeps.findings import answer_sweep, describe_sweep
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_analysis.wording import counted
from tare_model.intervals import Verdict
from tare_model.sizing import RATE

# The first screen has room for this many findings.
MOST_SUBJECTS = 6


class Finding(NamedTuple):
    heading: str
    sentence: str
    chart: Drawing
    # Each says how to turn a cause off, with the engine's own words in backticks.
    remedies: Sequence[str] = ()
    # The case and the benchmark of its largest cost, if it has one.
    costliest: tuple[str, str] | None = None


def answer_account(results: Results, account: Account) -> str:
    key = account.case, account.benchmark, account.metric
    factor = Factor.of(results.compare(key).ratio.interval(), results.metric(*key[1:]))
    opening = f"{head_account(results, account)}: {results.case_title(account.case)}"
    cost = f"{'takes' if factor.is_time else 'is'} {factor.words} {factor.link} {account.reference}"
    if account.verdict == Verdict.EQUIVALENT:
        return f"{opening} shows no difference from {account.reference}, so there is no cost to explain."
    if account.verdict == Verdict.INCONCLUSIVE:
        cost = f"does not surely differ from {account.reference}"
    cause = f"the largest cause of a cost is {account.causes[0].title}" if account.causes else "no cause is sure"
    if not account.causes and account.profiles and account.profiles.leads:
        cause = f"the profile points to {account.profiles.leads[0].place}"
    return f"{opening} {cost}, and {cause}."


@dataclass(frozen=True)
class FirstScreen:
    results: Results
    # Those of the cases that have a column.
    rows: list[Row]
    sweeps: list[Sweep]
    explanation: Explanation | None

    @cached_property
    def subjects(self) -> list[Subject]:
        return find_subjects(self.results, [row for row in self.rows if not self.results.cases[row.case].point])

    @cached_property
    def leading_sweeps(self) -> list[Sweep]:
        """One for each metric that is no part of another, by all its keys. Against a rate, two latencies lead."""
        latencies = [each for each in self.sweeps if each.key == RATE and each.metric in ("p50", "p99")]
        whole = [each for each in self.sweeps if not self.results.metric(each.benchmark, each.metric).part]
        return latencies or merge_keys(self.results, whole)

    @cached_property
    def accounts(self) -> list[Account]:
        return self.explanation.headlines if self.explanation else []

    @cached_property
    def isolation(self) -> Isolation | None:
        """Its table takes the place of the findings."""
        return None if self.sweeps else Isolation.find(self.results, self.rows)

    def head_sweep(self, sweep: Sweep) -> str:
        return f"{label_of(self.results, sweep.benchmark, sweep.metric)}, by {sweep.key}"

    def find_curves(self, sweep: Sweep) -> Finding:
        """Of several keys, the chart has the one with the most values on its axis."""
        alike = [each for each in self.sweeps if (each.benchmark, each.metric) == (sweep.benchmark, sweep.metric)]
        drawn = sweep if sweep in alike else max(alike, key=lambda each: len(each.values))
        return Finding(self.head_sweep(sweep), describe_sweep(self.results, sweep), draw_curves(self.results, drawn)[0])

    @cached_property
    def findings(self) -> list[Finding]:
        if self.isolation:
            return []
        if self.explanation and self.accounts:
            results = self.explanation.results
            return [
                Finding(
                    head_account(results, account),
                    describe_account(results, account),
                    draw_waterfall(results, account),
                    list_remedies(account),
                )
                for account in self.accounts[:MOST_SUBJECTS]
            ]
        findings = list(map(self.find_curves, self.leading_sweeps[:MOST_SUBJECTS]))
        for subject in (leading := self.subjects[: MOST_SUBJECTS - len(findings)]):
            largest, drawing = subject.find_largest(Standing.WORSE), chart.draw_subject(subject, leading)
            costliest = largest[1].row.key[:2] if largest else None
            findings.append(Finding(subject.heading, describe_subject(subject), drawing, costliest=costliest))
        return findings

    @cached_property
    def largest_costs(self) -> list[tuple[str, str]]:
        """The case and the benchmark of each subject's largest cost. A start is paid once, so it comes last."""
        places = [cost.row.key[:2] for _, cost in list_largest(self.subjects, Standing.WORSE)]
        return sorted(places, key=lambda place: self.results.definition(place[1]).outside)

    @cached_property
    def plain_sentences(self) -> list[str]:
        """The answer of a run that has no finding with a chart."""
        if self.results.request.sizing:
            return sizing.describe_answers(self.results)
        if all(case.is_reference for case in self.results.cases.values()) and not self.sweeps:
            levels = [describe_level(self.results, row) for row in self.rows if row.n]
            return levels[:MOST_SUBJECTS] or ["Nothing was measured."]
        return [f"No platform was measured that could be compared with {self.results.reference}."]

    @cached_property
    def answer(self) -> str:
        if self.isolation:
            return self.isolation.answer
        if self.explanation and self.accounts:
            return answer_account(self.explanation.results, self.accounts[0])
        if sweeps := self.leading_sweeps:
            # Of the latencies under a load, the tail says most.
            sweep = next((each for each in sweeps if each.metric == "p99"), sweeps[0])
            label = f"{label_of(self.results, sweep.benchmark, sweep.metric)}: " if sweeps[1:] else ""
            return label + answer_sweep(self.results, sweep)
        return answer_subjects(self.subjects) if self.subjects else self.plain_sentences[0]

    def list_further(self) -> list[str]:
        """Return the rest of a plain answer, or else say what the first screen has no room for."""
        if not self.findings:
            return [] if self.isolation else self.plain_sentences[1:]
        if self.accounts:
            left_out = len(self.accounts[MOST_SUBJECTS:])
            return [f"The report explains {counted(left_out, 'more figure')}."] if left_out else []
        left_out = len(self.leading_sweeps) + len(self.subjects) - len(self.findings)
        return (
            [f"The table has {counted(left_out, 'more metric' if self.sweeps else 'more benchmark')}."]
            if left_out
            else []
        )
