"""Reads many result folders, and sorts their runs into timelines. Runs that measure different things share none."""

import hashlib
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tare_analysis.history.order import order_names
from tare_analysis.report.answer.names import describe_workload_in_full
from tare_analysis.results import Results, host_name, load_all
from tare_model.errors import TareError, UsageError
from tare_model.folders import holds_run, machine_folders
from tare_model.journal import JOURNAL_FILE


@dataclass(frozen=True)
class Run:
    name: str
    results: Results
    # The name of the result folder that it is in, which has one run for each host.
    folder: str = ""

    @property
    def date(self) -> str:
        return self.results.header.started[:10]


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """Return the paths, with each folder of result folders replaced by those."""
    folders = []
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} is not a result folder: it does not exist")
        within = [] if holds_run(path) or not path.is_dir() else sorted(filter(holds_run, path.iterdir()), key=str)
        folders += within or [path]
    return folders


def name_folders(folders: Sequence[Path]) -> dict[str, Path]:
    """Return each folder once, under its own name, with as many of its parents' as tell it from the others."""
    unique = {folder.resolve(): folder for folder in folders}
    named = {}
    for path, folder in unique.items():
        depth = 1
        while any(other != path and other.parts[-depth:] == path.parts[-depth:] for other in unique):
            depth += 1
        named[str(Path(*path.parts[-depth:]))] = folder
    return named


def name_runs(name: str, hosts: Sequence[Results]) -> list[Run]:
    return [Run(f"{name}/{each.machine_folder or each.host}" if hosts[1:] else name, each, name) for each in hosts]


def hash_journals(folder: Path) -> bytes:
    journals = ((folder / name / JOURNAL_FILE).read_bytes() for name in machine_folders(folder) or ["."])
    return hashlib.sha256(b"".join(journals)).digest()


def read_runs(folders: dict[str, Path]) -> tuple[list[Run], list[str]]:
    """Return the runs, and a sentence for each folder or line that is left out. A copy would count its luck twice."""
    runs, notes = [], []
    originals: dict[bytes, str] = {}
    names = {str(folder): name for name, folder in folders.items()}
    for name, folder in ((names[path], Path(path)) for path in order_names(list(names))):
        try:
            hosts = load_all(folder)
            original = originals.setdefault(hash_journals(folder), name)
        except (TareError, OSError) as error:
            notes.append(f"{name} is left out: {str(error).rstrip('.')}.")
            continue
        if original == name:
            runs += name_runs(name, hosts)
            notes += [f"{name}: {damage}" for results in hosts for damage in results.journal.damage]
        else:
            notes.append(f"{name} is left out: it is a copy of {original}.")
    return runs, notes


def find_why_unmeasured(results: Results, reference: str) -> str:
    """Return why the reference has no value at all, or nothing if it has one."""
    cases = [name for name, case in results.cases.items() if reference in (name, *case.parts)]
    if any(key[0] in cases for key in results.series):
        return ""
    problems = results.problems[results.problems["case"].isin(cases)]
    causes = (
        f"it {'failed' if row.status == 'failed' else 'was skipped'}: {row.cause}" for row in problems.itertuples()
    )
    return next(causes, "the run has not come to it").rstrip(".")


def choose_reference(runs: Iterable[Run], reference: str | None) -> tuple[list[Run], list[str]]:
    """Return the runs that have that reference, with their ratios against it, and a sentence for each of the rest."""
    kept, notes = [], []
    for run in runs:
        if reference and reference not in run.results.possible_references:
            notes.append(f"{run.name} is left out: it has no platform, label or case {reference}.")
        elif cause := reference and find_why_unmeasured(run.results.against(reference), reference):
            notes.append(f"{run.name} is left out: {reference} has no value there, since {cause}.")
        else:
            kept.append(replace(run, results=run.results.against(reference)))
    return kept, notes


def describe_timeline(results: Results, absolute: bool) -> str:
    """Return all that two runs must share for their figures to be of one thing. It is also their timeline's title."""
    request, machine = results.request, results.header.machine
    parts = [
        host_name(results.header) + (f" at {request.machines.ssh}" if request.machines.ssh else ""),
        f"{machine.cpu} with {machine.cpus} CPUs" if machine.cpu else "",
        "imported" if results.header.imported and request.host != "imported" else "",
        "" if request.scale == "imported" else f"{request.scale} scale",
        f"a {results.neighbour} neighbour" if results.neighbour else "",
        "" if absolute else f"against {results.reference}",
    ]
    return ", ".join(filter(None, parts))


def has_alternating_workloads(runs: Iterable[Run]) -> bool:
    """Return whether a workload comes back after another. Then the second was not an edit of the first."""
    workloads = (describe_workload_in_full(run.results) for run in runs)
    sequence = [workload for workload, _ in itertools.groupby(filter(None, workloads))]
    return len(sequence) > len(set(sequence))


def group_runs(runs: Iterable[Run], absolute: bool) -> dict[str, list[Run]]:
    """Return each timeline's runs by their start. An imported table has none, and keeps the place that it was given."""
    alike: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.results.header.started):
        alike.setdefault(describe_timeline(run.results, absolute), []).append(run)
    timelines: dict[str, list[Run]] = {}
    for title, some in alike.items():
        machines = {run.results.header.machine.id for run in some}
        # In CI each run may get a new machine of the same kind, and then there is no other history to be had.
        is_one_line = len(machines) == 1 or len(machines) > max(2, len(some) / 2)
        is_alternating = has_alternating_workloads(some)
        for run in some:
            machine = "" if is_one_line else f"machine {run.results.header.machine.id}"
            parts = [title, machine, describe_workload_in_full(run.results) if is_alternating else ""]
            timelines.setdefault(", ".join(filter(None, parts)), []).append(run)
    return timelines
