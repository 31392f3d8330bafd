"""`tare check`."""

import argparse
import os

from tare_cli.backend import nix

SUMMARY = "run the tests"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "parts",
        metavar="PART",
        nargs="*",
        help="quick, full, or parts: lint, flake, engines, nixos, repeat, accept (default: what CI runs)",
    )


def run(args: argparse.Namespace) -> int:
    os.execvp("sh", ["sh", str(nix.find_checkout() / "checks/all.sh"), *args.parts])
