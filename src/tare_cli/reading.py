"""The commands that need no Nix: `report`, `compare`, `import` and `parse`.

The analysis takes seconds to import, which no benchmark should wait for, so each function imports what it uses.
"""

import argparse
import contextlib
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from os import environ
from pathlib import Path
from typing import TYPE_CHECKING

from tare_analysis import folders
from tare_cli import temporary
from tare_runner import parsers
from tare_model.errors import TareError, UsageError
from tare_runner.journal import NAME, read_journal, require_creatable, require_unused

if TYPE_CHECKING:
    from tare_analysis.page import Page


@contextlib.contextmanager
def private_matplotlib() -> Iterator[None]:
    """It would otherwise read the user's styles and write to the user's cache."""
    with temporary.folder() as folder:
        environ["MPLCONFIGDIR"] = str(folder)
        yield


def publish(folder: Path, out: Path) -> "list[Page]":
    """Writes and shows the report."""
    with private_matplotlib():
        from tare_analysis import page, report, results, summary, terminal

        with results.trusting(folder):
            pages = [page.Page(run, summary.summarise(run), run.host) for run in results.load_all(folder)]
            report.write_report(pages, out)
    terminal.show_pages(pages)
    print(f"report: {out / 'report.html'}")
    return pages


def conclude(folder: Path, partial: bool = False) -> int:
    """With `partial`, the run is known to have been cut short."""
    try:
        runs = [page.results for page in publish(folder, folder)]
    except (OSError, KeyboardInterrupt) as error:
        cause = str(error) or "interrupted"
        raise TareError(f"no report was written: {cause}. The samples are kept; run `tare report {folder}`.") from None
    if not partial and not any(run.series for run in runs):
        raise TareError("nothing was measured")
    return int(any((run.problems["status"] == "failed").any() for run in runs))


def holds_run(folder: Path) -> bool:
    return (folder / NAME).exists() or (folder / folders.HOSTS).exists()


def report(given: argparse.Namespace) -> int:
    for folder in given.folders:
        if not folders.parts(folder):
            read_journal(folder)
    targets = {folder: given.out or folder for folder in given.folders}
    if given.out and len(targets) > 1:
        targets = {folder: given.out / folder.resolve().name for folder in given.folders}
        if len(set(targets.values())) < len(targets):
            raise UsageError("two of the folders have the same name, so their reports cannot share --out")
    beside = given.out if len(targets) > 1 else None
    if beside and holds_run(beside):
        raise UsageError(f"{beside} holds a run, whose report is never overwritten. Choose another --out.")
    for folder, out in targets.items():
        require_creatable(out)
        if holds_run(out) and not out.samefile(folder):
            raise UsageError(f"{out} holds another run, and is never overwritten")
    published = {folder: publish(folder, out) for folder, out in targets.items()}
    if beside:
        from tare_analysis.report import write_page

        labelled = [
            replace(page, label=folder.resolve().name + f" {page.label}" * (len(pages) > 1))
            for folder, pages in published.items()
            for page in pages
        ]
        write_page(labelled, beside)
        print(f"side by side: {beside / 'report.html'}")
    elif len(targets) > 1:
        print("With --out DIR, these are also shown side by side.")
    return 0


def compare(given: argparse.Namespace) -> int:
    from tare_analysis import comment, gate, results

    pairs = gate.pair_hosts(results.load_all(given.old), results.load_all(given.new))
    with results.trusting(f"{given.old} or {given.new}"):
        changes = gate.changes(pairs, given.max_loss, given.absolute)
        gate.require_evidence(changes, given.absolute)
        print(comment.comment(pairs, changes, given.max_loss, given.absolute), end="")
    return int(any(change.outcome in gate.FAILING for change in changes))


def import_table(given: argparse.Namespace) -> int:
    require_unused(given.out)
    from tare_analysis import files, importing

    options = {name: getattr(given, name) for name in ("baseline", "decimal", "encoding", "sheet")}
    files.replace(given.out / NAME, importing.journal(given.file, **options))
    return conclude(given.out)


def parse(given: argparse.Namespace) -> int:
    parsers.parser(given.tool)
    data = sys.stdin.buffer.read() if given.file == "-" else Path(given.file).read_bytes()
    try:
        print(json.dumps(parsers.parse(given.tool, parsers.decode(data)), indent=2))
    except parsers.ParseError as error:
        raise TareError(f"{given.file}: {error}") from None
    return 0
