"""The record of a run: a header, and then one entry a line. docs/reference/results.md has the format."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from tare_model.benchmark import Parameters
from tare_model.entries import Calibration, End, Entry, Extension, Failure, Launch, PlatformEntry, Sample, SlicePlan
from tare_model.errors import TareError, UsageError
from tare_model.journal_lines import NOT_JSON, parse_lines
from tare_model.machine import Machine
from tare_model.manifest import Manifest
from tare_model.neighbour import NeighbourLoad
from tare_model.platform import Platform
from tare_model.request import Request
from tare_model.serialization import NOT_STORED, OMIT_IF_EMPTY, DecodeError, decode_fields, encode_fields

FORMAT = 1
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
    # How many values this host has. The first release did not count them.
    values: int = field(default=0, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Header:
    format: int = FORMAT
    manifest: Manifest
    machine: Machine
    request: Request
    # The kernel's settings that move figures, the state of each knob of --tune, and what --tune did.
    tuning: dict[str, str] = field(default_factory=dict)
    knobs: dict[str, str] = field(default_factory=dict)
    tuned: list[str] = field(default_factory=list)
    neighbour: NeighbourLoad | None = None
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
        for name in header.request.benchmarks:
            benchmark = header.manifest.benchmarks.get(name)
            if not benchmark or header.request.scale not in benchmark.scales:
                raise DecodeError(f"does not define the benchmark {name} at {header.request.scale} scale")
            if not benchmark.metrics.keys() >= set(benchmark.scales[header.request.scale].get("metrics", [])):
                raise DecodeError(f"names a metric that {name} does not define")
        known = {known_field.name for known_field in fields(Request)}
        unknown = [name for name, setting in value["request"].items() if setting and name not in known]
        return replace(header, unknown_settings=unknown)

    def to_json(self) -> dict[str, Any]:
        return {"type": "run", **encode_fields(self)}

    def validate(self, entry: Entry) -> None:
        """Raise a DecodeError if the entry cannot belong to this run."""
        if not isinstance(entry, Sample | Failure):
            return
        if entry.platform not in self.request.platforms or entry.benchmark not in self.request.benchmarks:
            raise DecodeError(f"is of {entry.benchmark} on {entry.platform}, which the run does not have")
        for metric in entry.values if isinstance(entry, Sample) else entry.metrics:
            if not (defined := self.manifest.benchmarks[entry.benchmark].metrics.get(metric)):
                raise DecodeError(f"has the metric {metric}, which {entry.benchmark} does not have")
            least = -math.inf if defined.may_be_zero else 0
            if isinstance(entry, Sample) and not least < entry.values[metric] < math.inf:
                raise DecodeError(f"has {entry.values[metric]} for {metric}, which is not a measured value")
        for metric, pairs in entry.distributions.items() if isinstance(entry, Sample) else []:
            if any(len(pair) != 2 for pair in pairs):
                raise DecodeError(f"has a distribution of {metric} that is not pairs of a value and a count")


@dataclass(frozen=True)
class Damage:
    """A line of a journal that could not be used."""

    line: int
    problem: str

    def __str__(self) -> str:
        return f"Line {self.line} of {JOURNAL_FILE} is damaged and was left out: {self.problem}."


@dataclass(frozen=True)
class Journal:
    header: Header
    entries: list[Entry] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    # Pairs of a platform and a benchmark that no round holds. Only the fresh rounds of an explanation have any.
    left_out: frozenset[tuple[Platform, str]] = frozenset()

    def add(self, *entries: Entry) -> None:
        for entry in entries:
            if isinstance(entry, SlicePlan):
                self.withdraw(entry.benchmark)
            self.entries.append(entry)

    def withdraw(self, benchmark: str) -> None:
        """Forget the benchmark's plan, what it measured under that plan, and the rounds that were added for it."""
        self.entries[:] = [
            entry.without(benchmark) if isinstance(entry, Extension) else entry
            for entry in self.entries
            if not (isinstance(entry, SlicePlan | Sample | Failure) and entry.benchmark == benchmark)
        ]

    def select(self, kind: type[SomeEntry]) -> Iterator[SomeEntry]:
        return (entry for entry in self.entries if isinstance(entry, kind))

    @property
    def finished(self) -> bool:
        return bool(self.entries) and isinstance(self.entries[-1], End)

    @property
    def calibrated_parameters(self) -> dict[str, Parameters]:
        return {entry.benchmark: entry.parameters for entry in self.select(Calibration)}

    @property
    def missing_mechanisms(self) -> dict[str, list[str]]:
        """By platform, the stock mechanisms that any of its launches ran without."""
        missing: dict[str, set[str]] = {}
        for launch in self.select(Launch):
            missing.setdefault(launch.platform, set()).update(launch.without)
        platforms = self.header.request.platforms
        return {name: sorted(missing[name], key=str.casefold) for name in platforms if missing.get(name)}

    @property
    def printed_units(self) -> dict[str, dict[str, str]]:
        """By benchmark and metric, the first unit that its tool printed."""
        baseline, units = self.header.request.baseline, dict[str, dict[str, str]]()
        for entry in [*(baseline.entries if baseline else []), *self.entries]:
            if isinstance(entry, Sample) and entry.units:
                units[entry.benchmark] = entry.units | units.get(entry.benchmark, {})
        return units

    def parameters_of(self, benchmark: str) -> Parameters:
        """Return the parameters that a benchmark ran with."""
        defined = self.header.manifest.benchmarks[benchmark].scales[self.header.request.scale]
        return defined | self.calibrated_parameters.get(benchmark, {})


