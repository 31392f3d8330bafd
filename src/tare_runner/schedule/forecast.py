"""Tells the progress bar how much of a run is still to come."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import Launch, Sample, WorkPlan
from tare_model.journal import Series
from tare_model.request import Request
from tare_runner.progress import Progress
from tare_runner.schedule.duration import count_later_launches, foresee_duration, price_round
from tare_runner.schedule.launcher import ReadyCase
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.rounds import Round
from tare_runner.schedule.tally import LAUNCH, Cell


@dataclass(frozen=True)
class Forecast:
    request: Request
    series: Series
    cases: Sequence[ReadyCase]
    ledger: Ledger
    progress: Progress

    @property
    def is_users_own(self) -> bool:
        definitions = (each.definition for ready in self.cases for each in ready.benchmarks)
        return bool(self.request.workloads) or any(each.is_users_own for each in definitions)

    def find_length(self, paced: ScaledBenchmark) -> float:
        """Return the seconds of one run or slice. A user's workload that has had no first try has 0."""
        if paced.turns or not self.is_users_own:
            return paced.seconds
        return self.ledger.journal.plans.get((paced.name, paced.work), WorkPlan(benchmark=paced.name)).seconds

    def with_length(self, paced: ScaledBenchmark) -> ScaledBenchmark:
        return paced.with_parameters({"seconds": self.find_length(paced) or paced.seconds})

    @cached_property
    def prices(self) -> dict[Cell, float]:
        runnable = (each.only(self.list_runnable(each)) for each in self.cases)
        work = [(each.case, list(map(self.with_length, each.benchmarks))) for each in runnable if each.benchmarks]
        return price_round(self.request, work, self.cases[0].sandbox.manifest.engines) if work else {}

    def list_runnable(self, ready: ReadyCase) -> list[str]:
        return [each.name for each in ready.benchmarks if self.ledger.can_run(ready.case.name, each.name)]

    def price_pending(self, round_number: int, cases: Sequence[ReadyCase]) -> float:
        pending = [each for ready in cases if (each := ready.pending(self.ledger, round_number)).benchmarks]
        cells = ((each.case.name, name) for each in pending for name in [LAUNCH, *(b.name for b in each.benchmarks)])
        return sum(self.prices.get(cell, 0) for cell in cells)

    @cached_property
    def sure_rounds(self) -> list[float]:
        """The expected seconds of each round that runs whatever the budget."""
        stop = self.series.stop
        count = min(stop.rounds, stop.least_rounds) if stop.budget else stop.rounds
        return [self.price_pending(number, self.cases) for number in range(1, count + 1)]

    @cached_property
    def later(self) -> float:
        """The expected seconds of the series that follow this one. Only a search has more than one of those."""
        launches, journal = count_later_launches(self.request), self.ledger.journal
        if self.series.number:
            steps = journal.series[1 : self.series.number + 1]
            planned = sum(each.stop.rounds * len(each.cases) for each in steps)
            launches = max(0, launches - planned) if self.request.sizing else 0
        return launches * sum(self.prices.values()) / max(1, len({case for case, _ in self.prices}))

    def begin(self) -> None:
        """Say what the first try of the user's workload means for the whole run."""
        is_known = all(self.find_length(each) for ready in self.cases for each in ready.benchmarks)
        self.progress.prices, self.progress.is_guess = self.prices, not is_known
        has_begun = any(isinstance(each, Launch | Sample) for each in self.ledger.journal.entries)
        if self.is_users_own and is_known and not has_begun:
            # Only a command's first try is told, in the line before this one.
            is_told = any(each.definition.is_users_command for ready in self.cases for each in ready.benchmarks)
            opening = "so the run" if is_told else "the run"
            engines = self.ledger.journal.header.manifest.engines
            may_be_slow = is_told and any(ready.case.boots_kernel(engines) for ready in self.cases)
            doubt = ", or longer if gVisor or a guest is much slower" * may_be_slow
            self.ledger.say(f"{opening} takes {foresee_duration(self.request, self.prices)}{doubt}")

    def begin_round(self, round_: Round, chosen: Sequence[ReadyCase]) -> None:
        sure = self.price_pending(round_.number, chosen) + sum(self.sure_rounds[round_.number :])
        self.progress.begin_round(sure + self.later, round_.seconds_left and round_.seconds_left + self.later)
