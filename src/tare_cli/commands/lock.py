"""`tare lock`."""

import argparse
import json
import shutil
from pathlib import Path

from tare_cli.backend import nix
from tare_model.errors import UsageError, require_known

SUMMARY = "renew the pins through apt"
DEFINITION_FOLDERS = ("benchmarks", "containers", "guests")
# By lock and architecture, the names of packages.
Wanted = dict[str, dict[str, list[str]]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("locks", metavar="LOCK", nargs="*", help=f"a folder of {nix.LOCKS} (default: all)")


def find_lacking(wanted: Wanted) -> Wanted:
    """Return what Tare's own locks lack."""
    lacking: Wanted = {}
    for lock, by_arch in wanted.items():
        for arch, names in by_arch.items():
            locked = json.loads((nix.source_tree() / nix.LOCKS / lock / f"{arch}.json").read_text())
            if absent := [name for name in names if name not in locked]:
                lacking.setdefault(lock, {})[arch] = absent
    return lacking


def prepare_own_locks(wanted: Wanted) -> Path:
    """Return the folder for the locks of a user's flake, with the release that each is of."""
    if not any(Path(name).is_dir() for name in DEFINITION_FOLDERS) or Path(nix.LOCKS).is_dir():
        raise UsageError("run this in the folder of your flake that holds its benchmarks, containers or guests")
    for lock in wanted:
        Path("locks", lock).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(nix.source_tree() / nix.LOCKS / lock / "release.json", Path("locks", lock, "release.json"))
    return Path("locks")


def run(args: argparse.Namespace) -> int:
    # It needs python3-debian, which a host image lacks.
    from tare_cli.backend.apt_lock import renew_lock

    wanted: Wanted = nix.evaluate("lab.wanted")
    for name in args.locks:
        require_known("lock", name, wanted)
    wanted = {name: wanted[name] for name in args.locks or wanted}
    if nix.evaluate("lab.roots != [ ]"):
        folder = prepare_own_locks(wanted := find_lacking(wanted))
    else:
        folder = nix.find_checkout() / nix.LOCKS
    changes = [line for name in wanted for line in renew_lock(folder / name, wanted[name])]
    print("\n".join(changes) or "The locks are up to date.")
    return 0
