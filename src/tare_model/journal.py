"""The record of a run: a header, and then its entries. docs/reference/results.md has the format."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from tare_model.benchmark import Parameters
from tare_model.case import Case
from tare_model.entries import (
    AddedCases,
    CaseEntry,
    End,
    Entry,
    Extension,
    Failure,
    Launch,
    Sample,
    Skip,
    Withdrawal,
    WorkPlan,
)
from tare_model.machine import Machine
from tare_model.manifest import Manifest
from tare_model.neighbour import NeighbourLoad
from tare_model.request import Request, list_unknown_options
from tare_model.serialization import NOT_STORED, OMIT_IF_EMPTY, DecodeError, decode_fields, encode_fields
from tare_model.stop_rule import StopRule

FORMAT = 2
JOURNAL_FILE = "journal.jsonl"
SomeEntry = TypeVar("SomeEntry", bound=Entry)


@dataclass(frozen=True, kw_only=True)
class ImportedFrom:
    file: str
    sha256: str
    # The flags of `tare import`, and what it had to assume.
    options: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The platforms did not take turns, so values with the same round number have nothing else in common.
    unpaired: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # By benchmark, the metrics for which nothing said whether higher or lower is better.
    guessed: dict[str, list[str]] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # How many values this host has, if they were counted.
    values: int = field(default=0, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Header:
    # The format that its file has. Whichever that is, the rest is in the newest.
    format: int = FORMAT
    manifest: Manifest
    machine: Machine
    request: Request
    # The kernel's settings that move figures, the state of each knob of --tune, and what --tune did.
    tuning: dict[str, str] = field(default_factory=dict)
    knobs: dict[str, str] = field(default_factory=dict)
    tuned: list[str] = field(default_factory=list)
    neighbours: list[NeighbourLoad] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # Sizes in MiB that follow from the machine.
    sizes: dict[str, int] = field(default_factory=dict)
    revision: str = ""
    # By tool, a hash of the code that read its output.
    parsers: dict[str, str] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    scratch: str = field(default="", metadata=OMIT_IF_EMPTY)
    started: str = field(default="", metadata=OMIT_IF_EMPTY)
    other_runs: int = 0
    imported: ImportedFrom | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # Settings that a later release recorded. Such a run can be read, and cannot be repeated or resumed.
    unknown_settings: list[str] = field(default_factory=list, metadata=NOT_STORED)

    @classmethod
    def from_json(cls, value: Any) -> "Header":
        header = decode_fields(cls, value)
        request, manifest = header.request, header.manifest.for_request(header.request)
        for name in request.benchmarks:
            benchmark = manifest.benchmarks.get(name)
            if not benchmark or request.scale not in benchmark.scales:
                raise DecodeError(f"does not define the benchmark {name} at {request.scale} scale")
            if not benchmark.metrics.keys() >= set(benchmark.scales[request.scale].get("metrics", [])):
                raise DecodeError(f"names a metric that {name} does not define")
        return replace(header, manifest=manifest, unknown_settings=list_unknown_options(value["request"]))

    def to_json(self) -> dict[str, Any]:
        return {"type": "run", **encode_fields(self)}


@dataclass(frozen=True)
class Damage:
    """A line of a journal that could not be used."""

    line: int
    problem: str

    def __str__(self) -> str:
        return f"Line {self.line} of {JOURNAL_FILE} is damaged and was left out: {self.problem}."


@dataclass(frozen=True)
class Series:
    """Cases that share their rounds. The first series is the one that was asked for."""

    number: int
    cases: list[Case]
    stop: StopRule


class Journal:
    def __init__(self, header: Header, *entries: Entry) -> None:
        self.header, self.entries, self.damage = header, list[Entry](), list[Damage]()
        self.series = [Series(0, list(header.request.cases), header.request.stop)]
        self.cases = {case.name: case for case in header.request.cases}
        self.add(*entries)

    def add(self, *entries: Entry) -> None:
        for entry in entries:
            if isinstance(entry, Withdrawal):
                self.withdraw(entry.benchmark)
            elif isinstance(entry, AddedCases):
                self.series += [Series(len(self.series), [], entry.stop)] if entry.stop else []
                new = {case.name: case for case in entry.cases if case.name not in self.cases}
                self.series[-1 if entry.stop else 0].cases.extend(new.values())
                self.cases |= new
            self.entries.append(entry)

    def withdraw(self, benchmark: str) -> None:
        """Forget what the benchmark has measured, and the rounds that were added for it."""
        self.entries[:] = [
            entry.without(benchmark) if isinstance(entry, Extension) else entry
            for entry in self.entries
            if not (isinstance(entry, Sample | Failure) and entry.benchmark == benchmark)
        ]

    def validate(self, entry: Entry) -> None:
        """Raise a DecodeError if the entry cannot belong to this run."""
        benchmarks = self.header.request.benchmarks
        if isinstance(entry, CaseEntry) and not 0 <= entry.seconds < math.inf:
            raise DecodeError(f"took {entry.seconds} seconds")
        if isinstance(entry, Extension) and not set(entry.cases) <= set(benchmarks):
            raise DecodeError("names a benchmark that the run does not have")
        if not isinstance(entry, Sample | Failure):
            return
        if entry.case not in self.cases or entry.benchmark not in benchmarks:
            raise DecodeError(f"is of {entry.benchmark} on {entry.case}, which the run does not have")
        for metric in entry.values if isinstance(entry, Sample) else entry.metrics:
            if not (defined := self.header.manifest.benchmarks[entry.benchmark].metrics.get(metric)):
                raise DecodeError(f"has the metric {metric}, which {entry.benchmark} does not have")
            least = -math.inf if defined.may_be_zero else 0
            if isinstance(entry, Sample) and not least < entry.values[metric] < math.inf:
                raise DecodeError(f"has {entry.values[metric]} for {metric}, which is not a measured value")
        for metric, pairs in entry.distributions.items() if isinstance(entry, Sample) else []:
            if any(len(pair) != 2 for pair in pairs):
                raise DecodeError(f"has a distribution of {metric} that is not pairs of a value and a count")

    def select(self, kind: type[SomeEntry]) -> Iterator[SomeEntry]:
        return (entry for entry in self.entries if isinstance(entry, kind))

    def of_series(self, series: Series) -> "Journal":
        """Return it with a borrowed native's entries, and without those of any other series."""
        names = {None, *(case.name for case in series.cases)}
        entries = [
            entry.among(names) if isinstance(entry, Extension) else entry
            for entry in [*self.borrowed, *self.entries]
            if not isinstance(entry, CaseEntry | Skip) or entry.case in names
        ]
        view = Journal(self.header)
        view.entries, view.damage, view.series, view.cases = entries, self.damage, self.series, self.cases
        return view

    @property
    def borrowed(self) -> list[Entry]:
        baseline = self.header.request.machines.baseline
        return baseline.entries if baseline else []

    @property
    def finished(self) -> bool:
        return bool(self.entries) and isinstance(self.entries[-1], End)

    @property
    def missing_mechanisms(self) -> dict[str, list[str]]:
        """By case, the stock mechanisms that any of its launches ran without."""
        missing: dict[str, set[str]] = {}
        for launch in self.select(Launch):
            missing.setdefault(launch.case, set()).update(launch.without)
        return {name: sorted(missing[name], key=str.casefold) for name in self.cases if missing.get(name)}

    @property
    def printed_units(self) -> dict[str, dict[str, str]]:
        """By benchmark and metric, the first unit that its tool printed."""
        units = dict[str, dict[str, str]]()
        for entry in [*self.borrowed, *self.entries]:
            if isinstance(entry, Sample) and entry.units:
                units[entry.benchmark] = entry.units | units.get(entry.benchmark, {})
        return units

    @property
    def plans(self) -> dict[tuple[str, str], WorkPlan]:
        """By benchmark and work, the latest plan."""
        entries = [*self.borrowed, *self.entries]
        return {(entry.benchmark, entry.work): entry for entry in entries if isinstance(entry, WorkPlan)}

    def calibrated_parameters(self, benchmark: str) -> Parameters:
        """Return those of the benchmark's whole runs, if they were sized for the machine."""
        plan = self.plans.get((benchmark, ""))
        return plan.parameters if plan and not plan.pacing.turns else {}

    def asked_parameters(self, benchmark: str) -> Parameters:
        request = self.header.request
        return self.header.manifest.benchmarks[benchmark].scales[request.scale] | request.parameters.get(benchmark, {})

    def parameters_of(self, benchmark: str) -> Parameters:
        """Return the parameters that a benchmark ran with."""
        return self.asked_parameters(benchmark) | self.calibrated_parameters(benchmark)
