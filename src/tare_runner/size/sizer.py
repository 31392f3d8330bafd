"""Carries out a search on each platform. Each step is a series of its own, so a resumed run takes the same path."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tare_model.case import Case
from tare_model.entries import AddedCases
from tare_model.sizing import FAILS, LIMITS, Attempt, Sized, Sizing
from tare_model.stop_rule import StopRule
from tare_runner.schedule.conductor import Conductor
from tare_runner.size.search import AGAIN, CLEARLY_BAD, FIRST, FRESH, ROUNDS, Point, Search
from tare_runner.size.steps import list_ladders, with_values


@dataclass(frozen=True)
class Sizer:
    conductor: Conductor
    sizing: Sizing
    # The platform with no further limit.
    base: Case

    def make_case(self, point: Point, series: str) -> Case:
        return with_values(self.base, point, self.conductor.sandbox.manifest.engines, series)

    def read(self, *cases: Case) -> Attempt:
        return Attempt.of(self.conductor.ledger.journal.entries, *(case.name for case in cases))

    def measure_case(self, case: Case, rounds: int) -> None:
        conductor, journal = self.conductor, self.conductor.ledger.journal
        if case.name not in journal.cases:
            conductor.ledger.say(f"trying {case.name}")
            conductor.ledger.writer.append(AddedCases(cases=[case], stop=StopRule(rounds=rounds)))
        # Another rate is other work, of which the request knows nothing.
        conductor.pacer = replace(conductor.pacer, request=replace(conductor.request, cases=[case]))
        conductor.measure(next(each.number for each in journal.series if case.name in [one.name for one in each.cases]))

    def has_broken(self, point: Point) -> Case | None:
        """Return the case in which the point has failed to run at all. That needs no fresh rounds."""
        cases = (self.make_case(point, series) for series in (FIRST, AGAIN))
        return next((case for case in cases if self.read(case).cause), None)

    def measure(self, point: Point, series: Sequence[str]) -> Attempt:
        if series == [FRESH] and (broken := self.has_broken(point)):
            return self.read(broken)
        for name in series:
            self.measure_case(self.make_case(point, name), ROUNDS[name])
        return self.read(*(self.make_case(point, name) for name in series))

    def name_case(self, point: Point) -> str:
        return (self.has_broken(point) or self.make_case(point, FRESH)).name

    @functools.cached_property
    def search(self) -> Search:
        conductor = self.conductor
        ladders = list_ladders(self.base, self.sizing.find, conductor.machine, conductor.sandbox.manifest.engines)
        return Search(self.sizing.goals, ladders, self.measure)

    def find(self) -> Sized:
        platform, unlimited = str(self.base.platform), self.read(self.base)
        is_hopeless = self.search.find_excess(unlimited) > CLEARLY_BAD or any(
            unlimited.judge(goal) == FAILS for goal in self.sizing.goals
        )
        if is_hopeless and (self.sizing.find == LIMITS or not unlimited.samples):
            return Sized(platform=platform, case=self.base.name, holds=False)
        answer = self.search.find()
        next_steps = {key: self.name_case(point) for key, point in answer.next_steps.items()}
        return Sized(platform=platform, case=self.name_case(answer.point), holds=answer.holds, next_steps=next_steps)


def size(conductor: Conductor, sizing: Sizing) -> None:
    """Do whatever the journal lacks."""
    ledger, pacer, withdrawals = conductor.ledger, conductor.pacer, -1
    # If a step shows the slices to be wrong, all the steps before it lose their values too.
    while withdrawals != ledger.withdrawals:
        conductor.pacer = pacer
        conductor.measure()
        withdrawals = ledger.withdrawals
        answers = [Sizer(conductor, sizing, case).find() for case in conductor.request.cases]
    ledger.writer.append(*answers)
