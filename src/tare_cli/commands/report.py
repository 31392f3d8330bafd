"""`tare report`: writes the summary and the report of result folders again."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tare_cli.arguments import add_setting
from tare_cli.publish import REPORTING_STEP, publish, require_analysis
from tare_model.errors import UsageError
from tare_model.folders import holds_run, require_creatable
from tare_runner.ticker import ticking

SUMMARY = "write the summary and the report again"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", metavar="DIR", type=Path, nargs="+", help="a result folder")
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        help="where to write; several runs are also shown side by side (default: each result folder)",
    )
    for name in ("reference", "name", "table"):
        add_setting(parser, name)


def choose_targets(folders: Sequence[Path], out: Path | None) -> dict[Path, Path]:
    """Return where each folder's report goes, having made sure that none overwrites another run's."""
    targets = {folder: out or folder for folder in folders}
    if out and len(targets) > 1:
        targets = {folder: out / folder.resolve().name for folder in folders}
        if len(set(targets.values())) < len(targets):
            raise UsageError("two of the folders have the same name, so their reports cannot share --out")
        if holds_run(out):
            raise UsageError(f"{out} holds a run, whose report is never overwritten. Choose another --out.")
    for folder, target in targets.items():
        require_creatable(target)
        if holds_run(target) and not target.samefile(folder):
            raise UsageError(f"{target} holds another run, and is never overwritten")
    return targets


@ticking(REPORTING_STEP)
def run(args: argparse.Namespace) -> int:
    require_analysis("report")
    from tare_analysis.report.write import write_page
    from tare_analysis.results import load_against

    runs = {folder: load_against(folder, args.reference) for folder in args.folders}
    published = {
        folder: publish(runs[folder], target, table=args.table, name=args.name)
        for folder, target in choose_targets(args.folders, args.out).items()
    }
    if len(published) == 1:
        return 0
    if not args.out:
        print("With --out DIR, these are also shown side by side.")
        return 0
    labelled = [
        replace(page, label=f"{folder.resolve().name} {page.label}" if pages[1:] else folder.resolve().name)
        for folder, pages in published.items()
        for page in pages
    ]
    write_page(labelled, args.out)
    print(f"side by side: {args.out / 'report.html'}")
    return 0
