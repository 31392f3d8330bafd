"""Carries out the rounds of each series of cases."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.engine import Engine
from tare_model.journal import Series
from tare_model.machine import Machine
from tare_model.plan import starting_seconds
from tare_model.request import Request
from tare_runner.conditions.conditions import Conditions
from tare_runner.machine.sensors import Sensors
from tare_runner.progress import Progress
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.admission import Admission
from tare_runner.schedule.audit import Auditor
from tare_runner.schedule.group import GroupRunner
from tare_runner.schedule.launcher import Launcher, ReadyCase
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.pacer import Pacer
from tare_runner.schedule.placement import choose_sandbox
from tare_runner.schedule.pursuit import skip_what_no_claim_needs
from tare_runner.schedule.rounds import Round, schedule_rounds
from tare_runner.schedule.tally import Tally
from tare_runner.schedule.together import choose_together
from tare_runner.schedule.verdicts import Announcer


@dataclass
class Conductor:
    request: Request
    # These also hold the engines that the manifest does not, to say why.
    engines: Mapping[str, Engine]
    machine: Machine
    sandbox: Sandbox
    ledger: Ledger
    conditions: Conditions
    progress: Progress

    def __post_init__(self) -> None:
        self.admission = Admission(self.request, self.engines, self.machine, self.sandbox, self.ledger)
        self.pacer = Pacer(self.request, self.sandbox, self.ledger)
        # Smoke scale is too short to watch, and in an emulated machine the readings would move the figures.
        sensors = Sensors.if_readable() if self.request.scale != "smoke" and not self.machine.emulated else None
        launcher = Launcher(self.request, self.ledger, self.conditions.neighbours)
        self.runner = GroupRunner(launcher, self.conditions, self.progress, sensors)

    def size_benchmarks(self, cases: Sequence[Case]) -> list[ScaledBenchmark]:
        """Skip what cannot run, and return each benchmark with its pacing, once for each work."""
        self.admission.skip_what_cannot_run(cases)
        skip_what_no_claim_needs(self.ledger)
        return self.pacer.pace_benchmarks()

    def make_ready(self, case: Case, benchmarks: Sequence[ScaledBenchmark], is_together: bool) -> ReadyCase:
        own = [each for each in benchmarks if each.work == case.work and case.runs(each.name)]
        number = list(self.ledger.journal.cases).index(case.name) if is_together else None
        return ReadyCase(case, choose_sandbox(self.sandbox, self.request, case, number), own, is_together)

    def measure(self, number: int = 0) -> None:
        """Measure whatever the journal lacks of one series."""
        series = self.ledger.journal.series[number]
        series = replace(series, cases=self.request.select_launched(series.cases))
        # A resumed run may have another budget than its journal.
        series = series if number else replace(series, stop=self.request.stop)
        withdrawals = -1
        while withdrawals != self.ledger.withdrawals:
            withdrawals = self.ledger.withdrawals
            self.measure_until_withdrawal(series)

    def measure_until_withdrawal(self, series: Series) -> None:
        ledger, progress, withdrawals = self.ledger, self.progress, self.ledger.withdrawals
        benchmarks = self.size_benchmarks(series.cases)
        together = choose_together(self.request, series.cases, self.machine, benchmarks, ledger)
        ready = {case.name: self.make_ready(case, benchmarks, case.name in together) for case in series.cases}
        planned = (self.expect_seconds(number, list(ready.values())) for number in range(1, series.stop.rounds + 1))
        progress.total, progress.countdown = progress.done + sum(planned), None
        runner = replace(self.runner, paced=benchmarks)
        auditor, announcer = Auditor(runner, self.pacer, series, ready), Announcer(Tally(ledger.journal, series))
        for round_ in schedule_rounds(series, ledger, self.sandbox.now):
            chosen = [ready[case.name].only(round_.list_benchmarks(case)) for case in round_.cases]
            self.show_progress(series, round_, chosen)
            for group in list_groups(chosen):
                runner.run(series, round_.number, group)
                if ledger.withdrawals > withdrawals:
                    return
            auditor.compare_with_first_runs()
            # This is at the end of the pilot, and whenever the rounds have doubled since.
            if math.log2(round_.number / series.stop.rounds).is_integer() and round_.number >= series.stop.rounds:
                auditor.compare_with_totals()
                if ledger.withdrawals == withdrawals:
                    auditor.compare_with_whole_runs()
            if ledger.withdrawals > withdrawals:
                return
            skip_what_no_claim_needs(ledger)
            for line in announcer.list_news(round_.number):
                progress.say(line)
        progress.countdown = None
        auditor.finish()

    def expect_seconds(self, round_number: int, cases: Sequence[ReadyCase]) -> float:
        pending = [each for ready in cases if (each := ready.pending(self.ledger, round_number)).benchmarks]
        starts = sum(starting_seconds(each.case.platform, self.sandbox.manifest.engines) for each in pending)
        return starts + sum(benchmark.round_seconds for each in pending for benchmark in each.benchmarks)

    def show_progress(self, series: Series, round_: Round, chosen: Sequence[ReadyCase]) -> None:
        if round_.number > series.stop.rounds:
            self.progress.total = self.progress.done + self.expect_seconds(round_.number, chosen)
        if series.stop.budget and round_.seconds_left:
            self.progress.count_down(series.stop.budget, round_.seconds_left)


def list_groups(cases: Sequence[ReadyCase]) -> Iterator[list[ReadyCase]]:
    """Yield the cases that are up at one time, with the benchmarks that they then run."""
    alone = {benchmark.name for ready in cases for benchmark in ready.benchmarks if benchmark.pacing.alone}
    shared = {benchmark.name for ready in cases for benchmark in ready.benchmarks} - alone
    yield [ready.only(shared) for ready in cases if ready.is_together]
    for ready in cases:
        yield [ready.only(alone) if ready.is_together else ready]
