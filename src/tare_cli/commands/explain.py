"""`tare explain`: a run that also turns each mechanism off, to say why a platform is slower."""

import argparse
from dataclasses import replace

from tare_cli import local_run
from tare_cli.arguments import as_argument_type, read_flags
from tare_cli.commands import run as run_command
from tare_cli.request.repeat import apply_previous_run
from tare_cli.ssh import campaign
from tare_model.explain_entries import Explain
from tare_model.parsing import parse_names

SUMMARY = "say why a platform is slower, and what to change"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run_command.add_arguments(parser)
    parser.add_argument(
        "--mechanisms",
        metavar="A,B",
        type=as_argument_type(parse_names),
        help="turn off only these, such as storage or cpus (default: all that are in use)",
    )


def run(args: argparse.Namespace) -> int:
    flags, previous = apply_previous_run(read_flags(args))
    recalled = previous.request.explain if previous else None
    flags = replace(flags, explain=Explain(args.mechanisms) if args.mechanisms else recalled or Explain())
    return campaign.begin(flags, previous) if flags.ssh else local_run.begin(flags, previous)
