"""How far a run is, from its journal."""

from pathlib import Path

from tare_model.entries import CaseEntry, Extension, Failure, Resume, Sample, Skip, TimedEntry
from tare_model.journal import Journal, Series
from tare_model.sizing import LAUNCHES_OF_SEARCH
from tare_runner.status import Headway

TAIL_BYTES = 1 << 14


def read_tail(path: Path, lines: int) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - TAIL_BYTES))
            return "\n".join(file.read().decode(errors="replace").splitlines()[-lines:])
    except OSError:
        return ""


def count_sure_rounds(journal: Journal, series: Series) -> int:
    """Return how many rounds of its pilot a series has, however little of its budget is left."""
    if not series.stop.budget:
        return series.stop.rounds
    begun = max((entry.round for entry in journal.of_series(series).select(CaseEntry)), default=0)
    return min(series.stop.rounds, max(series.stop.least_rounds, begun))


def count_cells(journal: Journal) -> tuple[int, int]:
    """Return how many of the planned measurements have been made, and how many there are."""
    request = journal.header.request
    # A resumed run tries its failures and skips again.
    resumed = max((place for place, entry in enumerate(journal.entries) if isinstance(entry, Resume)), default=0)
    latest = Journal(journal.header, *journal.entries[resumed:])
    skipped = {(skip.case, skip.benchmark) for skip in latest.select(Skip)}
    plans = [
        Extension.of_all(number, request.select_launched(series.cases), request.benchmarks)
        for series in journal.series
        for number in range(1, count_sure_rounds(journal, series) + 1)
    ]
    planned = {
        (plan.round, case, name)
        for plan in [*plans, *journal.select(Extension)]
        for case, name in plan.cells
        if skipped.isdisjoint([(case, None), (None, name), (case, name)])
    }
    tried = [*journal.select(Sample), *latest.select(Failure)]
    # A search plans one step at a time.
    foreseen = len(request.cases) * (request.stop.rounds + LAUNCHES_OF_SEARCH) if request.sizing else 0
    return len(planned & {(entry.round, entry.case, entry.benchmark) for entry in tried}), max(len(planned), foreseen)


def estimate_progress(journal: Journal) -> Headway:
    """The rest of the planned measurements are taken to last as long as those so far. A budget may add more."""
    (done, planned), budget = count_cells(journal), journal.header.request.stop.budget
    spent = sum(entry.seconds for entry in journal.select(TimedEntry))
    current = max((entry.round for entry in journal.select(CaseEntry)), default=0)
    doing, left = f"round {current}" if current else "preparing", spent * (planned - done) / done if done else None
    if budget and budget - spent > (left or 0):
        return Headway(share=spent / budget, doing=doing, seconds_left=budget - spent, is_at_most=True)
    return Headway(share=done / max(planned, 1), doing=doing, seconds_left=left)
