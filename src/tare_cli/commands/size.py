"""`tare size`: finds the smallest limits, or the highest rate, that hold a target."""

import argparse
from dataclasses import replace

from tare_cli import local_run
from tare_cli.arguments import read_flags
from tare_cli.commands import run as run_command
from tare_cli.request.repeat import apply_previous_run
from tare_cli.request.sizing import REFUSED
from tare_cli.ssh import campaign
from tare_model.errors import UsageError
from tare_model.sizing import LIMITS, RATE

SUMMARY = "find the smallest CPU and memory limits, or the highest rate, that hold a target"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run_command.add_arguments(parser, hidden=REFUSED)
    parser.add_argument(
        "--target", action="append", default=[], help="what must hold, such as 'p99<20ms' or 'time<2s'; may be repeated"
    )
    parser.add_argument("--find", choices=(LIMITS, RATE), help="what to search for (default: limits)")


def run(args: argparse.Namespace) -> int:
    flags, previous = apply_previous_run(replace(read_flags(args), targets=args.target))
    recalled = previous and previous.request.sizing
    if not (targets := args.target or [goal.text for goal in (recalled.goals if recalled else [])]):
        raise UsageError("size needs a target, in quotes, as in --target 'p99<20ms' or --target 'time<2s'")
    flags = replace(flags, targets=targets, find=args.find or (recalled.find if recalled else LIMITS))
    return campaign.begin(flags, previous) if flags.ssh else local_run.begin(flags, previous)
