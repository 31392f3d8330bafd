"""Carries out the rounds of each series of cases."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.engine import Engine
from tare_model.journal import Series
from tare_model.machine import Machine
from tare_model.request import Request
from tare_runner.conditions.conditions import Conditions
from tare_runner.machine.sensors import Sensors
from tare_runner.progress import Progress
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.admission import Admission
from tare_runner.schedule.audit import Auditor
from tare_runner.schedule.forecast import Forecast
from tare_runner.schedule.group import GroupRunner
from tare_runner.schedule.launcher import Launcher, ReadyCase
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.pacer import Pacer
from tare_runner.schedule.placement import choose_sandbox
from tare_runner.schedule.pursuit import skip_what_no_claim_needs
from tare_runner.schedule.rounds import schedule_rounds
from tare_runner.schedule.tally import Tally
from tare_runner.schedule.together import choose_together
from tare_runner.schedule.verdicts import Announcer
from tare_runner.size.lost_steps import skip_lost_steps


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
            if withdrawals != self.ledger.withdrawals:
                # The pace was that of slices.
                self.progress.paces.clear()

    def measure_until_withdrawal(self, series: Series) -> None:
        ledger, progress, withdrawals = self.ledger, self.progress, self.ledger.withdrawals
        benchmarks = self.size_benchmarks(series.cases)
        together = choose_together(self.request, series.cases, self.machine, benchmarks, ledger)
        ready = {case.name: self.make_ready(case, benchmarks, case.name in together) for case in series.cases}
        forecast = Forecast(self.request, series, list(ready.values()), ledger, progress)
        forecast.begin()
        runner = replace(self.runner, paced=benchmarks)
        auditor, announcer = Auditor(runner, self.pacer, series, ready), Announcer(Tally(ledger.journal, series))
        if opening := announcer.choose_opening(forecast.prices):
            progress.say(f"the quickest benchmarks have {series.stop.least_rounds} rounds first: {', '.join(opening)}")
        for round_ in schedule_rounds(series, ledger, self.sandbox.now, opening):
            skip_lost_steps(ledger, series)
            chosen = [ready[case.name].only(round_.list_benchmarks(case)) for case in round_.cases]
            forecast.begin_round(round_, chosen)
            for group in list_groups(chosen):
                runner.run(series, round_.number, group)
                if ledger.withdrawals > withdrawals:
                    return
            progress.end_round()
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
        auditor.finish()


def list_groups(cases: Sequence[ReadyCase]) -> Iterator[list[ReadyCase]]:
    """Yield the cases that are up at one time, with the benchmarks that they then run."""
    alone = {benchmark.name for ready in cases for benchmark in ready.benchmarks if benchmark.pacing.alone}
    shared = {benchmark.name for ready in cases for benchmark in ready.benchmarks} - alone
    yield [ready.only(shared) for ready in cases if ready.is_together]
    for ready in cases:
        yield [ready.only(alone) if ready.is_together else ready]
