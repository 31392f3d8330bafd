"""`tare node`."""

import argparse
import os
import sys

from tare_cli.arguments import add_setting
from tare_cli.backend import nix
from tare_model.errors import TareError
from tare_model.settings import DEFAULT_SCRATCH

SUMMARY = "run a private single-node Kubernetes until Ctrl-C"
# The status when a pinned program cannot be had. Checks read it as a skip.
UNAVAILABLE = 77


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--kubeconfig", metavar="FILE", required=True, help="a new file, for `run --kubeconfig FILE --context tare`"
    )
    add_setting(parser, "scratch", f"a folder for its state and pods (default: {DEFAULT_SCRATCH})")


def run(args: argparse.Namespace) -> int:
    derivation = nix.instantiate("lab.node")
    try:
        nix.fetch_pins(derivation)
    except TareError as error:
        print(f"tare: {error}", file=sys.stderr)
        sys.exit(UNAVAILABLE)
    program = str(nix.build("lab.node") / "bin/tare-node")
    os.execv(program, [program, f"--kubeconfig={args.kubeconfig}", f"--scratch={args.scratch or DEFAULT_SCRATCH}"])
