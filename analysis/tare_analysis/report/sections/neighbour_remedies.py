"""What `explain` found to help against a neighbour. Every figure here is from the fresh rounds."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from tare_analysis.factors import Factor
from tare_analysis.report.answer.names import label_of
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results, tabulate_series
from tare_analysis.summary import estimate_level
from tare_analysis.tables import Table
from tare_analysis.units import quantity
from tare_analysis.wording import join_with_and
from tare_model.explain_entries import Trial
from tare_model.intervals import Interval, Verdict
from tare_model.neighbour import Neighbour
from tare_model.neighbour_remedies import last_trials

TITLES = {"weight": "the least CPU weight", "cpuset": "separate CPUs", "cpus": "a CPU quota"}


def describe_setting(key: str, value: str) -> str:
    if key == "weight":
        # Every runtime turns the fewest shares into the least weight.
        return "--cpu-shares=2, or in systemd CPUWeight=1"
    if key == "cpuset":
        return f"--cpuset-cpus={value}, or in systemd AllowedCPUs={value}"
    return f"--cpus={value}, or in systemd CPUQuota={100 * float(value):g}%"


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    fresh: Results
    # How many remedies the whole run tried. Their intervals hold together.
    comparisons: int

    def gain(self, key: str) -> Interval:
        weights = {self.trial.remedies[key]: 1, self.trial.beside: -1}
        return self.fresh.contrast(self.trial.benchmark, self.trial.metric, weights).estimate.interval(self.comparisons)

    def helped(self, key: str) -> bool:
        """The rounds that did not fail cannot speak for a limit under which some did."""
        is_better = self.gain(key).verdict(self.fresh.request.stop.margin) == Verdict.FASTER
        return is_better and not self.fresh.has_failed(self.trial.remedies[key], self.trial.benchmark)

    def value_of(self, case: str) -> str:
        key = case, self.trial.benchmark, self.trial.metric
        if not self.fresh.series.get(key):
            return "no value"
        return quantity(estimate_level(self.fresh, key).typical, self.fresh.metric(*key[1:]).unit)

    def work_beside(self, case: str) -> str:
        samples = (
            each for each in self.fresh.measurements if (each.case, each.benchmark) == (case, self.trial.benchmark)
        )
        works = [sample.neighbour for sample in samples if sample.neighbour]
        # A rate also spans the moments around the measurement, in which a low weight holds nothing back.
        amounts = [work.cpus if work.unit == "CPUs" else work.rate for work in works]
        return quantity(statistics.median(amounts), works[0].unit, 2) if works else ""

    def describe(self) -> Iterator[str]:
        trial, case = self.trial, self.fresh.whole.cases[self.trial.case]
        label = label_of(self.fresh, trial.benchmark, trial.metric)
        where = self.fresh.case_title(case.reference)
        subject = f"{label} on {where}, beside the {case.neighbour} neighbour"
        helpful = sorted(filter(self.helped, trial.remedies), key=lambda key: -self.gain(key).relative)
        if not trial.remedies:
            yield f"{subject}: no limit could be tried."
            return
        values = f"{self.value_of(trial.beside)} in fresh rounds, against {self.value_of(trial.alone)} alone"
        yield f"{subject}: {values}." + ("" if helpful else " No limit on the neighbour surely helped.")
        for key in helpful:
            name = trial.remedies[key]
            setting = describe_setting(key, Neighbour.parse(self.fresh.cases[name].neighbour).limits[key])
            price = f"Its own work goes from {self.work_beside(trial.beside)} to {self.work_beside(name)}."
            yield f"- Give the neighbour {TITLES[key]}, and that becomes {self.value_of(name)}: {setting}. {price}"

    def tabulate(self) -> Table:
        trial, fresh = self.trial, self.fresh
        metric = fresh.metric(trial.benchmark, trial.metric)

        def row(title: str, case: str, verdict: str) -> list[str]:
            cost = Factor.of(fresh.compare((case, trial.benchmark, trial.metric)).ratio.interval(), metric)
            return [title, self.value_of(case), str(cost), self.work_beside(case), verdict]

        rows = [row("no further limit", trial.beside, "")]
        for key, name in trial.remedies.items():
            doubt = "rounds failed" if fresh.has_failed(name, trial.benchmark) else "not shown to help"
            rows.append(row(TITLES[key], name, "helped" if self.helped(key) else doubt))
        headings = ["The neighbour has", "Value", "Cost against alone", "The neighbour's work", "Verdict"]
        return Table(f"remedies {trial.case} {trial.benchmark}", headings, "lrrrl", rows)


def list_outcomes(results: Results) -> list[Outcome]:
    if not (plan := last_trials(results.whole)):
        return []
    fresh = tabulate_series(results.whole, results.whole.series[-1:], results.machine_folder)
    return [Outcome(trial, fresh, sum(len(each.remedies) for each in plan.trials)) for trial in plan.trials]


def describe_remedies(results: Results) -> list[str]:
    if not results.request.tries_remedies:
        return []
    if not results.whole.finished:
        return ["The remedies are unfinished."]
    outcomes, untried = list_outcomes(results), dict[str, dict[str, None]]()
    for key, cause in (pair for outcome in outcomes for pair in outcome.trial.untried.items()):
        untried.setdefault(cause, {})[TITLES[key]] = None
    sentences = [sentence for outcome in outcomes for sentence in outcome.describe()]
    sentences += [f"Tare did not try {join_with_and(list(titles))}: {cause}." for cause, titles in untried.items()]
    return sentences or ["No neighbour has a sure cost, so no remedy was tried. More --rounds may show one."]


def build_section(results: Results) -> Section:
    blocks = [
        Block(
            f"{results.title(each.trial.benchmark, each.trial.metric)} on {each.trial.case}", tables=[each.tabulate()]
        )
        for each in list_outcomes(results)
        if each.trial.remedies
    ]
    text = "These are fresh rounds. A limit helped if the workload did surely better with it than without."
    return Section("remedies", "What helps against the neighbour?", text, blocks)
