"""Which benchmarks each round holds: all of them, and then those that still need more rounds, while time lasts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tare_model.entries import BenchmarkEntry, Entry, Extension, PlatformEntry, TimedEntry
from tare_model.journal import Journal
from tare_model.parsing import format_duration
from tare_model.plan import launch_orders
from tare_model.platform import Platform
from tare_model.request import Request
from tare_runner.schedule.stopping import open_benchmarks

# This allows for what the journal does not time, and for a round that is slower than the last.
ALLOWANCE = 1.1


@dataclass(frozen=True)
class Round:
    number: int
    # In the order of starting.
    platforms: list[Platform]
    benchmarks: list[str]


def seconds_of_round(journal: Journal, number: int, benchmarks: list[str]) -> float:
    """Return what a round took, counting only some of its benchmarks."""
    entries = (entry for entry in journal.select(PlatformEntry) if entry.round == number)
    return sum(each.seconds for each in entries if not isinstance(each, BenchmarkEntry) or each.benchmark in benchmarks)


def schedule_rounds(
    request: Request,
    journal: Journal,
    append: Callable[[Entry], None],
    say: Callable[[str], None],
    clock: Callable[[], float],
) -> Iterator[Round]:
    """Yield the rounds. Each is decided only once the one before it has been measured."""
    origin = clock() - sum(entry.seconds for entry in journal.select(TimedEntry))
    extensions = {extension.round: extension.benchmarks for extension in journal.select(Extension)}
    # What was begun before a resume is finished as it was planned.
    begun = max([0, *extensions, *(entry.round for entry in journal.select(PlatformEntry))])
    for number, platforms in enumerate(launch_orders(request), 1):
        if number <= request.rounds:
            benchmarks = request.benchmarks
        elif number in extensions:
            benchmarks = extensions[number]
        elif not request.pilot_rounds or not (benchmarks := open_benchmarks(request, journal)):
            return
        if request.budget and number > max(begun, request.least_rounds):
            expected_end = clock() - origin + ALLOWANCE * seconds_of_round(journal, number - 1, benchmarks)
            if expected_end > request.budget:
                say(f"round {number} would not end within the budget of {format_duration(request.budget)}")
                return
        if number > max(request.rounds, begun):
            append(Extension(round=number, benchmarks=benchmarks))
        yield Round(number, platforms, benchmarks)
