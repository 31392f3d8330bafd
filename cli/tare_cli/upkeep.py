"""The commands that work on a checkout: `lock` and `check`."""

import argparse
import os

from tare_cli import lock, nix
from tare_runner.errors import TareError, require_known


def renew_locks(given: argparse.Namespace) -> int:
    folder = nix.checkout() / "pkgs/locks"
    wanted = nix.evaluate("lab.wanted")
    for name in given.locks:
        require_known("lock", name, wanted)
    mirrors = nix.output_of("sh", nix.source() / "pkgs/mirrors.sh").split()
    if not mirrors:
        raise TareError("apt's configuration names no Debian mirror. Set TARE_MIRROR to one.")
    changes = [line for name in given.locks or wanted for line in lock.renew(folder / name, wanted[name], mirrors[0])]
    print("\n".join(changes) or "The locks are up to date.")
    return 0


def check(given: argparse.Namespace) -> int:
    script = nix.checkout() / "checks/all.sh"
    os.execvp("sh", ["sh", str(script), *given.parts])
