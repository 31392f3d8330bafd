"""How far a run is, from the runner's own last line or else from its journal."""

import re
from dataclasses import dataclass
from pathlib import Path

from tare_model.entries import CaseEntry, Extension, Failure, Resume, Sample, Skip, TimedEntry
from tare_model.journal import Journal
from tare_model.parsing import format_duration

# Over SSH, the machine's name comes first.
PROGRESS_LINE = re.compile(r"^(?:\S+: )?\[ *(\d+)%\] (.*) \((.* left)\)$", re.MULTILINE)
TAIL_BYTES = 1 << 14


@dataclass(frozen=True)
class ShownProgress:
    percent: int
    doing: str
    # It is empty until there is a pace to go by.
    left: str


def read_tail(path: Path, lines: int) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - TAIL_BYTES))
            return "\n".join(file.read().decode(errors="replace").splitlines()[-lines:])
    except OSError:
        return ""


def read_progress(log: str) -> ShownProgress | None:
    lines = PROGRESS_LINE.findall(log)
    return ShownProgress(int(lines[-1][0]), *lines[-1][1:]) if lines else None


def estimate_progress(journal: Journal) -> ShownProgress:
    """Count the planned values that are there. The time left assumes that the rest take as long as these did."""
    request = journal.header.request
    # A resumed run tries its failures and skips again.
    resumed = max((place for place, entry in enumerate(journal.entries) if isinstance(entry, Resume)), default=0)
    latest = Journal(journal.header, *journal.entries[resumed:])
    skipped = {(skip.case, skip.benchmark) for skip in latest.select(Skip)}
    plans = [
        Extension.of_all(number, request.select_launched(series.cases), request.benchmarks)
        for series in journal.series
        for number in range(1, series.stop.rounds + 1)
    ]
    planned = {
        (plan.round, case, name)
        for plan in [*plans, *journal.select(Extension)]
        for case, name in plan.cells
        if skipped.isdisjoint([(case, None), (None, name), (case, name)])
    }
    tried = [*journal.select(Sample), *latest.select(Failure)]
    done = len(planned & {(entry.round, entry.case, entry.benchmark) for entry in tried})
    spent = sum(entry.seconds for entry in journal.select(TimedEntry))
    current = max((entry.round for entry in journal.select(CaseEntry)), default=0)
    left = f"{format_duration(spent * (len(planned) - done) / done)} left" if done else ""
    return ShownProgress(100 * done // max(len(planned), 1), f"round {current}" if current else "preparing", left)


def describe_budget(journal: Journal) -> str:
    """Return what may follow the rounds that the bar counts, if anything."""
    if not (budget := journal.header.request.stop.budget):
        return ""
    left = budget - sum(entry.seconds for entry in journal.select(TimedEntry))
    return f"More rounds may follow, within the {format_duration(left)} that is left of its budget." if left > 0 else ""
