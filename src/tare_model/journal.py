"""The record of a run: a header, and then one entry a line. docs/reference/results.md has the format."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from tare_model.benchmark import Parameters
from tare_model.entries import Calibration, End, Entry, Failure, Launch, Sample
from tare_model.errors import TareError, UsageError
from tare_model.machine import Machine
from tare_model.manifest import Manifest
from tare_model.neighbour import NeighbourLoad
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
            if metric not in self.manifest.benchmarks[entry.benchmark].metrics:
                raise DecodeError(f"has the metric {metric}, which {entry.benchmark} does not have")
            if isinstance(entry, Sample) and not 0 < entry.values[metric] < math.inf:
                raise DecodeError(f"has {entry.values[metric]} for {metric}, which is not a measured value")


@dataclass(frozen=True)
class Journal:
    header: Header
    entries: list[Entry] = field(default_factory=list)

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

    def parameters_of(self, benchmark: str) -> Parameters:
        """Return the parameters that a benchmark ran with."""
        defined = self.header.manifest.benchmarks[benchmark].scales[self.header.request.scale]
        return defined | self.calibrated_parameters.get(benchmark, {})


def format_line(line: Header | Entry) -> str:
    return json.dumps(line.to_json(), allow_nan=False) + "\n"


def decode_journals(lines: Iterable[tuple[int, Any]], place: object = "the journal") -> list[Journal]:
    """Decode a journal's numbered JSON values. An imported table has a journal for each host, one after another."""
    journals: list[Journal] = []
    for number, value in lines:
        is_header = isinstance(value, dict) and value.get("type") == "run"
        if is_header and isinstance(value.get("format"), int) and value["format"] > FORMAT:
            raise TareError(f"{place} has format {value['format']}, and this Tare reads up to {FORMAT}. Update Tare.")
        try:
            if is_header:
                journals.append(Journal(header := Header.from_json(value)))
                for borrowed in header.request.baseline.entries if header.request.baseline else []:
                    header.validate(borrowed)
                continue
            entry = Entry.from_json(value)
            if not journals:
                break
            journals[-1].header.validate(entry)
            journals[-1].entries.append(entry)
        except DecodeError as error:
            raise TareError(f"{place} is damaged at line {number}: {error}") from None
    if not journals:
        raise TareError(f"{place} has no header: the run ended before it began. Start it again with `tare run`.")
    if len(journals) > 1 and not all(journal.header.imported for journal in journals):
        raise TareError(f"{place} is damaged: it holds several runs. Keep each in a folder of its own.")
    return journals


def parse_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Parse each line. A last line that a crash cut short was never finished, and is left out."""
    lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n")
    for number, line in enumerate(lines, 1):
        try:
            yield number, json.loads(line)
        except ValueError:
            if number < len(lines) and line.strip():
                raise TareError(f"{path} is damaged at line {number}: it is not JSON") from None


def read_journals(folder: Path) -> list[Journal]:
    path = folder / JOURNAL_FILE
    if not path.is_file():
        reason = f"it has no {JOURNAL_FILE}" if folder.exists() else "it does not exist"
        raise UsageError(f"{folder} is not a result folder: {reason}")
    return decode_journals(parse_lines(path), path)


def read_journal(folder: Path) -> Journal:
    """Return the folder's journal, or the first host's if it holds an imported table of several."""
    return read_journals(folder)[0]
