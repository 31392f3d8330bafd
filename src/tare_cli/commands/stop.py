"""`tare stop`."""

import argparse
import shlex
import sys
from pathlib import Path

from tare_cli.ssh import campaign
from tare_cli.writers import interrupt_writer, wait_for_writer
from tare_model.errors import UsageError
from tare_model.folders import HOSTS_FILE

SUMMARY = "stop a run, here or on other machines, and keep what it has"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the run's result folder")


def run(args: argparse.Namespace) -> int:
    if not args.folder.is_dir():
        raise UsageError(f"there is no folder {args.folder}")
    if (args.folder / HOSTS_FILE).is_file():
        campaign.stop(args.folder)
        return 0
    if not interrupt_writer(args.folder):
        raise UsageError(
            f"no run is writing to {args.folder}, and it is not a run on other machines: it has no {HOSTS_FILE}"
        )
    wait_for_writer(args.folder)
    print(f"tare: stopped. To go on: tare resume {shlex.quote(str(args.folder))}", file=sys.stderr)
    return 0
