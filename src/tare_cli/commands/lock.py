"""`tare lock`."""

import argparse

from tare_cli.backend import nix
from tare_model.errors import require_known

SUMMARY = "renew the pins through apt"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("locks", metavar="LOCK", nargs="*", help=f"a folder of {nix.LOCKS} (default: all)")


def run(args: argparse.Namespace) -> int:
    # It needs python3-debian, which a host image lacks.
    from tare_cli.backend.apt_lock import renew_lock

    folder = nix.find_checkout() / nix.LOCKS
    wanted = nix.evaluate("lab.wanted")
    for name in args.locks:
        require_known("lock", name, wanted)
    mirror = nix.find_mirror()
    changes = [line for name in args.locks or wanted for line in renew_lock(folder / name, wanted[name], mirror)]
    print("\n".join(changes) or "The locks are up to date.")
    return 0
