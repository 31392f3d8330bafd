"""Holds a run's slices against whole runs on this very machine. Slices are only a quicker way to the same figure."""

import math
import random
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tare_model.benchmark import Pacing, ScaledBenchmark
from tare_model.entries import Audit, Launch, Sample, Stop, TimedEntry, WorkPlan
from tare_model.journal import Series
from tare_model.measured import Measured
from tare_runner.journal_writer import MemoryWriter
from tare_runner.progress import SilentProgress
from tare_runner.schedule.agreement import (
    LEAST_ROUNDS,
    find_cold_start,
    find_disagreement,
    find_drift,
    has_rare_stalls,
    list_log_ratios,
)
from tare_runner.schedule.group import GroupRunner
from tare_runner.schedule.launcher import ReadyCase
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.pacer import Pacer
from tare_runner.schedule.slicing import as_plan

# An audit is so many pairs of whole runs, and all audits together take at most this share of the run's time.
PAIRS, SHARE_OF_TIME = 4, 0.1
# The definitions' own seconds are only estimates.
ALLOWANCE = 1.25


@dataclass(frozen=True)
class Auditor:
    runner: GroupRunner
    pacer: Pacer
    series: Series
    cases: Mapping[str, ReadyCase]

    @property
    def ledger(self) -> Ledger:
        return self.runner.ledger

    @property
    def sliced(self) -> dict[tuple[str, str], ScaledBenchmark]:
        """By case and name, the benchmarks that could give way to whole runs. Beside a borrowed native, none can."""
        cases = [] if self.pacer.request.machines.baseline else self.cases.values()
        return {(ready.case.name, each.name): each for ready in cases for each in ready.benchmarks if each.turns}

    def samples_of(self, name: str) -> list[Sample]:
        return [
            each for each in self.ledger.journal.select(Sample) if each.benchmark == name and each.case in self.cases
        ]

    def give_way(self, name: str, finding: str) -> None:
        works = self.pacer.list_whole(name)
        plans = [WorkPlan(benchmark=name, work=each.work, pacing=Pacing(alone=True)) for each in works]
        reason = f"{finding} So its figures are from whole runs, with one platform up at a time."
        offers_warm = works[0].definition.is_users_command and not works[0].is_warm
        self.ledger.withdraw(plans, reason + " --warm measures its repeats in one container." * offers_warm)

    def list_first_runs(self) -> dict[str, list[Sample]]:
        """By benchmark, the samples that tell of a first run. That is a whole run in a fresh container, and is free."""
        names = {name for (_, name), benchmark in self.sliced.items() if benchmark.definition.is_users_command}
        return {name: samples for name in names if (samples := [each for each in self.samples_of(name) if each.ends])}

    def compare_with_first_runs(self) -> None:
        for name, samples in self.list_first_runs().items():
            if cold := find_cold_start(samples, self.series.stop.margin):
                self.give_way(name, f"On {cold}, the command costs more in a fresh container than later.")
            elif drift := find_drift(samples, self.series.stop.margin):
                self.give_way(name, f"On {drift[0]}, the command's {drift[1]} changes when it runs again.")

    def compare_with_totals(self) -> None:
        """Give up short rounds if they move a figure."""
        if not any(each.pacing.full_turns for each in self.runner.paced):
            return
        measured, cases = Measured(self.ledger.journal, self.series.stop.pilot), self.ledger.journal.cases
        compared = (key for key in measured.values if not cases[key[0]].is_reference)
        if any(has_rare_stalls(measured.compare(key, cases[key[0]].reference)) for key in compared):
            works = [
                each.with_pacing(turns=each.pacing.full_turns or each.turns, full_turns=0) for each in self.runner.paced
            ]
            reason = "Some runs take far longer than the rest, so the rounds begin again, and are longer."
            self.ledger.withdraw(list(map(as_plan, works)), reason)

    def finish(self) -> None:
        for name, samples in self.list_first_runs().items():
            entry = Audit(benchmark=name, agrees=True)
            if len({sample.round for sample in samples}) >= LEAST_ROUNDS and entry not in self.ledger.journal.entries:
                self.ledger.writer.append(entry)
        self.compare_with_whole_runs()

    def can_audit(self, case: str, name: str) -> bool:
        """Under a quota, a whole run is too short to be the truth."""
        ready, engines = self.cases[case], self.pacer.sandbox.manifest.engines
        pair = [ready, self.cases.get(ready.case.reference, ready)]
        if ready is pair[1] or ready.case.is_control or self.sliced[case, name].pacing.alone:
            return False
        return all(each.is_together and not each.case.has_quota(engines) for each in pair)

    def compare_with_whole_runs(self) -> None:
        """Audit as many cells as the time so far pays for, in an order that differs from run to run."""
        cells, withdrawals = sorted(cell for cell in self.sliced if self.can_audit(*cell)), self.ledger.withdrawals
        random.Random(self.pacer.request.seed).shuffle(cells)
        for case, name in cells:
            done = {(audit.case, audit.benchmark) for audit in self.ledger.journal.select(Audit) if audit.case}
            if (case, name) in done or self.ledger.withdrawals > withdrawals:
                continue
            pair = [self.cases[case], self.cases[self.cases[case].case.reference]]
            if ALLOWANCE * PAIRS * sum(self.estimate_launch(each, name) for each in pair) <= self.seconds_left:
                self.audit(pair, name, len(done) + 1)

    @property
    def seconds_left(self) -> float:
        journal = self.ledger.journal
        spent = sum(entry.seconds for entry in journal.select(TimedEntry))
        audits = sum(audit.seconds for audit in journal.select(Audit))
        in_budget = (self.series.stop.budget or math.inf) - spent
        return min(in_budget, (SHARE_OF_TIME * spent - audits) / (1 - SHARE_OF_TIME))

    def whole_form(self, sliced: ScaledBenchmark) -> ScaledBenchmark:
        if sliced.definition.is_users_own:
            return replace(sliced, pacing=Pacing())
        return next(each for each in self.pacer.list_whole(sliced.name) if each.work == sliced.work)

    def estimate_launch(self, ready: ReadyCase, name: str) -> float:
        sliced, case = ready.benchmark(name), ready.case.name
        if len(samples := [sample for sample in self.samples_of(name) if sample.case == case]) < LEAST_ROUNDS:
            return math.inf
        slowness = statistics.median(each.seconds / max(1, each.slices) for each in samples) / sliced.seconds
        whole, entries = self.whole_form(sliced), self.ledger.journal.entries
        # A first run that is not scored, or a calibration, takes about as long again.
        runs = 2 if whole.is_warm or "grow" in whole.parameters else 1
        starts = [each.seconds for each in entries if isinstance(each, Launch | Stop) and each.case == case]
        return runs * whole.seconds * max(1, slowness) + 2 * statistics.fmean(starts)

    def audit(self, pair: list[ReadyCase], name: str, number: int) -> None:
        (case, reference), clock = (each.case.name for each in pair), pair[0].sandbox.now
        started = clock()
        self.runner.progress.begin(f"auditing {name} on {case}")
        ledger = Ledger(MemoryWriter(self.ledger.writer), lambda _: None)
        launcher = replace(self.runner.launcher, ledger=ledger)
        runner = replace(self.runner, launcher=launcher, progress=SilentProgress(), sensors=None)
        wholes = [
            replace(each, benchmarks=[self.pacer.apply_plan(self.whole_form(each.benchmark(name)), ledger)])
            for each in pair
        ]
        for count in range(1, PAIRS + 1):
            for ready in wholes if count % 2 else reversed(wholes):
                runner.run(self.series, count, [ready])
            if (clock() - started) * (count + 1) / count > self.seconds_left:
                break

        logs = list_log_ratios(list(ledger.journal.select(Sample)), case, reference)
        logs = {metric: values for metric, values in logs.items() if len(values) >= LEAST_ROUNDS}
        sliced = list_log_ratios(self.samples_of(name), case, reference)
        metric = find_disagreement(sliced, logs, self.series.stop.margin, number)
        ratios = {each: list(map(math.exp, values)) for each, values in logs.items()}
        self.ledger.writer.append(
            Audit(benchmark=name, case=case, ratios=ratios, agrees=not metric, seconds=clock() - started)
        )
        if metric:
            self.give_way(name, f"On {case}, slices of {name} disagreed with whole runs in {metric}.")
