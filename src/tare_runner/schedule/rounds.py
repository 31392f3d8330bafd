"""Which benchmarks each round holds: all of them, or with --precision those that still need it, while time lasts."""

import time
from collections.abc import Callable, Iterator

from tare_runner.journal import Entry, Journal
from tare_runner.plan import Launch, Request, endless_rounds
from tare_runner.precision import wanting
from tare_runner.progress import duration

# An interval needs two rounds, whatever the budget.
LEAST_ROUNDS = 2
# For what the journal does not time, and for a round that is slower than the last.
ALLOWANCE = 1.1


def round_seconds(entries: list[Entry], number: int, benchmarks: list[str]) -> float:
    """What a round took, counting only some benchmarks."""
    own = (entry for entry in entries if entry.get("round") == number)
    return float(sum(e.get("seconds", 0) for e in own if "benchmark" not in e or e["benchmark"] in benchmarks))


def schedule(
    request: Request, journal: Journal, say: Callable[[str], None], clock: Callable[[], float] = time.monotonic
) -> Iterator[tuple[list[Launch], list[str]]]:
    """Each round's launches and benchmarks. A round is decided only once the one before it has been measured."""
    entries = journal.entries
    origin = clock() - sum(entry.get("seconds", 0) for entry in entries)
    # What was begun before a resume is finished as it was planned.
    begun = max((entry.get("round", 0) for entry in entries), default=0)
    extensions = {entry["round"]: entry["benchmarks"] for entry in entries if entry["type"] == "extension"}
    for number, launches in enumerate(endless_rounds(request), 1):
        if number <= request.rounds:
            benchmarks = request.benchmarks
        elif number in extensions:
            benchmarks = extensions[number]
        elif not request.precision or not (benchmarks := wanting(request, entries)):
            return
        if request.budget and number > max(begun, LEAST_ROUNDS):
            end = clock() - origin + ALLOWANCE * round_seconds(entries, number - 1, benchmarks)
            if end > request.budget:
                say(f"round {number} would not end within the budget of {duration(request.budget)}")
                return
        if number > max(request.rounds, begun):
            journal.append("extension", round=number, benchmarks=benchmarks)
        yield launches, benchmarks
