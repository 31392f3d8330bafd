"""What each round holds: every figure, and then those that still need more rounds, while time lasts."""

import itertools
import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from tare_model.case import Case
from tare_model.entries import CaseEntry, Extension, TimedEntry
from tare_model.journal import Series
from tare_model.parsing import format_limit
from tare_model.plan import launch_orders
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.spending import plan_extension
from tare_runner.schedule.tally import Tally

# This allows for what the journal does not time, and for a round that is slower than most.
ALLOWANCE = 1.1
# Judging the figures reads all their rounds. So a long run does that only when its rounds have grown by this share.
GROWTH_BETWEEN_LOOKS = 0.02
# Even a settled run has these, so that its audits have something to go by.
LEAST_SETTLING_ROUNDS = 4


@dataclass(frozen=True)
class Round:
    number: int
    # In the order of starting.
    cases: list[Case]
    plan: Extension
    # What is left of the budget as it begins, if there is one.
    seconds_left: float = 0

    def list_benchmarks(self, case: Case) -> list[str]:
        return [benchmark for benchmark, cases in self.plan.cases.items() if case.name in cases]


def schedule_rounds(
    series: Series, ledger: Ledger, clock: Callable[[], float], opening: Collection[str] = ()
) -> Iterator[Round]:
    """Yield the rounds. Each is decided only once the one before it has been measured.

    The benchmarks of the `opening` have their first rounds before the others have any.
    """
    journal, stop = ledger.journal, series.stop
    request, own = journal.header.request, journal.of_series(series)
    origin = clock() - sum(entry.seconds for entry in journal.select(TimedEntry))
    extensions = {extension.round: extension for extension in own.select(Extension)} if stop.pilot.rounds else {}
    # What was begun before a resume is finished as it was planned.
    begun = max([0, *extensions, *(entry.round for entry in own.select(CaseEntry))])
    tally, looked = Tally(journal, series), 0
    early, orders = itertools.tee(launch_orders(request.seed + series.number, series.cases))
    for number, cases in enumerate(itertools.islice(early, stop.least_rounds if opening else 0), 1):
        seconds_left = max(0, (stop.budget or 0) - (clock() - origin))
        yield Round(number, cases, Extension.of_all(number, series.cases, opening), seconds_left)
    for number, cases in enumerate(orders, 1):
        seconds_left = (stop.budget or math.inf) - (clock() - origin)
        usable = seconds_left / ALLOWANCE
        is_optional = number > max(begun, stop.least_rounds)
        if number <= stop.rounds:
            if (
                stop.ends_early
                and is_optional
                and number > LEAST_SETTLING_ROUNDS
                and not tally.find_open_cells(in_pilot=True)
            ):
                return
            plan = Extension.of_all(number, series.cases, request.benchmarks)
        elif number in extensions:
            plan = extensions[number]
        elif not stop.pilot.rounds:
            return
        elif number < looked * (1 + GROWTH_BETWEEN_LOOKS):
            plan = replace(plan, round=number)
        else:
            plan, looked = plan_extension(tally, number, usable), number
            if not plan.cases:
                return
        if stop.budget and is_optional and tally.find_prices().of(dict.fromkeys(plan.cells, 1)) > usable:
            ledger.say(f"round {number} would not end within the budget of {format_limit(stop.budget)}")
            return
        if number > max(stop.rounds, begun):
            ledger.writer.append(plan)
        yield Round(number, cases, plan, max(0, seconds_left) if stop.budget else 0)
