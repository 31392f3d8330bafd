"""Reads a journal's file. It goes line by line, so that no damage to it can fill the memory."""

import contextlib
import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tare_model import format_1
from tare_model.entries import Entry, Sample, Withdrawal
from tare_model.errors import TareError, UsageError
from tare_model.journal import FORMAT, JOURNAL_FILE, Damage, Header, Journal
from tare_model.serialization import DecodeError, require_type

LONGEST_LINE_MIB = 128
# This stands for a line that could not be parsed.
NOT_JSON = object()


def read_lines(path: Path) -> Iterator[bytes]:
    """Yield each line with its newline, which the last may lack."""
    with path.open("rb") as file:
        for number in itertools.count(1):
            if not (line := file.readline((LONGEST_LINE_MIB << 20) + 1)):
                return
            if len(line) > LONGEST_LINE_MIB << 20:
                raise TareError(
                    f"{path} is damaged: line {number} is over {LONGEST_LINE_MIB} MiB, which is the most that Tare "
                    "reads. Remove that line, or restore the file from a copy."
                )
            yield line


def parse_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Parse each line. A last line that a crash cut short was never finished, and is left out."""
    for number, line in enumerate(read_lines(path), 1):
        try:
            # It takes a byte-order mark as well.
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            if line.endswith(b"\n") and line.strip():
                yield number, NOT_JSON


def format_line(line: Header | Entry) -> str:
    return json.dumps(line.to_json(), allow_nan=False) + "\n"


class JournalDecoder:
    """Decodes one header, and the entries that follow it."""

    def __init__(self, header: dict[str, Any]) -> None:
        with malformed_as_damage():
            self.upgrade = None if header.get("format") == FORMAT else format_1.Upgrade(header)
            header = format_1.upgrade_header(header) if self.upgrade else header
        self.journal = Journal(Header.from_json(header))
        self.samples: dict[tuple[int, str, str], Sample] = {}
        for borrowed in self.journal.borrowed:
            self.journal.validate(borrowed)

    def add_line(self, value: Any) -> None:
        if self.journal.header.imported and self.journal.finished:
            raise DecodeError("is of a host whose header is lost")
        with malformed_as_damage():
            values = list(self.upgrade.upgrade_entry(require_type(dict, value))) if self.upgrade else [value]
        for entry in map(Entry.from_json, values):
            self.journal.validate(entry)
            self.require_first(entry)
            self.journal.add(entry)

    def require_first(self, entry: Entry) -> None:
        if isinstance(entry, Withdrawal):
            self.samples = {key: sample for key, sample in self.samples.items() if key[2] != entry.benchmark}
        if isinstance(entry, Sample):
            first = self.samples.setdefault((entry.round, entry.case, entry.benchmark), entry)
            if any(first.values.get(metric, number) != number for metric, number in entry.values.items()):
                raise DecodeError(f"has a second value for round {entry.round} of {entry.benchmark} on {entry.case}")


@contextlib.contextmanager
def malformed_as_damage() -> Iterator[None]:
    """The upgrade works on JSON that has not been validated yet."""
    try:
        yield
    except KeyError as error:
        raise DecodeError("is missing", error.args) from None
    except (TypeError, AttributeError):
        raise DecodeError("has a field of the wrong type") from None


def decode_journals(lines: Iterable[tuple[int, Any]], place: object = "the journal") -> list[Journal]:
    """Decode a journal's numbered JSON values. An imported table has a journal for each host, one after another."""
    decoders: list[JournalDecoder] = []
    for number, value in lines:
        is_header = isinstance(value, dict) and value.get("type") == "run"
        if is_header and isinstance(value.get("format"), int) and value["format"] > FORMAT:
            raise TareError(f"{place} has format {value['format']}, and this Tare reads up to {FORMAT}. Update Tare.")
        try:
            if is_header:
                decoders.append(JournalDecoder(value))
            elif decoders and value is not NOT_JSON:
                decoders[-1].add_line(value)
            else:
                raise DecodeError("is not JSON" if value is NOT_JSON else "is no header")
        except DecodeError as error:
            if not decoders:
                raise TareError(
                    f"{place} is damaged at line {number}: {error}. That line describes the run, and nothing can be "
                    "read without it. Restore it from a copy; raw/ still has each tool's output."
                ) from None
            decoders[-1].journal.damage.append(Damage(number, str(error)))
    if not (journals := [decoder.journal for decoder in decoders]):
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
