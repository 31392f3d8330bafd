"""The commands that only read results: `report` and `parse`."""

import argparse
import json
import sys
import tempfile
from os import environ
from pathlib import Path

from tare_runner import parsers
from tare_runner.errors import TareError, UsageError
from tare_runner.journal import NAME, read_journal, require_creatable


def publish(folder: Path, out: Path) -> tuple[int, int]:
    """Writes and shows the report. Returns the numbers of values measured and failed."""
    # matplotlib would otherwise read the user's styles and write to the user's cache.
    with tempfile.TemporaryDirectory() as environ["MPLCONFIGDIR"]:
        # These take seconds to import, which no benchmark should wait for.
        from tare_analysis import report, results, summary, terminal

        loaded = results.load(folder)
        table = summary.summarise(loaded)
        report.write_report(loaded, table, out)
    terminal.show(loaded, table)
    print(f"report: {out / 'report.html'}")
    return len(loaded.samples), int((loaded.problems["status"] == "failed").sum())


def conclude(folder: Path) -> int:
    try:
        measured, failed = publish(folder, folder)
    except (OSError, KeyboardInterrupt) as error:
        cause = str(error) or "interrupted"
        raise TareError(f"no report was written: {cause}. The samples are kept; run `tare report {folder}`.") from None
    if not measured:
        raise TareError("nothing was measured")
    return 1 if failed else 0


def report(given: argparse.Namespace) -> int:
    for folder in given.folders:
        read_journal(folder)
    targets = {folder: given.out or folder for folder in given.folders}
    if given.out and len(targets) > 1:
        targets = {folder: given.out / folder.resolve().name for folder in given.folders}
        if len(set(targets.values())) < len(targets):
            raise UsageError("two of the folders have the same name, so their reports cannot share --out")
    for folder, out in targets.items():
        require_creatable(out)
        if (out / NAME).exists() and not out.samefile(folder):
            raise UsageError(f"{out} holds another run, and is never overwritten")
    for folder, out in targets.items():
        publish(folder, out)
    return 0


def parse(given: argparse.Namespace) -> int:
    parsers.parser(given.tool)
    data = sys.stdin.buffer.read() if given.file == "-" else Path(given.file).read_bytes()
    try:
        print(json.dumps(parsers.parse(given.tool, parsers.decode(data)), indent=2))
    except parsers.ParseError as error:
        raise TareError(f"{given.file}: {error}") from None
    return 0