def format_line(line: Header | Entry) -> str:
    return json.dumps(line.to_json(), allow_nan=False) + "\n"


def decode_header(value: Any) -> Header:
    header = Header.from_json(value)
    for borrowed in header.request.baseline.entries if header.request.baseline else []:
        header.validate(borrowed)
    return header


def decode_entry(value: Any, journal: Journal, measured: dict[tuple[int, str, str], Sample]) -> Entry:
    """Decode the journal's next entry. `measured` has its samples so far, and gains this one."""
    if value is NOT_JSON:
        raise DecodeError("is not JSON")
    entry, header = Entry.from_json(value), journal.header
    if header.imported and journal.finished:
        raise DecodeError("is of a host whose header is lost")
    header.validate(entry)
    if isinstance(entry, PlatformEntry) and not 0 <= entry.seconds < math.inf:
        raise DecodeError(f"took {entry.seconds} seconds")
    if isinstance(entry, Extension) and not set(entry.benchmarks) <= set(header.request.benchmarks):
        raise DecodeError("names a benchmark that the run does not have")
    if isinstance(entry, SlicePlan):
        for key in [key for key in measured if key[2] == entry.benchmark]:
            del measured[key]
    if isinstance(entry, Sample):
        first = measured.setdefault((entry.round, entry.platform, entry.benchmark), entry)
        if any(first.values.get(metric, number) != number for metric, number in entry.values.items()):
            raise DecodeError(f"has a second value for round {entry.round} of {entry.benchmark} on {entry.platform}")
    return entry


def decode_journals(lines: Iterable[tuple[int, Any]], place: object = "the journal") -> list[Journal]:
    """Decode a journal's numbered JSON values. An imported table has a journal for each host, one after another."""
    journals: list[Journal] = []
    measured: dict[tuple[int, str, str], Sample] = {}
    for number, value in lines:
        is_header = isinstance(value, dict) and value.get("type") == "run"
        if is_header and isinstance(value.get("format"), int) and value["format"] > FORMAT:
            raise TareError(f"{place} has format {value['format']}, and this Tare reads up to {FORMAT}. Update Tare.")
        try:
            if is_header:
                journals.append(Journal(decode_header(value)))
                measured = {}
            elif journals:
                journals[-1].add(decode_entry(value, journals[-1], measured))
            else:
                raise DecodeError("is not JSON" if value is NOT_JSON else "is no header")
        except DecodeError as error:
            if not journals:
                raise TareError(
                    f"{place} is damaged at line {number}: {error}. That line describes the run, and nothing can be "
                    "read without it. Restore it from a copy; raw/ still has each tool's output."
                ) from None
            journals[-1].damage.append(Damage(number, str(error)))
    if not journals:
        raise TareError(f"{place} has no header: the run ended before it began. Start it again with `tare run`.")
    if len(journals) > 1 and not all(journal.header.imported for journal in journals):
        raise TareError(f"{place} is damaged: it holds several runs. Keep each in a folder of its own.")
    return journals


def read_journals(folder: Path) -> list[Journal]:
    path = folder / JOURNAL_FILE
    if not path.is_file():
        reason = f"it has no {JOURNAL_FILE}" if folder.exists() else "it does not exist"
        raise UsageError(f"{folder} is not a result folder: {reason}")
    return decode_journals(parse_lines(path), path)


def read_journal(folder: Path) -> Journal:
    """Return the folder's journal, or the first host's if it holds an imported table of several."""
    return read_journals(folder)[0]
