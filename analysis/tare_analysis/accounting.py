"""Sets a journal against its plan, so that no value can go missing without a word."""

from collections.abc import Iterator

from tare_analysis.wording import counted, listed
from tare_model.entries import CaseEntry, Extension, Failure, Resume, Sample, Skip
from tare_model.journal import JOURNAL_FILE, Journal, Series


def list_completed_rounds(journal: Journal, series: Series) -> list[Extension]:
    """Return the plan of each round that the series has left behind it."""
    stop, request = series.stop, journal.header.request
    extensions = {extension.round: extension for extension in journal.select(Extension) if extension.cells}
    cases = request.select_launched(series.cases)
    names = {case.name for case in cases}
    last = max((entry.round for entry in journal.select(CaseEntry) if entry.case in names), default=0)
    if not journal.finished:
        last -= 1
    elif stop.budget:
        # A budget may end a run before its planned rounds are over.
        last = max(last, stop.least_rounds, *extensions)
    else:
        last = max([stop.rounds, *extensions])
    planned = [Extension.of_all(number, cases, request.benchmarks) for number in range(1, min(last, stop.rounds) + 1)]
    return planned + [extension for number, extension in extensions.items() if stop.rounds < number <= last]


def list_missing_values(journal: Journal, series: Series) -> list[tuple[str, str, str, int]]:
    """Return the case, benchmark, metric and round of each value that has no sample, failure or skip."""
    header, request = journal.header, journal.header.request
    if header.imported:
        return []
    accounted = {
        (entry.case, entry.benchmark, metric, entry.round)
        for entry in journal.entries
        if isinstance(entry, Sample | Failure)
        for metric in (entry.values if isinstance(entry, Sample) else entry.metrics)
    }
    skipped = {(skip.case, skip.benchmark) for skip in journal.select(Skip)}
    metrics = {name: header.manifest.benchmarks[name].metrics_at(request.scale) for name in request.benchmarks}
    return [
        (case, benchmark, metric, plan.round)
        for plan in list_completed_rounds(journal, series)
        for case, benchmark in plan.cells
        if skipped.isdisjoint([(case, None), (None, benchmark), (case, benchmark)])
        for metric in metrics[benchmark]
        if (case, benchmark, metric, plan.round) not in accounted
    ]


def has_pairs_across_resume(journal: Journal) -> bool:
    """Return whether a round of some benchmark has samples from before a resume and from after it."""
    resumes, sittings = 0, dict[tuple[int, str], int]()
    for entry in journal.entries:
        resumes += isinstance(entry, Resume)
        if isinstance(entry, Sample) and sittings.setdefault((entry.round, entry.benchmark), resumes) != resumes:
            return True
    return False


def describe_record(journal: Journal) -> Iterator[str]:
    """Yield what a reader must know about the journal itself."""
    header, damage = journal.header, journal.damage
    if len(damage) > 3:
        lines = listed((str(each.line) for each in damage), 10)
        yield f"Lines {lines} of {JOURNAL_FILE} are damaged and were left out. Of the first: {damage[0].problem}."
    else:
        yield from map(str, damage)
    if header.imported:
        lost = header.imported.values - sum(len(sample.values) for sample in journal.select(Sample))
        if lost > 0:
            yield f"{JOURNAL_FILE} has lost {counted(lost, 'value')} of {header.imported.file}. Import it again."
    # Under the other schedule, the report says this of every resumed run.
    if header.request.is_sliced and has_pairs_across_resume(journal.of_series(journal.series[0])):
        yield "This run was resumed within a round, so that round pairs values taken far apart."
    if later := [entry.revision for entry in journal.select(Resume) if entry.revision not in ("", header.revision)]:
        yield (
            f"This run was resumed by another revision of Tare ({listed(later)}), "
            "which had the same tools, engines and parsers."
        )
