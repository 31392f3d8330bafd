"""Lets each stage of an explanation write the one journal as if it were an ordinary run with its own."""

from collections.abc import Mapping

from tare_model.entries import Entry, Failure, PlatformEntry, Sample, Skip
from tare_model.explain_entries import RemedyEntry, VariantEntry
from tare_model.journal import Journal
from tare_runner.journal_writer import JournalWriter


class StageWriter(JournalWriter):
    def __init__(self, whole: JournalWriter, stage: Journal) -> None:
        super().__init__(whole.folder, whole.descriptor, stage)
        self.whole = whole
        # The files of the stages share one folder.
        for entry in whole.journal.entries:
            if isinstance(entry, VariantEntry | RemedyEntry) and isinstance(entry.entry, Sample | Failure | Skip):
                whole.raw_names.add(entry.entry.raw)
        self.raw_names = whole.raw_names

    def wrap(self, entry: Entry) -> Entry:
        raise NotImplementedError

    def append(self, *entries: Entry) -> None:
        self.whole.append(*map(self.wrap, entries))
        self.journal.add(*entries)


class VariantWriter(StageWriter):
    def wrap(self, entry: Entry) -> Entry:
        platform = entry.platform if isinstance(entry, PlatformEntry | Skip) else None
        is_variant = platform and platform not in self.whole.journal.header.request.platforms
        return VariantEntry(entry=entry) if is_variant else entry


class RemedyWriter(StageWriter):
    def wrap(self, entry: Entry) -> Entry:
        return RemedyEntry(entry=entry)

    def save_raw(self, outputs: Mapping[str, str]) -> list[str]:
        return super().save_raw({f"remedy.{stem}": output for stem, output in outputs.items()})
