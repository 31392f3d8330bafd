"""Which benchmarks each round holds: all of them, and then those that still need more rounds, while time lasts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tare_model.entries import BenchmarkEntry, Entry, Extension, PlatformEntry, TimedEntry
from tare_model.journal import Journal
from tare_model.parsing import format_duration
from tare_model.plan import launch_orders
from tare_model.platform import Platform
from tare_model.request import Request
from tare_runner.schedule.stopping import plan_extension

# This allows for what the journal does not time, and for a round that is slower than the last.
ALLOWANCE = 1.1


@dataclass(frozen=True)
class Round:
    number: int
    # In the order of starting.
    platforms: list[Platform]
    plan: Extension

    @property
    def benchmarks(self) -> list[str]:
        return self.plan.benchmarks


def estimate_seconds(journal: Journal, last_round: int, plan: Extension) -> float:
    """Return what the last round took over the work that the next one has."""
    return sum(
        entry.seconds
        for entry in journal.select(PlatformEntry)
        if entry.round == last_round
        and any(
            plan.includes(entry.platform, name)
            for name in ([entry.benchmark] if isinstance(entry, BenchmarkEntry) else plan.benchmarks)
        )
    )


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
    for number, platforms in enumerate(launch_orders(request), 1):
        if number <= request.rounds:
            plan = Extension(round=number, benchmarks=request.benchmarks)
        elif number in extensions:
            plan = extensions[number]
        elif not request.pilot_rounds or not (plan := plan_extension(request, journal, number)).benchmarks:
            return
        if request.budget and number > max(begun, request.least_rounds):
            expected_end = clock() - origin + ALLOWANCE * estimate_seconds(journal, number - 1, plan)
            if expected_end > request.budget:
                say(f"round {number} would not end within the budget of {format_duration(request.budget)}")
                return
        if number > max(request.rounds, begun):
            append(plan)
        yield Round(number, platforms, plan)
