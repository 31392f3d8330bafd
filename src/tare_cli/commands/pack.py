"""`tare pack`."""

import argparse
import sys
from pathlib import Path

from tare_cli import temporary
from tare_cli.arguments import as_argument_type
from tare_cli.backend import archive, artifact
from tare_cli.backend.catalog import read_catalog
from tare_cli.backend.revision import current_revision
from tare_cli.publish import REPORTING_STEP, private_matplotlib, require_analysis
from tare_cli.request.repeat import read_previous_run
from tare_cli.request.target import Target
from tare_model.machine import Machine
from tare_model.parsing import parse_title
from tare_model.text import printable
from tare_runner.ticker import ticking

SUMMARY = "pack a result with its archive, a citation file and instructions, for others to check"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, text = parser.add_argument, as_argument_type(parse_title)
    add("folder", metavar="DIR", type=Path, help="the result folder")
    add("--out", metavar="FILE", type=Path, required=True, help="a new tar file")
    add("--author", metavar="NAME", type=text, action="append", default=[], help="'Family, Given' or a group; repeats")
    add("--title", metavar="TEXT", type=text, help="the title to cite (default: the run's name)")


@ticking("packing")
def run(args: argparse.Namespace) -> int:
    require_analysis("pack")
    archive.require_new(args.out)
    journal = read_previous_run(args.folder).journal
    artifact.require_packable(args.folder, journal)
    header, request = journal.header, journal.header.request
    # Whoever reruns it may be root, on a machine that allows all that the first one did.
    target = Target(read_catalog(request.era), Machine()).with_named_platforms(request.variation.named_platforms)
    pages = artifact.write_pages(header, args.author, args.title, current_revision())
    record = artifact.list_record(args.folder, journal)
    with temporary.folder() as report:
        write_report(args.folder, report)
        result = record | dict(archive.list_tree(report, artifact.RESULT))
        command = artifact.command_to_rerun(request)
        archive.pack(args.out, request, target.platforms_to_fetch(request), command, False, pages | result)
    if left_out := sorted(dict(archive.list_tree(args.folder, artifact.RESULT)).keys() - result.keys()):
        names = ", ".join(name.partition("/")[2] for name in left_out[:5]) + (", ..." if left_out[5:] else "")
        print(printable(f"tare: left out, since the run's record does not name them: {names}"), file=sys.stderr)
    if not args.author:
        print("tare: CITATION.cff names no one. To be cited, pack it with --author.", file=sys.stderr)
    print(
        f"{args.out}: {args.out.stat().st_size >> 20} MiB. Its {archive.TOP_FOLDER}/CHECKING.md says how to check it."
    )
    return 0


@ticking(REPORTING_STEP)
def write_report(folder: Path, out: Path) -> None:
    """Write it anew from the journal, so that no edited table or stray file comes along."""
    with private_matplotlib():
        from tare_analysis.report import write
        from tare_analysis.report.page import Page
        from tare_analysis.results import load

        results = load(folder)
        write.write_report([Page(results, results.host)], out)
