"""What `run` does for a host that this machine is not: the small study, in QEMU."""

import shutil
import sys
from pathlib import Path

from tare_cli.backend import nix
from tare_model.errors import UsageError
from tare_model.request import Request

SMOKE_EXPRESSION = "lab.hosts.${given.host}.smoke given"


def smoke_argument(request: Request) -> object:
    names = ("host", "platforms", "benchmarks", "rounds", "margin", "seed", "parameters", "era", "name", "reference")
    return {name: request.option(name) for name in names}


def how_to_measure(host: str) -> str:
    flash = f"flash it with `./tare nix build .#image-{host}`"
    return f"To measure a real one, name it with --ssh, run this command on it, or {flash}."


def require_possible(request: Request) -> None:
    if request.machines.peer or request.machines.vm or request.machines.baseline or request.variation.named_platforms:
        raise UsageError(f"this machine is not {request.host}. Name one that is with --ssh.")
    limits = (
        request.engine_options.partition,
        request.engine_options.kubeconfig,
        request.engine_options.guest_cpus,
        request.engine_options.guest_memory,
        request.method.timeout,
    )
    if request.scale != "smoke" or any(limits):
        raise UsageError(
            f"this machine is not {request.host}, and QEMU stands in for it only with --scale smoke and default "
            f"guests and limits. {how_to_measure(request.host)}"
        )


def describe_emulation(request: Request, this_host: str) -> str:
    return (
        f"This machine is {this_host}, and not {request.host}, so Tare runs the {request.study} study in QEMU.\n"
        f"The figures are emulated: they count instructions, and say nothing of {request.host}'s speed.\n"
        f"{how_to_measure(request.host)}"
    )


def run_in_qemu(request: Request, folder: Path) -> None:
    print("Building and emulating takes some minutes the first time.", file=sys.stderr, flush=True)
    results = nix.build(SMOKE_EXPRESSION, smoke_argument(request))
    # Only the contents are copied, since the store's files are read-only and a result folder is not.
    for path in sorted(results.rglob("*")):
        if path.is_file():
            copy = folder / path.relative_to(results)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
