"""`tare compare`: the regression gate."""

import argparse
from pathlib import Path

from tare_cli.arguments import as_argument_type
from tare_cli.publish import require_analysis
from tare_model.parsing import parse_percentage
from tare_runner.ticker import ticking

SUMMARY = "exit 1 if NEW has regressed from OLD, and print Markdown or JSON"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", type=Path, help="the result folder to compare with")
    add("new", metavar="NEW", type=Path, help="the result folder to judge")
    percentage = as_argument_type(parse_percentage)
    add("--max-loss", metavar="PERCENT", type=percentage, required=True, help="the loss that is still allowed")
    add("--absolute", action="store_true", help="compare the values themselves, and not their ratios to the reference")
    add("--reference", metavar="PLATFORM", help="the platform that ratios are taken against (default: the runs' own)")
    add("--require-held", action="store_true", help="also exit 1 when a greater loss is not ruled out")
    add(
        "--only",
        metavar="PATTERN",
        action="append",
        default=[],
        help="judge only this platform, benchmark or metric, or PLATFORM/BENCHMARK/METRIC; takes * and ?, and repeats",
    )
    add("--json", action="store_true", help="print JSON in place of Markdown")


@ticking("comparing the runs")
def run(args: argparse.Namespace) -> int:
    require_analysis("compare")
    from tare_analysis.gate.comment import write_comment
    from tare_analysis.gate.comparison import Rules, compare_runs
    from tare_analysis.gate.matching import pair_hosts
    from tare_analysis.results import load_against

    pairs = pair_hosts(load_against(args.old, args.reference), load_against(args.new, args.reference))
    comparison = compare_runs(pairs, Rules(args.max_loss, args.absolute, args.require_held, args.only))
    print(comparison.to_json() if args.json else write_comment(comparison), end="")
    return int(bool(comparison.failing))
