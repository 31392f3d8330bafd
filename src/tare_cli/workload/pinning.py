"""Fixes a workload's bytes, so that every platform, and a resumed run, gets the same."""

import sys
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tare_cli import temporary
from tare_cli.backend.installables import build_installable
from tare_cli.workload.compose_images import copy_services
from tare_cli.workload.definition import Workload
from tare_cli.workload.image_archive import choose_image
from tare_cli.workload.packages import pin_packages
from tare_cli.workload.private_copy import PrivateCopy
from tare_cli.workload.process import Process
from tare_model.errors import UsageError, errors_in
from tare_model.workload import LOAD_IMAGE, MAIN_IMAGE, PinnedImage, PinnedWorkload
from tare_runner.private_files import remove_unused, workloads_folder


def pin_workload(workload: Workload, arch: str, scratch: Path, era: str) -> PinnedWorkload:
    print("tare: pinning the workload", file=sys.stderr, flush=True)
    pins, snapshot = pin_packages(workload.packages, arch, era) if workload.packages else ({}, "")
    versions = {name: pins[name]["version"] for name in workload.packages if name in pins}
    if (service := workload.service) and service.packages:
        load_pins, snapshot = pin_packages(service.packages, arch, era)
        service = replace(service, pins=load_pins)
        versions |= {name: load_pins[name]["version"] for name in service.packages if name in load_pins}
    outputs = {name: build_installable(name) for name in workload.installables}
    versions |= {name: Path(paths[0]).name for name, paths in outputs.items()}
    nix_paths = [path for paths in outputs.values() for path in paths]

    remove_unused()
    with temporary.folder(workloads_folder()) as work:
        copy, process = PrivateCopy(work), Process()
        if workload.compose:
            copy_services(workload.compose, arch, copy)
        elif workload.image:
            with errors_in(workload.image):
                process = copy_image(workload, arch, nix_paths, copy)
        copy_mounts(workload, scratch, process.is_root, copy)
        files = copy.keep()

    return PinnedWorkload(
        name=workload.name,
        definition=workload.definition,
        command=workload.command or list[str](),
        pattern=workload.pattern,
        service=service,
        parts=workload.containers,
        compose=outline_workload(workload).compose,
        devices=workload.devices,
        ready_within=workload.ready_within,
        environment=workload.compose.port_variables if workload.compose else {},
        folder=str(workload.workdir or ""),
        image=PinnedImage(file=str(workload.image), digest=copy.digests["image"]) if workload.image else None,
        files=files,
        nix_paths=nix_paths,
        flags=workload.flags,
        pins=pins,
        snapshot=snapshot,
        versions=versions | copy.digests,
        contents=copy.contents,
    )


def outline_workload(workload: Workload) -> PinnedWorkload:
    """Return as much of it as decides which platforms can run it, with nothing copied."""
    services = [each.public for each in workload.compose.services] if workload.compose else []
    return PinnedWorkload(name=workload.name, definition=workload.definition, compose=services)


def copy_image(workload: Workload, arch: str, nix_paths: list[str], copy: PrivateCopy) -> Process:
    """Copy the workload's one image, and return how its command starts there."""
    assert workload.image
    archive = copy.open_archive(workload.image)
    image = archive.copy_image(choose_image(archive.list_images(), arch), copy.layers)
    process = Process.of_image(image.config, nix_paths)
    if workload.command or workload.containers:
        entrypoint = image.config.get("Entrypoint") or []
        process = replace(process, before=entrypoint if image.has_wrapper else [], after=[])
        if entrypoint and not image.has_wrapper:
            note = f"the image's ENTRYPOINT, {entrypoint[0]!r}, does not run a command, so yours takes its place"
            print(f"tare: {note}", file=sys.stderr)
    elif not process.after:
        raise UsageError("it has no command of its own. Give one with --command.")
    process = replace(process, folder=str(workload.workdir or process.folder))
    copy.add_image(MAIN_IMAGE, image, {"command": process})
    copy.digests["image"] = image.digest
    return process


def copy_mounts(workload: Workload, scratch: Path, for_root: bool, copy: PrivateCopy) -> None:
    images = [*([] if workload.compose else [MAIN_IMAGE]), *([LOAD_IMAGE] if workload.service else [])]
    for folder in dict.fromkeys(workload.mounts):
        if scratch.resolve().is_relative_to(folder):
            raise UsageError(f"{folder} holds the scratch folder. Mount less, or choose another --scratch.")
        if not any(other in folder.parents for other in workload.mounts):
            copy.add_copy(images, folder, PurePosixPath(folder), for_root)
