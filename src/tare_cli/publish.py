"""Writes and shows the report of a result folder.

The analysis takes seconds to import, which no benchmark should wait for, and some installations leave it out. So it is
imported only inside functions.
"""

import contextlib
import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tare_cli import temporary
from tare_model.entries import Failure, Sample, Skip
from tare_model.errors import TareError, describe_error
from tare_model.folders import machine_folders
from tare_model.journal import Journal
from tare_model.journal_file import read_journals
from tare_model.sizing import Sized
from tare_runner.ticker import ticking

if TYPE_CHECKING:
    from tare_analysis.report.page import Page
    from tare_analysis.results import Results

REPORTING_STEP = "writing the report"


def can_report() -> bool:
    """Return whether this installation has the analysis."""
    return importlib.util.find_spec("tare_analysis") is not None


def require_analysis(command: str) -> None:
    if not can_report():
        raise TareError(f"this installation only measures. Copy the files to another, and run `tare {command}` there.")


@contextlib.contextmanager
def private_matplotlib() -> Iterator[None]:
    """Keep matplotlib from reading the user's styles and writing to the user's cache."""
    with temporary.folder() as folder:
        os.environ["MPLCONFIGDIR"] = str(folder)
        yield


def publish(runs: "list[Results]", out: Path, *, table: bool = False, name: str | None = None) -> "list[Page]":
    """Write the report of a folder's runs into `out`, show it, and return a page for each host."""
    with private_matplotlib():
        from tare_analysis.report.page import Page
        from tare_analysis.report.terminal import show_pages
        from tare_analysis.report.write import write_report

        pages = [Page(run, run.host, name) for run in runs]
        # The answer does not wait for the files, and a closed pipe does not prevent them.
        try:
            show_pages(pages, table, out)
        finally:
            with ticking(REPORTING_STEP):
                write_report(pages, out)
    print(f"report: {out / 'report.html'}")
    return pages


def has_failures(journal: Journal) -> bool:
    """Return whether a value failed, and was neither measured nor skipped afterwards."""
    failed: set[tuple[str, str, int, str]] = set()
    for entry in journal.entries:
        if isinstance(entry, Failure):
            failed |= {(entry.case, entry.benchmark, entry.round, metric) for metric in entry.metrics}
        elif isinstance(entry, Skip):
            failed = {
                key for key in failed if entry.case not in (None, key[0]) or entry.benchmark not in (None, key[1])
            }
    samples = journal.select(Sample)
    return bool(
        failed - {(sample.case, sample.benchmark, sample.round, name) for sample in samples for name in sample.values}
    )


def has_samples(journal: Journal) -> bool:
    return any(isinstance(entry, Sample) for entry in [*journal.entries, *journal.borrowed])


def exceeds_max_loss(pages: "list[Page]", folder: Path) -> bool:
    """Write and show the verdict of --max-loss, and return whether the run fails by it."""
    from tare_analysis.files import replace
    from tare_analysis.gate.paired import judge_run

    gate = judge_run([page.results for page in pages])
    replace(folder / "comment.md", gate.write_comment())
    print(f"--max-loss {gate.max_loss:g}: {gate.heading}. For a pull request: {folder / 'comment.md'}")
    return not gate.passes


def conclude(folder: Path, partial: bool = False, table: bool = False) -> int:
    """Report a run that has ended, and return its exit status. With `partial`, it is known to have been cut short."""
    pages = []
    if not can_report():
        print(f"This installation writes no report. `tare report {folder}` on another machine does.")
    else:
        try:
            with ticking(REPORTING_STEP):
                from tare_analysis.results import load_all

                pages = publish(load_all(folder), folder, table=table)
        except (OSError, KeyboardInterrupt) as error:
            cause = describe_error(error)
            raise TareError(
                f"no report was written: {cause}. The samples are kept; run `tare report {folder}`."
            ) from None
    journals = [journal for name in machine_folders(folder) or ["."] for journal in read_journals(folder / name)]
    if not partial and not any(map(has_samples, journals)):
        raise TareError("nothing was measured")
    # Steps that fail are part of a search.
    if any(journal.header.request.sizing for journal in journals):
        answers = [{each.platform: each.holds for each in journal.select(Sized)} for journal in journals]
        return int(not all(each and all(each.values()) for each in answers))
    has_lost = any(page.results.request.stop.max_loss is not None for page in pages) and exceeds_max_loss(pages, folder)
    return int(has_lost or any(map(has_failures, journals)))
