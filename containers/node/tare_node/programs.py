"""Kubernetes and etcd from conda-forge, kept in the user's cache and checked at every start."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tare_node.errors import Unavailable


@dataclass(frozen=True)
class Pins:
    packages: list[str]
    sha256: dict[str, str]

    def wrong_in(self, folder: Path) -> list[str]:
        return [name for name, pinned in self.sha256.items() if digest(folder / name) != pinned]


def digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextlib.contextmanager
def downloaded(pins: Pins, work: Path, tied: list[str]) -> Iterator[Path]:
    """Yields the folder of the programs, and then removes all that micromamba wrote."""
    program = shutil.which("micromamba")
    if not program:
        raise Unavailable(
            "Kubernetes is installed by micromamba, which is not on PATH.\n"
            '  Install micromamba. If sudo hides it, use `sudo env PATH="$PATH" ./tare node ...`.'
        )
    private = {"MAMBA_ROOT_PREFIX": str(work), "CONDA_PKGS_DIRS": str(work / "pkgs"), "XDG_CACHE_HOME": str(work)}

    def micromamba(*arguments: str) -> int:
        command = [*tied, str(program), *arguments, "--quiet", "--yes", f"--prefix={work / 'prefix'}"]
        return subprocess.call(command, env=os.environ | private, stdin=subprocess.DEVNULL, stdout=sys.stderr)

    wanted = ", ".join(pins.packages)
    print(f"tare: fetching {wanted}", file=sys.stderr)
    # The C library, which is all that they need, comes from the lock. Nothing runs before it is checked.
    options = ["--no-deps", "--skip-run-link-scripts", "--override-channels", "--channel=conda-forge"]
    shutil.rmtree(work, ignore_errors=True)
    try:
        if micromamba("create", *options, *pins.packages):
            raise Unavailable(f"micromamba could not install {wanted}.\n  Check that it can reach conda-forge.")
        if wrong := pins.wrong_in(work / "prefix/bin"):
            raise Unavailable(
                f"the download of {', '.join(wrong)} does not have the pinned SHA-256.\n"
                "  Check micromamba's mirror, or restore containers/node/programs.nix."
            )
        yield work / "prefix/bin"
    finally:
        if (work / "prefix/conda-meta").exists():
            # This also takes the prefix off the list in ~/.conda.
            micromamba("env", "remove")
        shutil.rmtree(work, ignore_errors=True)


def installed(pins: Pins, cache: Path, tied: list[str]) -> Path:
    folder = cache / pins.packages[0].replace("=", "-")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if wrong := pins.wrong_in(folder):
            with downloaded(pins, folder / "download", tied) as fresh:
                for name in wrong:
                    (folder / name).unlink(missing_ok=True)
                    shutil.copy(fresh / name, folder / name)
    return folder
