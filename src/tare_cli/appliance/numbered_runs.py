"""The numbered result folders that `run-benchmarks` has left: one may be unfinished, and one may be Xen's baseline."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from tare_cli.publish import can_report
from tare_model.errors import TareError
from tare_model.journal_file import read_journal
from tare_runner.durable import write_whole
from tare_runner.machine.files import read_text


@dataclass(frozen=True)
class NumberedRun:
    folder: Path
    study: str
    # What `fingerprint_settings` gave when it began.
    fingerprint: str
    entry_count: int
    has_ended: bool
    in_dom0: bool
    has_xen: bool

    @property
    def is_finished(self) -> bool:
        """Whether nothing is left to do. An image without the analysis never writes a report."""
        return self.has_ended and (not can_report() or (self.folder / "report.html").exists())


def folder_number(path: Path) -> int:
    match = re.match(r"\d+", path.name)
    return int(match[0]) if match else 0


def next_folder(results: Path, study: str) -> Path:
    """Return a new folder's path. It has a number and no date, since a Pi has no clock."""
    last = max(map(folder_number, results.iterdir()), default=0)
    return results / f"{last + 1:03}-{re.sub(r'[^A-Za-z0-9]+', '-', Path(study).stem)}"


def fingerprint_settings(study: str, flags: list[str]) -> str:
    """Return all that decides what a run measures, as one text."""
    return json.dumps({"study": study, "study_file": read_text(study) if "/" in study else "", "flags": sorted(flags)})


def fingerprint_file(folder: Path) -> Path:
    return Path(f"{folder}.settings")


def save_fingerprint(folder: Path, fingerprint: str) -> None:
    write_whole(fingerprint_file(folder), fingerprint)


def read_run(folder: Path) -> NumberedRun | None:
    try:
        journal = read_journal(folder)
    except TareError:
        return None
    request, engines = journal.header.request, journal.header.manifest.engines
    return NumberedRun(
        folder,
        request.study,
        read_text(fingerprint_file(folder)),
        len(journal.entries),
        has_ended=journal.finished,
        in_dom0=journal.header.machine.dom0,
        has_xen=any(name in engines and engines[name].needs_own_boot for name in request.engine_names),
    )


def newest_first(results: Path) -> list[Path]:
    folders = (path for path in results.iterdir() if path.is_dir() and folder_number(path))
    return sorted(folders, key=folder_number, reverse=True)


def find_unfinished(results: Path, fingerprint: str) -> NumberedRun | None:
    """Return the last run, if it was cut short and nothing has been set differently since."""
    last = next(map(read_run, newest_first(results)), None)
    return last if last and not last.is_finished and last.fingerprint == fingerprint else None


def find_baseline(results: Path, study: str, fingerprint: str) -> NumberedRun | None:
    """Return the study's latest run without Xen. One with these very settings is preferred."""
    runs = filter(None, map(read_run, newest_first(results)))
    usable = [
        run for run in runs if run.has_ended and run.has_xen and not run.in_dom0 and run.study == Path(study).stem
    ]
    return next(iter([run for run in usable if run.fingerprint == fingerprint] or usable), None)
