"""What `run` does for a host that this machine is not: the small study, in QEMU."""

import shutil
import sys
from dataclasses import asdict
from pathlib import Path

from tare_cli import nix
from tare_model.errors import UsageError
from tare_runner.plan import Request


def real_one(host: str) -> str:
    return f"To measure a real one, run this command on it, or flash it with `./tare nix build .#image-{host}`."


def require_possible(request: Request) -> None:
    if (
        request.scale != "smoke"
        or request.partition
        or request.kubeconfig
        or request.guest_cpus
        or request.guest_memory
        or request.timeout
    ):
        raise UsageError(
            f"this machine is not {request.host}, and QEMU stands in for it only with --scale smoke and default "
            f"guests and limits. {real_one(request.host)}"
        )


def notice(request: Request, here: str) -> str:
    return (
        f"This machine is {here}, and not {request.host}, so Tare runs the {request.study} study in QEMU.\n"
        f"The figures are emulated: they count instructions, and say nothing of {request.host}'s speed.\n"
        f"{real_one(request.host)}"
    )


def emulate(request: Request, folder: Path) -> None:
    print("Building and emulating takes some minutes the first time.", file=sys.stderr, flush=True)
    built = nix.build("lab.hosts.${given.host}.smoke given", asdict(request) | {"paper": None})
    # The store's files are read-only, and a result folder is not.
    for path in sorted(built.rglob("*")):
        if path.is_file():
            (folder / path.relative_to(built)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / path.relative_to(built))
