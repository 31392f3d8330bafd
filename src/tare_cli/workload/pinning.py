"""Fixes a workload's bytes in the store, so that every platform, and a resumed run, gets the same."""

import json
import os
import re
import shutil
import stat
import sys
from dataclasses import replace
from pathlib import Path

from tare_cli import temporary
from tare_cli.backend import nix
from tare_cli.workload import image_archive
from tare_cli.workload.definition import Workload
from tare_model.errors import TareError, UsageError, errors_in
from tare_model.workload import PinnedImage, PinnedWorkload


def pin_workload(workload: Workload, arch: str, scratch: Path, era: str) -> PinnedWorkload:
    print("tare: pinning the workload", file=sys.stderr, flush=True)
    image, pinned_image, mounts = None, None, None
    with temporary.folder(scratch) as folder:
        if workload.image:
            with errors_in(workload.image):
                image = image_archive.unpack(workload.image, arch, folder / "image")
            pinned_image = PinnedImage(
                file=str(workload.image), digest=image.digest, tree=add_to_store(folder / "image")
            )
        if workload.mounts:
            mounts = store_mounts(workload.mounts, (folder / "mounts").resolve())

    images_command = image.command if image else []
    command = workload.command or images_command
    if not (command or workload.containers):
        raise UsageError(f"{workload.image} has no command of its own. Give one with --command.")
    pins, snapshot = pin_packages(workload.packages, arch, era) if workload.packages else ({}, "")
    versions = {name: pins[name]["version"] for name in workload.packages if name in pins}
    if (service := workload.service) and service.packages:
        load_pins, snapshot = pin_packages(service.packages, arch, era)
        service = replace(service, pins=load_pins)
        versions |= {name: load_pins[name]["version"] for name in service.packages if name in load_pins}
    outputs = {name: nix.build_installable(name) for name in workload.installables}
    versions |= {name: Path(paths[0]).name for name, paths in outputs.items()}
    variables = image.environment if image else {}
    return PinnedWorkload(
        name=workload.name,
        definition=workload.definition,
        command=command,
        pattern=workload.pattern,
        service=service,
        parts=workload.containers,
        devices=workload.devices,
        ready_within=workload.ready_within,
        # A shell exports them, and it takes no other names.
        environment={name: value for name, value in variables.items() if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)},
        folder=str(workload.workdir or (image.workdir if image else "")),
        image=pinned_image,
        mounts=mounts,
        nix_paths=[path for paths in outputs.values() for path in paths],
        flags=workload.flags,
        pins=pins,
        snapshot=snapshot,
        versions=versions | ({"image": image.digest} if image else {}),
    )


def add_to_store(tree: Path) -> str:
    return nix.output_of("nix-store", "--add", tree)


def copy_public_file(source: str, destination: str) -> None:
    mode = os.stat(source).st_mode
    if not stat.S_ISREG(mode):
        raise UsageError(f"{source} is not a plain file, so it cannot be copied for each platform")
    if not mode & stat.S_IROTH:
        raise UsageError(
            f"{source} is private, and a mounted folder is copied to the Nix store, which every user can read. "
            "Move the file, or make it readable."
        )
    shutil.copy(source, destination)


def store_mounts(folders: list[Path], tree: Path) -> str:
    """Copy the folders into one tree, each at its own path, and return that tree's path in the store."""
    for folder in folders:
        if tree.is_relative_to(folder):
            raise UsageError(f"{folder} holds the scratch folder. Mount less, or choose another --scratch.")
        if not any(other in folder.parents for other in folders):
            copy = tree / folder.relative_to("/")
            shutil.copytree(folder, copy, symlinks=True, copy_function=copy_public_file, dirs_exist_ok=True)
    return add_to_store(tree)


def pin_packages(packages: list[str], arch: str, era: str) -> tuple[dict[str, dict[str, str]], str]:
    """Return the pins, and the date of the archive that has them.

    The whole root is pinned, so that its packages fit each other whatever the mirror holds today.
    """
    # It needs python3-debian, which a host image lacks.
    from tare_cli.backend.apt_lock import resolve_pins

    release = json.loads((nix.source_tree() / nix.LOCKS / era / "release.json").read_text())
    wanted = [*nix.evaluate("lab.workloadPackages"), *packages]
    try:
        pins, release = resolve_pins(release, arch, wanted, nix.find_mirror())
    except TareError as error:
        if unknown := re.search(r"Unable to locate package (\S+)|Package '(\S+)' has no installation", str(error)):
            debian = era.replace("-", " ").title()
            raise UsageError(f"{debian} has no package {unknown[1] or unknown[2]} for {arch}") from None
        raise
    files = {name: {key: pin[key] for key in ("version", "file", "sha256")} for name, pin in pins.items()}
    return files, release["snapshot"]
