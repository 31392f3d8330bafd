"""Fixes a workload's bytes in the store, so that every platform, and a resumed run, gets the same."""

import json
import os
import re
import shutil
import stat
import sys
from pathlib import Path
from typing import Any

from tare_cli import image_archive, lock, nix, temporary
from tare_cli.era import DEFAULT
from tare_cli.toml_file import naming
from tare_cli.workload import Workload
from tare_model.errors import TareError, UsageError


def add(tree: Path) -> str:
    return nix.output_of("nix-store", "--add", tree)


def copy_public(source: str, target: str) -> None:
    mode = os.stat(source).st_mode
    if not stat.S_ISREG(mode):
        raise UsageError(f"{source} is not a plain file, so it cannot be copied for each platform")
    if not mode & stat.S_IROTH:
        raise UsageError(
            f"{source} is private, and a mounted folder is copied to the Nix store, which every user can read. "
            "Move the file, or make it readable."
        )
    shutil.copy(source, target)


def copy_mounts(folders: list[Path], tree: Path) -> str:
    for folder in folders:
        if tree.is_relative_to(folder):
            raise UsageError(f"{folder} holds the scratch folder. Mount less, or choose another --scratch.")
        if not any(other in folder.parents for other in folders):
            shutil.copytree(folder, tree / folder.relative_to("/"), True, copy_function=copy_public, dirs_exist_ok=True)
    return add(tree)


def resolve(packages: list[str], arch: str, era: str) -> tuple[dict[str, Any], str]:
    """The pins of the whole root, so that its packages fit each other whatever the mirror holds today."""
    release = json.loads((nix.source() / f"pkgs/locks/{era}/release.json").read_text())
    wanted = [*nix.evaluate("lab.workloadPackages"), *packages]
    try:
        pins, release = lock.pins_for(release, arch, wanted, nix.mirror())
    except TareError as error:
        if unknown := re.search(r"Unable to locate package (\S+)|Package '(\S+)' has no installation", str(error)):
            raise UsageError(
                f"{era.replace('-', ' ').title()} has no package {unknown[1] or unknown[2]} for {arch}"
            ) from None
        raise
    return {name: {key: pin[key] for key in ("version", "file", "sha256")} for name, pin in pins.items()}, release[
        "snapshot"
    ]


def pin(workload: Workload, arch: str, scratch: Path, era: str | None) -> dict[str, Any]:
    """What workloads/default.nix takes, and the journal records."""
    print("tare: pinning the workload", file=sys.stderr, flush=True)
    image, config, mounts = None, dict[str, Any](), None
    with temporary.folder(scratch) as name:
        if workload.image:
            with naming(workload.image):
                found = image_archive.unpack(workload.image, arch, Path(name, "image"))
            config = found.config
            image = {"file": str(workload.image), "digest": found.digest, "tree": add(Path(name, "image"))}
        if workload.mounts:
            mounts = copy_mounts(workload.mounts, Path(name, "mounts").resolve())

    own = [*(config.get("Entrypoint") or []), *(config.get("Cmd") or [])]
    if not (workload.command or workload.containers or own):
        raise UsageError(f"{workload.image} has no command of its own. Give one with --command.")
    pins, snapshot = resolve(workload.packages, arch, era or DEFAULT) if workload.packages else ({}, "")
    settings = (one.partition("=") for one in config.get("Env") or [])
    return {
        "name": workload.name,
        "definition": workload.definition,
        "command": workload.command or own,
        "pattern": workload.pattern,
        "parts": [{"name": name, **one} for name, one in workload.containers.items()],
        "devices": workload.devices,
        "readyWithin": workload.ready_within,
        "environment": {key: value for key, _, value in settings if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII)},
        "folder": str(workload.workdir or config.get("WorkingDir") or ""),
        "image": image,
        "mounts": mounts,
        "flags": [] if workload.containers else workload.flags,
        "pins": pins,
        "snapshot": snapshot,
        "versions": {name: pins[name]["version"] for name in workload.packages if name in pins}
        | ({"image": image["digest"]} if image else {}),
    }
