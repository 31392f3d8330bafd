"""Asks Nix for what a command needs, fetching the pins first."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

from tare_cli import temporary
from tare_model.errors import TareError
from tare_runner.manifest import Manifest
from tare_runner.plan import Request


def source() -> Path:
    return Path(os.environ["TARE_SOURCE"])


def checkout() -> Path:
    """The tree that `lock` writes to and `check` tests."""
    for folder in (Path(os.environ.get("TARE_CHECKOUT", ".")).resolve(), *Path.cwd().parents):
        if (folder / "pkgs/locks").is_dir():
            return folder
    raise TareError("this command works on a checkout of Tare. Run it in one.")


def output_of(*command: str | Path) -> str:
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    except FileNotFoundError:
        raise TareError(f"{command[0]} is not on PATH. Start Tare with ./tare or `nix run`.") from None
    if done.returncode:
        raise TareError(f"{command[0]} failed; its reason is above")
    return done.stdout.strip()


def mirror() -> str:
    if not (mirrors := output_of("sh", source() / "pkgs/mirrors.sh").split()):
        raise TareError("apt's configuration names no Debian mirror. Set TARE_MIRROR to one.")
    return mirrors[0]


def instantiate(function: str, argument: object, *options: str) -> str:
    """Evaluates `function`, which sees the lab as `lab` and the argument as `given`."""
    if "TARE_LAB" not in os.environ:
        raise TareError("this needs Nix, which a host image does not have. Run it from a checkout.")
    # In a file, since the pins of a workload may be longer than an argument can be.
    with temporary.folder() as folder:
        (file := folder / "given.json").write_text(json.dumps(argument, ensure_ascii=False), encoding="utf-8")
        names = f"lab = import {os.environ['TARE_LAB']}; given = builtins.fromJSON (builtins.readFile file);"
        expression = f"{{file}}: let {names} in {function}"
        return output_of("nix-instantiate", "--no-gc-warning", *options, "--argstr", "file", file, "--expr", expression)


def evaluate(function: str, argument: object = None) -> Any:
    return json.loads(instantiate(function, argument, "--eval", "--read-write-mode", "--strict", "--json"))


def fetch(*derivations: str) -> None:
    if subprocess.run(["sh", source() / "pkgs/fetch.sh", *derivations], check=False).returncode:
        raise TareError("pinned packages are missing; the reason is above")


def build(function: str, argument: object = None) -> Path:
    derivation = instantiate(function, argument)
    if not Path(output_of("nix-store", "--query", "--outputs", derivation)).exists():
        fetch(derivation)
        print("tare: building", file=sys.stderr, flush=True)
    return Path(output_of("nix-store", "--realise", "--quiet", "--no-gc-warning", derivation))


def has_realtime_limit() -> bool:
    """Root in a container, or in some virtual machines, may not raise it."""
    try:
        resource.setrlimit(resource.RLIMIT_RTPRIO, (99, 99))
    except (ValueError, OSError):
        return False
    return True


def manifest(request: Request, platforms: list[str], realtime_limit: bool | None = None) -> Manifest:
    # A host image has no Nix, and comes with everything built.
    if "TARE_MANIFEST" in os.environ:
        return Manifest.read(os.environ["TARE_MANIFEST"])
    return Manifest.read(build("lab.hosts.${given.host}.manifest given", choice(request, platforms, realtime_limit)))


def foreseen_manifest(request: Request, platforms: list[str]) -> Manifest:
    """What `manifest` would give, with nothing fetched or built."""
    if "TARE_MANIFEST" in os.environ:
        return manifest(request, platforms)
    text = evaluate("(lab.hosts.${given.host}.manifest given).text", choice(request, platforms, None))
    return Manifest(json.loads(text))


def choice(request: Request, platforms: list[str], realtime_limit: bool | None) -> dict[str, object]:
    """What lib/manifest.nix takes."""
    return {
        "host": request.host,
        "benchmarks": sorted(request.benchmarks),
        "platforms": platforms,
        "era": request.era,
        "workload": request.workload,
        "neighbour": request.neighbour,
        "realtimeLimit": has_realtime_limit() if realtime_limit is None else realtime_limit,
    }
