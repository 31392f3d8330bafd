"""`tare score`."""

import argparse
from pathlib import Path

from tare_cli.publish import require_analysis
from tare_runner.ticker import ticking

SUMMARY = "score a rerun against the run that it repeats, claim by claim"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("original", metavar="OLD", type=Path, help="the result folder that makes the claims")
    parser.add_argument("rerun", metavar="NEW", type=Path, help="the result folder of the rerun")
    parser.add_argument("--json", action="store_true", help="print JSON in place of Markdown")


@ticking("scoring")
def run(args: argparse.Namespace) -> int:
    require_analysis("score")
    from tare_analysis.rerun import score_rerun
    from tare_analysis.results import load

    scorecard = score_rerun(load(args.original), load(args.rerun))
    print(scorecard.to_json() if args.json else scorecard.to_markdown(), end="")
    return int(not scorecard.passes)
