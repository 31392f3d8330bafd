"""`tare stop`."""

import argparse
from pathlib import Path

from tare_cli.ssh import campaign
from tare_model.errors import UsageError
from tare_model.folders import HOSTS_FILE

SUMMARY = "stop a run on other machines, and bring back what it has"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the run's result folder")


def run(args: argparse.Namespace) -> int:
    if not args.folder.is_dir():
        raise UsageError(f"there is no folder {args.folder}")
    if not (args.folder / HOSTS_FILE).is_file():
        raise UsageError(
            f"{args.folder} is not a run on other machines: it has no {HOSTS_FILE}. Ctrl-C stops a run here."
        )
    campaign.stop(args.folder)
    return 0
