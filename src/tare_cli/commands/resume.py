"""`tare resume`."""

import argparse
from pathlib import Path

from tare_cli import local_run
from tare_cli.arguments import add_setting, read_flags
from tare_cli.ssh import campaign
from tare_model.folders import HOSTS_FILE
from tare_model.ownership import filling

SUMMARY = "finish an interrupted run, and try its failures again"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the run's result folder")
    add_setting(parser, "scratch", "a folder on the disk to measure (default: as before)")
    add_setting(parser, "timeout", "when a tool counts as hung (default: as before)")
    add_setting(parser, "budget", "the longest that a run with a budget may take in all (default: as before)")
    add_setting(parser, "table")


def run(args: argparse.Namespace) -> int:
    if (args.folder / HOSTS_FILE).is_file():
        with filling(args.folder):
            return campaign.resume(args.folder, read_flags(args))
    return local_run.resume(args.folder, read_flags(args))
