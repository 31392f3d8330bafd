"""Evaluates and builds with Nix, fetching the pinned packages first."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tare_cli import temporary
from tare_model.errors import TareError
from tare_runner.ticker import ticking

LOCKS = "nix/pkgs/locks"


def source_tree() -> Path:
    """Return the store's copy of the source that this Tare was built from."""
    return Path(os.environ["TARE_SOURCE"])


def find_checkout() -> Path:
    """Return the tree that `lock` writes to and `check` tests."""
    for folder in (Path(os.environ.get("TARE_CHECKOUT", ".")).resolve(), *Path.cwd().parents):
        if (folder / LOCKS).is_dir():
            return folder
    raise TareError("this command works on a checkout of Tare. Run it in one.")


def output_of(*command: str | Path, env: Mapping[str, str] | None = None) -> str:
    try:
        process = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=env, check=False)
    except FileNotFoundError:
        raise TareError(f"{command[0]} is not on PATH. Start Tare with ./tare or `nix run`.") from None
    if process.returncode:
        raise TareError(f"{command[0]} failed; its reason is above")
    return process.stdout.strip()


def query_store(question: str, *paths: str | Path) -> list[str]:
    return output_of("nix-store", "--query", question, *paths).split()


def list_mirrors() -> list[str]:
    if not (mirrors := output_of("sh", source_tree() / "nix/pkgs/mirrors.sh").split()):
        raise TareError("no Debian mirror is known. Set TARE_MIRROR to one.")
    return mirrors


@ticking("asking Nix")
def instantiate(expression: str, argument: object = None, *options: str) -> str:
    """Run nix-instantiate on an expression, in which `lab` is all definitions and `given` is the argument."""
    if "TARE_LAB" not in os.environ:
        raise TareError("this needs Nix, which a host image does not have. Run it from a checkout.")
    # The argument goes in a file, since the pins of a workload may be too long for a command line.
    with temporary.folder() as folder:
        file = folder / "given.json"
        file.write_text(json.dumps(argument, ensure_ascii=False), encoding="utf-8")
        bindings = f"lab = import {os.environ['TARE_LAB']}; given = builtins.fromJSON (builtins.readFile file);"
        function = f"{{file}}: let {bindings} in {expression}"
        return output_of("nix-instantiate", "--no-gc-warning", *options, "--argstr", "file", file, "--expr", function)


def evaluate(expression: str, argument: object = None) -> Any:
    return json.loads(instantiate(expression, argument, "--eval", "--read-write-mode", "--strict", "--json"))


def is_store_read_only() -> bool:
    """Return whether ./tare found no way to build. Nix then evaluates in a store under the user's home."""
    return "TARE_READ_ONLY_STORE" in os.environ


def require_writable_store() -> None:
    if is_store_read_only():
        raise TareError(
            "this needs something built, and this user can neither write to /nix nor make a user namespace. "
            "Run it with sudo."
        )


@ticking("fetching")
def fetch_pins(*derivations: str) -> None:
    require_writable_store()
    if subprocess.run(["sh", source_tree() / "nix/pkgs/fetch.sh", *derivations], check=False).returncode:
        raise TareError("pinned packages are missing; the reason is above")


def keep(path: Path) -> Path:
    """Keep a store path from being collected until this command ends. Nix spares what a process has open."""
    os.open(path, os.O_PATH)
    return path


@ticking("fetching and building")
def build(expression: str, argument: object = None) -> Path:
    derivation = instantiate(expression, argument)
    output = Path(query_store("--outputs", derivation)[0])
    if not output.exists():
        fetch_pins(derivation)
        print("tare: building", file=sys.stderr, flush=True)
    elif is_store_read_only():
        return keep(output)
    return keep(Path(output_of("nix-store", "--realise", "--quiet", "--no-gc-warning", derivation)))
