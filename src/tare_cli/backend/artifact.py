"""What `tare pack` adds to an archive: a run's record, a citation file, and a page that says how to check the run."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from string import Template

from tare_cli import VERSION
from tare_cli.backend import nix
from tare_cli.backend.archive import TOP_FOLDER, Contents
from tare_cli.publish import has_samples
from tare_model.entries import Failure, Sample, Skip
from tare_model.errors import UsageError
from tare_model.journal import JOURNAL_FILE, Header, Journal
from tare_model.request import Request
from tare_model.setting import Reuse
from tare_model.settings import SETTINGS
from tare_model.text import printable

RESULT = "result"


def require_packable(folder: Path, journal: Journal) -> None:
    if journal.header.request.workload:
        raise UsageError(f"{folder} measured a workload of your own. Its files are private, so it cannot be packed.")
    if not has_samples(journal):
        raise UsageError(f"{folder} has no values, so there is nothing to check")


def list_record(folder: Path, journal: Journal) -> Contents:
    """Return the journal and the tools' output that it names. A link could lead to any file, so none is followed."""
    named = {entry.raw for entry in journal.entries if isinstance(entry, Sample | Failure | Skip)}
    raw = folder / "raw"
    files = sorted(raw.iterdir()) if raw.is_dir() and not raw.is_symlink() else []
    kept = (path for path in files if f"raw/{path.name}" in named and path.is_file() and not path.is_symlink())
    record: Contents = {f"{RESULT}/{JOURNAL_FILE}": (folder / JOURNAL_FILE).read_bytes()}
    return record | {f"{RESULT}/raw/{path.name}": path for path in kept}


def list_own_arguments(request: Request) -> list[str]:
    """Return the flags that --like never takes, with placeholders for the first user's devices and machines."""
    asked = (setting for setting in SETTINGS if setting.reuse == Reuse.ASK and setting.value_in(request))
    return [setting.as_argument(setting.metavar or True) for setting in asked]


def command_to_rerun(request: Request) -> str:
    words = ["explain" if request.explain else "run", f"--like={TOP_FOLDER}/{RESULT}", *list_own_arguments(request)]
    return shlex.join(["sudo", f"{TOP_FOLDER}/tare", *words, "--out=rerun"])


def quote(text: str) -> str:
    """A string of JSON is one of YAML too."""
    return json.dumps(printable(text), ensure_ascii=False)


def write_author(name: str) -> str:
    """Only commas tell the parts of a name, as in `Doe, John, Jr.`. Without one, the name stays whole."""
    parts = [part.strip() for part in name.strip(", ").split(",", 2)]
    keys = ("family-names", "given-names", "name-suffix") if parts[1:] else ("name",)
    return "  - " + "\n    ".join(f"{key}: {quote(part)}" for key, part in zip(keys, parts, strict=False))


def write_citation(header: Header, authors: Sequence[str], title: str | None) -> str:
    request = header.request
    abstract = f"Tare {VERSION} measured the study {request.study} on these platforms: {', '.join(request.platforms)}."
    if request.paper and request.paper.citation:
        abstract += f" It reruns {request.paper.citation}"
    lines = [
        "cff-version: 1.2.0",
        'message: "If you use these measurements, cite them as follows."',
        "type: dataset",
        f"title: {quote(title or request.name or f'The study {request.study} on {request.host}')}",
        # The format needs at least one author.
        "authors:",
        *map(write_author, dict.fromkeys(authors or ["anonymous"])),
        f"abstract: {quote(abstract)}",
        *([f"date-released: {quote(header.started[:10])}"] if header.started else []),
    ]
    return "\n".join(lines) + "\n"


def write_instructions(header: Header, revision: str) -> str:
    request, machine, notes = header.request, header.machine, []
    if any("=" in argument for argument in list_own_arguments(request)):
        notes.append("Replace the words in capitals with your own devices and machines.")
    if not revision or revision != header.revision or revision.endswith("changes"):
        notes.append("The packed Tare may not be the very one that measured. The rerun begins by listing what differs.")
    facts = {
        "Study": f"{request.study}, at {request.scale} scale, begun {header.started or 'at an unknown time'}",
        "Machine": f"{machine.cpu}, {machine.cpus} CPUs, {machine.memory_gib} GiB, Linux {machine.kernel}",
        "Measured with Tare's revision": header.revision or "unknown",
        "Packed with Tare's revision": revision or "unknown",
    }
    return Template((nix.source_tree() / "nix/pkgs/archive/CHECKING.txt").read_text()).substitute(
        # Indented lines are code in Markdown, so whatever they hold stays text.
        facts="\n".join(f"    {name}: {' '.join(printable(value).split())}" for name, value in facts.items()),
        command=command_to_rerun(request),
        notes="".join(f"{note}\n" for note in notes),
    )


def write_pages(header: Header, authors: Sequence[str], title: str | None, revision: str) -> Contents:
    return {
        "CITATION.cff": write_citation(header, authors, title).encode(),
        "CHECKING.md": write_instructions(header, revision).encode(),
    }
