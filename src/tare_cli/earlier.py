"""The numbered result folders that `run-benchmarks` has left: one may be unfinished, and one may be Xen's baseline."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from tare_runner import machine
from tare_model.errors import TareError
from tare_runner.journal import read_journal, sync_folder
from tare_runner.plan import layers


def number(path: Path) -> int:
    found = re.match(r"\d+", path.name)
    return int(found[0]) if found else 0


def next_folder(results: Path, study: str) -> Path:
    """Numbered, since a Pi has no clock."""
    last = max(map(number, results.iterdir()), default=0)
    return results / f"{last + 1:03}-{re.sub(r'[^A-Za-z0-9]+', '-', Path(study).stem)}"


def as_text(study: str, flags: list[str]) -> str:
    """All that decides what a run measures."""
    return json.dumps(
        {"study": study, "study_file": machine.read(study) if "/" in study else "", "flags": sorted(flags)}
    )


def remember(folder: Path, settings: str) -> None:
    with open(f"{folder}.settings", "w") as file:
        file.write(settings)
        file.flush()
        os.fsync(file.fileno())
    sync_folder(folder.parent)


@dataclass(frozen=True)
class Run:
    folder: Path
    study: str
    settings: str
    entries: int
    measured: bool
    in_dom0: bool
    has_xen: bool

    @property
    def finished(self) -> bool:
        return self.measured and (self.folder / "report.html").exists()


def read(folder: Path) -> Run | None:
    try:
        header, *entries = read_journal(folder)
    except TareError:
        return None
    request, engines = header["request"], header["manifest"].get("engines", {})
    outermost = [engines.get(name, {}) for platform in request["platforms"] for name in layers(platform)[:1]]
    return Run(
        folder,
        request["study"],
        machine.read(f"{folder}.settings"),
        len(entries),
        measured=bool(entries) and entries[-1]["type"] == "end",
        in_dom0=bool(header["machine"].get("dom0")),
        has_xen=any(engine.get("apart") for engine in outermost),
    )


def newest_first(results: Path) -> list[Path]:
    return sorted((path for path in results.iterdir() if path.is_dir() and number(path)), key=number, reverse=True)


def unfinished(results: Path, settings: str) -> Run | None:
    """The last run, if it was cut short and nothing has been set differently since."""
    last = next(map(read, newest_first(results)), None)
    return last if last and not last.finished and last.settings == settings else None


def baseline(results: Path, study: str, settings: str) -> Run | None:
    """The study's latest run without Xen, preferring one with these very settings."""
    runs = filter(None, map(read, newest_first(results)))
    fitting = [
        one for one in runs if one.measured and one.has_xen and not one.in_dom0 and one.study == Path(study).stem
    ]
    return next(iter([one for one in fitting if one.settings == settings] or fitting), None)
