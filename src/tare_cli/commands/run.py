"""`tare run`. Its flags are the rows of tare_model.settings."""

import argparse
from collections.abc import Collection

from tare_cli import local_run
from tare_cli.arguments import add_setting, add_study, read_flags
from tare_cli.request.repeat import apply_previous_run
from tare_cli.ssh import campaign
from tare_model.settings import SETTINGS

SUMMARY = "measure and report"


def add_arguments(parser: argparse.ArgumentParser, hidden: Collection[str] = ()) -> None:
    """A hidden setting is left out of the help. It is still parsed, so that a command can say why it refuses it."""
    add_study(parser)
    for setting in SETTINGS:
        add_setting(parser, setting.name, argparse.SUPPRESS if setting.name in hidden else None)


def run(args: argparse.Namespace) -> int:
    flags, previous = apply_previous_run(read_flags(args))
    # With a borrowed native, this machine has no part in measuring a VM.
    if flags.ssh or (flags.vm and flags.baseline):
        return campaign.begin(flags, previous)
    return local_run.begin(flags, previous)
