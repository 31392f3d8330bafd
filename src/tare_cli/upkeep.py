"""The commands that neither measure nor read results: `lock`, `node` and `check`."""

import argparse
import os

from tare_cli import lock, nix
from tare_model.errors import require_known


def renew_locks(given: argparse.Namespace) -> int:
    folder = nix.checkout() / "pkgs/locks"
    wanted = nix.evaluate("lab.wanted")
    for name in given.locks:
        require_known("lock", name, wanted)
    mirror = nix.mirror()
    changes = [line for name in given.locks or wanted for line in lock.renew(folder / name, wanted[name], mirror)]
    print("\n".join(changes) or "The locks are up to date.")
    return 0


def node(given: argparse.Namespace) -> int:
    program = str(nix.build("lab.node") / "bin/tare-node")
    os.execv(program, [program, f"--kubeconfig={given.kubeconfig}", f"--scratch={given.scratch}"])


def check(given: argparse.Namespace) -> int:
    script = nix.checkout() / "checks/all.sh"
    os.execvp("sh", ["sh", str(script), *given.parts])
