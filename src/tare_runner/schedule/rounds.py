"""Which benchmarks each round holds: all of them, and then those that still need more rounds, while time lasts."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tare_model.entries import Entry, Extension, PlatformEntry, TimedEntry
from tare_model.journal import Journal
from tare_model.parsing import format_limit
from tare_model.plan import launch_orders
from tare_model.platform import Platform
from tare_model.request import Request
from tare_runner.schedule.spending import Prices, plan_extension
from tare_runner.schedule.tally import Cell, Tally

# This allows for what the journal does not time, and for a round that is slower than most.
ALLOWANCE = 1.1


@dataclass(frozen=True)
class Round:
    number: int
    # In the order of starting.
    platforms: list[Platform]
    plan: Extension
    # What is left of the budget as it begins, if the budget is what limits the rounds from here on.
    seconds_left: float | None = None

    @property
    def benchmarks(self) -> list[str]:
        return self.plan.benchmarks


def estimate_seconds(request: Request, journal: Journal, plan: Extension, tally: Tally | None = None) -> float:
    cells = (Cell(name, platform) for name in plan.benchmarks for platform in request.platforms)
    prices = Prices.from_tally(tally) if tally else Prices.from_journal(journal, request.reference_platform)
    return prices.of({cell: 1 for cell in cells if plan.includes(cell.platform, cell.benchmark)})


def schedule_rounds(
    request: Request,
    journal: Journal,
    append: Callable[[Entry], None],
    say: Callable[[str], None],
    clock: Callable[[], float],
) -> Iterator[Round]:
    """Yield the rounds. Each is decided only once the one before it has been measured."""
    origin = clock() - sum(entry.seconds for entry in journal.select(TimedEntry))
    extensions = {extension.round: extension for extension in journal.select(Extension)}
    # What was begun before a resume is finished as it was planned.
    begun = max([0, *extensions, *(entry.round for entry in journal.select(PlatformEntry))])
    tally = Tally(journal, request.reference_platform, request.pilot)
    for number, platforms in enumerate(launch_orders(request), 1):
        seconds_left = (request.budget or math.inf) - (clock() - origin)
        usable = seconds_left / ALLOWANCE
        if number <= request.rounds:
            plan = Extension(round=number, benchmarks=request.benchmarks)
        elif number in extensions:
            plan = extensions[number]
        elif (
            not request.pilot.rounds or not (plan := plan_extension(request, journal, number, usable, tally)).benchmarks
        ):
            return
        is_optional = number > max(begun, request.least_rounds)
        if request.budget and is_optional and estimate_seconds(request, journal, plan, tally) > usable:
            say(f"round {number} would not end within the budget of {format_limit(request.budget)}")
            return
        if number > max(request.rounds, begun):
            append(plan)
        is_open_ended = request.budget and request.pilot.rounds and is_optional
        yield Round(number, platforms, plan, seconds_left if is_open_ended else None)
