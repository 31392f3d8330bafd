"""Fixes the workloads' bytes, so that every platform, and a resumed run, gets the same."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tare_cli import temporary
from tare_cli.backend.installables import build_installable
from tare_cli.workload.compose_copy import copy_services
from tare_cli.workload.definition import Workload
from tare_cli.workload.dockerfile import Dockerfile
from tare_cli.workload.machine_root import add_machine
from tare_cli.workload.packages import pin_packages
from tare_cli.workload.private_copy import PrivateCopy, PrivateFolder
from tare_cli.workload.process import Process
from tare_cli.workload.revisions import warn_of_edits
from tare_model.errors import UsageError, errors_in
from tare_model.workload import LOAD_IMAGE, MAIN_IMAGE, PinnedImage, PinnedWorkload
from tare_runner.private_files import remove_unused, workloads_folder
from tare_runner.ticker import ticking

SETUP_FOLDER = "/work"


def pin_programs(workload: Workload, arch: str, era: str) -> PinnedWorkload:
    """Return its outline with its Debian and Nix packages, which all the workloads of a run share."""
    pins, snapshot = pin_packages(workload.packages, arch, era) if workload.packages else ({}, "")
    versions = {name: pins[name]["version"] for name in workload.packages if name in pins}
    if (service := workload.service) and service.packages:
        load_pins, snapshot = pin_packages(service.packages, arch, era)
        service = replace(service, pins=load_pins)
        versions |= {name: load_pins[name]["version"] for name in service.packages if name in load_pins}
    outputs = {name: build_installable(name) for name in workload.installables}
    versions |= {name: Path(paths[0]).name for name, paths in outputs.items()}
    nix_paths = [path for paths in outputs.values() for path in paths]
    return replace(
        workload.outline, service=service, nix_paths=nix_paths, pins=pins, snapshot=snapshot, versions=versions
    )


@ticking("pinning the workload")
def pin_workloads(
    workloads: Mapping[str, Workload], arch: str, scratch: Path, era: str, what: str = "the workload"
) -> dict[str, PinnedWorkload]:
    print(f"tare: pinning {what}", file=sys.stderr, flush=True)
    shared = pin_programs(first := next(iter(workloads.values())), arch, era)
    if first.repository:
        warn_of_edits(first.repository)
    remove_unused()
    with temporary.folder(workloads_folder()) as work:
        folder = PrivateFolder(work)
        copies = [copy_workload(each, arch, shared.nix_paths, scratch, folder) for each in workloads.values()]
        names = folder.keep(copies)
    return {
        key: replace(
            workload.outline,
            service=workload.service and shared.service and replace(workload.service, pins=shared.service.pins),
            image=PinnedImage(file=str(workload.image), digest=copy.digests["image"]) if workload.image else None,
            files=files,
            compose=copy.containers,
            nix_paths=shared.nix_paths,
            pins=shared.pins,
            snapshot=shared.snapshot,
            versions=shared.versions | copy.digests,
            contents=copy.contents,
        )
        for (key, workload), copy, files in zip(workloads.items(), copies, names, strict=True)
    }


def copy_workload(
    workload: Workload, arch: str, nix_paths: list[str], scratch: Path, folder: PrivateFolder
) -> PrivateCopy:
    copy, process = PrivateCopy(folder), Process.in_debian(nix_paths)
    if workload.compose:
        copy.containers = copy_services(workload.compose, arch, copy)
    elif workload.image:
        with errors_in(workload.image):
            process = copy_image(workload, arch, nix_paths, copy)
    elif workload.toolchain:
        process = add_machine(workload.toolchain, nix_paths, bool(workload.setup), copy)
    copy_mounts(workload, scratch, process.is_root, copy)
    copy.add_holes(folder for folder in workload.binds if folder != workload.repository)
    if not workload.compose:
        add_commands(workload, process, copy)
    if workload.http:
        copy.add_layers(LOAD_IMAGE, [folder.layers.add_files({".tare/http": workload.http.encode()})])
    elif workload.service:
        copy.add_processes(LOAD_IMAGE, {"command": define_load(workload, nix_paths).running(workload.service.load)})
    return copy


def add_commands(workload: Workload, process: Process, copy: PrivateCopy) -> None:
    # With no folder, a command starts in an empty one.
    folder = workload.workdir or process.folder or (SETUP_FOLDER if workload.setup else "")
    process = replace(process, folder=str(folder), environment=process.environment | workload.environment)
    if workload.setup:
        copy.add_setup(process.running(workload.setup))
    commands = {"command": workload.command} | {f"part-{each.name}": each.command for each in workload.containers}
    commands |= {"prepare": workload.prepare} if workload.prepare else {}
    copy.add_processes(MAIN_IMAGE, {name: process.running(command) for name, command in commands.items()})


def define_load(workload: Workload, nix_paths: list[str]) -> Process:
    process, compose = Process.in_debian(nix_paths), workload.compose
    variables = process.environment | (compose.port_variables if compose else {}) | {"HOME": "/tmp"}
    variables |= workload.environment
    return replace(process, environment=variables, folder=str((compose and workload.workdir) or "/tmp"))


def copy_image(workload: Workload, arch: str, nix_paths: list[str], copy: PrivateCopy) -> Process:
    """Copy the workload's one image, and return how a command starts there."""
    source, repository = workload.image, workload.repository
    assert source
    if isinstance(source, Dockerfile) and repository and source.file.is_relative_to(repository):
        source = source.moved(repository, copy.folder.check_out(repository, workload.commit))
    image = copy.folder.copy_image(source, arch)
    process = Process.of_image(image.config, nix_paths)
    if workload.command or workload.containers:
        entrypoint = image.config.get("Entrypoint") or []
        process = replace(process, before=entrypoint if image.has_wrapper else [], after=[])
        if entrypoint and not image.has_wrapper:
            note = f"the image's ENTRYPOINT, {entrypoint[0]!r}, does not run a command, so yours takes its place"
            print(f"tare: {note}", file=sys.stderr)
    elif not process.after:
        raise UsageError("it has no command of its own. Give one with --command.")
    copy.add_image(MAIN_IMAGE, image)
    copy.digests |= {"image": image.digest} | ({"fetched as": image.origin} if image.origin else {})
    return process


def copy_mounts(workload: Workload, scratch: Path, for_root: bool, copy: PrivateCopy) -> None:
    images = [
        *([] if workload.compose else [MAIN_IMAGE]),
        *([LOAD_IMAGE] if workload.service and not workload.http else []),
    ]
    for folder in dict.fromkeys(workload.mounts):
        if scratch.resolve().is_relative_to(folder):
            raise UsageError(f"{folder} holds the scratch folder. Mount less, or choose another --scratch.")
        # A folder in the repository, such as one of data that Git ignores, is laid over each revision.
        if folder == workload.repository:
            copy.add_commit(folder, workload.commit, for_root)
        elif not any(other in folder.parents and other != workload.repository for other in workload.mounts):
            copy.add_copy(images, folder, PurePosixPath(folder), for_root)
