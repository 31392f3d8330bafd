"""`tare compare`: the regression gate."""

import argparse
from pathlib import Path

from tare_cli.arguments import as_argument_type
from tare_cli.publish import require_analysis
from tare_model.parsing import parse_percentage

SUMMARY = "exit 1 if NEW has regressed from OLD, and print Markdown"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", type=Path, help="the result folder to compare with")
    add("new", metavar="NEW", type=Path, help="the result folder to judge")
    percentage = as_argument_type(parse_percentage)
    add("--max-loss", metavar="PERCENT", type=percentage, required=True, help="the loss that is still allowed")
    add("--absolute", action="store_true", help="compare the values themselves, and not their ratios to the reference")


def run(args: argparse.Namespace) -> int:
    require_analysis("compare")
    from tare_analysis.gate.changes import FAILING, find_changes, pair_hosts, require_evidence
    from tare_analysis.gate.comment import comment
    from tare_analysis.results import load_all

    pairs = pair_hosts(load_all(args.old), load_all(args.new))
    changes = find_changes(pairs, args.max_loss, args.absolute)
    require_evidence(changes, args.absolute)
    print(comment(pairs, changes, args.max_loss, args.absolute), end="")
    return int(any(change.outcome in FAILING for change in changes))
