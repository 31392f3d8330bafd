"""`tare import`: makes a result folder from measurements that were made elsewhere."""

import argparse
from pathlib import Path

from tare_cli.publish import conclude, require_analysis
from tare_model.folders import require_unused
from tare_model.journal import JOURNAL_FILE
from tare_runner.ticker import ticking

SUMMARY = "make a result folder from a CSV or xlsx table, or from hyperfine's export"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        type=Path,
        help="a table with a row for each value or a column for each platform, or hyperfine's JSON",
    )
    add("--out", metavar="DIR", type=Path, required=True, help="a new folder for the results")
    add("--baseline", metavar="PLATFORM", help="the platform that ratios are taken against (default: native)")
    add("--platforms", metavar="A,B", help="the platforms' columns, in a table that has other numbers beside them")
    add(
        "--better", choices=["higher", "lower"], help="which way is better, for metrics of which the table does not say"
    )
    add("--unit", metavar="UNIT", help="the unit of values for which the table gives none")
    add(
        "--pairing",
        choices=["paired", "unpaired"],
        help="whether the platforms took turns (default: paired if there is a column round)",
    )
    add("--decimal", choices=["point", "comma"], help="the decimal mark, for numbers that could be read either way")
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: UTF-8)")
    add("--sheet", metavar="NAME", help="the sheet to read, for a workbook with several tables")


@ticking("importing")
def run(args: argparse.Namespace) -> int:
    require_analysis("import")
    require_unused(args.out)
    from tare_analysis import files
    from tare_analysis.importer.conversion import convert_table

    names = ("baseline", "platforms", "better", "unit", "pairing", "decimal", "encoding", "sheet")
    options = {name: getattr(args, name) for name in names}
    files.replace(args.out / JOURNAL_FILE, convert_table(args.file, **options))
    return conclude(args.out)
