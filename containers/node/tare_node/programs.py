"""Kubernetes and etcd from conda-forge, kept in the user's cache and checked at every start."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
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


def download(pins: Pins, work: Path, tied: list[str]) -> Path:
    """Returns the folder of the programs. All that micromamba writes is under `work`."""
    wanted = ", ".join(pins.packages)
    micromamba = shutil.which("micromamba")
    if not micromamba:
        raise Unavailable(
            "Kubernetes is installed by micromamba, which is not on PATH.\n"
            '  Install micromamba. If sudo hides it, use `sudo env PATH="$PATH" ./tare node ...`.'
        )
    print(f"tare: fetching {wanted}", file=sys.stderr)
    # The programs need only the C library, which comes from the lock.
    options = ["--quiet", "--yes", "--no-deps", "--override-channels", "--channel=conda-forge"]
    # Nothing that was downloaded runs before it is checked.
    options.append("--skip-run-link-scripts")
    private = {"MAMBA_ROOT_PREFIX": work, "CONDA_PKGS_DIRS": work / "pkgs", "XDG_CACHE_HOME": work}
    result = subprocess.run(
        [*tied, micromamba, "create", *options, f"--prefix={work / 'prefix'}", *pins.packages],
        env={**os.environ, **{name: str(path) for name, path in private.items()}, "MAMBA_REGISTER_ENVS": "false"},
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
    )
    if result.returncode:
        raise Unavailable(f"micromamba could not install {wanted}.\n  Check that it can reach conda-forge.")
    if wrong := pins.wrong_in(work / "prefix/bin"):
        raise Unavailable(
            f"the download of {', '.join(wrong)} does not have the pinned SHA-256.\n"
            "  Check micromamba's mirror, or restore containers/node/programs.nix."
        )
    return work / "prefix/bin"


def installed(pins: Pins, cache: Path, tied: list[str]) -> Path:
    folder = cache / pins.packages[0].replace("=", "-")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if wrong := pins.wrong_in(folder):
            work = folder / "download"
            shutil.rmtree(work, ignore_errors=True)
            try:
                fresh = download(pins, work, tied)
                for name in wrong:
                    (folder / name).unlink(missing_ok=True)
                    shutil.copy(fresh / name, folder / name)
            finally:
                shutil.rmtree(work, ignore_errors=True)
    return folder
