"""Why a value is missing from a run: it failed, was skipped, or is lost from the journal."""

from typing import NamedTuple

from tare_model.entries import Failure, Skip
from tare_model.journal import Header, Journal, Series

# The case, benchmark, metric and round of one value.
RoundKey = tuple[str, str, str, int]


class Problem(NamedTuple):
    status: str
    cause: str
    remedy: str
    raw: str


MISSING = Problem("unfinished", "its line in the journal is missing or damaged", "`tare resume` measures it again.", "")


def list_skipped_values(header: Header, series: Series, skip: Skip) -> list[RoundKey]:
    request = header.request
    return [
        (case.name, benchmark, metric, number)
        for case in request.select_launched(series.cases)
        for benchmark in filter(case.runs, request.benchmarks)
        if skip.case in (None, case.name) and skip.benchmark in (None, benchmark)
        for metric in header.manifest.benchmarks[benchmark].metrics_at(request.scale)
        for number in range(1, series.stop.rounds + 1)
    ]


def find_problems(journal: Journal, series: Series, machine_folder: str) -> dict[RoundKey, Problem]:
    """Return the last failure or skip of each value, whether or not the value was measured later."""
    prefix = f"{machine_folder}/" if machine_folder else ""
    problems: dict[RoundKey, Problem] = {}
    for entry in journal.entries:
        if isinstance(entry, Failure):
            problem = Problem("failed", entry.cause, "", prefix + entry.raw)
            problems |= {(entry.case, entry.benchmark, metric, entry.round): problem for metric in entry.metrics}
        elif isinstance(entry, Skip):
            problem = Problem("skipped", entry.cause, entry.remedy, prefix + entry.raw if entry.raw else "")
            problems |= dict.fromkeys(list_skipped_values(journal.header, series, entry), problem)
    return problems
