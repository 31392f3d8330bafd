"""Lays a workload's images out in a workspace, each as an OCI folder that Docker can read too."""

import functools
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tare_model.commands import Command, expand
from tare_model.errors import TareError
from tare_model.workload import LOAD_IMAGE, ImageLayers, WorkloadImages
from tare_runner.private_files import find_files, workloads_folder
from tare_runner.progress import say
from tare_runner.sandbox.channel import Channel, last_lines
from tare_runner.sandbox.setup_layer import SETUP_IMAGE, name_setup, run_setup
from tare_runner.sandbox.volumes import list_machine_options
from tare_runner.sandbox.workspace import Workspace
from tare_runner.ticker import ticking

OCI = "application/vnd.oci.image"
# Large packages take long on an SD card.
INSTALL_LIMIT = 7200
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


@functools.cache
def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def make_layer_once(name: str, make: Callable[[Path], object]) -> Path:
    """Return the layer in the private folder of that name. If there is none yet, `make` writes it to a given path."""
    folder = workloads_folder() / name
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            (made := Path(temporary, name)).mkdir(mode=0o700)
            make(layer := made / "layer")
            layer.rename(made / hash_file(layer))
            # Another run may have been faster, and its layer is as good.
            if not folder.exists():
                made.rename(folder)
    return next(path for path in folder.iterdir() if path.name != "warnings")


def install_packages(installer: str, image: str, channel: Channel, workspace: Workspace) -> Path:
    """Return the layer that the installer makes. It runs only once for the same packages."""

    @ticking("installing packages")
    def install(layer: Path) -> None:
        say(f"installing the {'load generator' if image == LOAD_IMAGE else 'workload'}'s packages")
        outcome = channel.job([installer, "/state/packages.tar"], INSTALL_LIMIT)
        if outcome.status:
            workspace.stop_if_full()
            raise TareError(f"the packages could not be installed: {last_lines(outcome.output, 8)}")
        warnings = re.findall(r"^tare-warning: (.*)", outcome.output, re.MULTILINE)
        layer.with_name("warnings").write_text("\n".join(warnings))
        shutil.move(workspace.state / "packages.tar", layer)

    layer = make_layer_once(f"packages-{Path(installer).parts[3][:32]}", install)
    repeat_warnings(layer.parent)
    return layer


def set_up(command: Command, own: ImageLayers, private: list[Path], channel: Channel, workspace: Workspace) -> Path:
    """Return the layer that --setup makes. It runs only once for the same files."""

    def make(layer: Path) -> None:
        layout = workspace.state / SETUP_IMAGE
        write_layout(layout, add_layers(layout, own, private, workspace), {})
        run_setup(command, channel, workspace, layer)

    return make_layer_once(name_setup(command, [*own.below, *(each.name for each in private)]), make)


@functools.cache
def repeat_warnings(folder: Path) -> None:
    for line in (folder / "warnings").read_text().splitlines():
        say(f"warning: {line}")


def link_private_layer(layer: Path, blob: Path, workspace: Workspace) -> None:
    """Give a sandbox the layer with no copy of its own. There is one for the run if the layer is on another disk."""
    shared = (workspace.outer or workspace).path / layer.name
    if not shared.exists():
        layer.parent.touch()
        try:
            shared.hardlink_to(layer)
        except OSError:
            shutil.copy(layer, shared)
    blob.hardlink_to(shared)


def write_layout(folder: Path, digests: list[str], config: dict[str, Any]) -> None:
    """Write the JSON around the layers that `folder` holds."""

    def describe(kind: str, digest: str) -> dict[str, Any]:
        size = (folder / "blobs/sha256" / digest).stat().st_size
        return {"mediaType": f"{OCI}.{kind}", "digest": f"sha256:{digest}", "size": size}

    def add_blob(kind: str, value: object) -> dict[str, Any]:
        digest = hashlib.sha256(data := json.dumps(value).encode()).hexdigest()
        (folder / "blobs/sha256" / digest).write_bytes(data)
        return describe(kind, digest)

    settings = {
        "architecture": ARCHITECTURES[os.uname().machine],
        "os": "linux",
        "created": "1970-01-01T00:00:01Z",
        # Tare's agent is the first process. It starts the command as the image says.
        "config": {"Cmd": ["true"]} | config,
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]},
    }
    described = add_blob("config.v1+json", settings)
    layers = [describe("layer.v1.tar", digest) for digest in digests]
    manifest = add_blob("manifest.v1+json", {"schemaVersion": 2, "config": described, "layers": layers})
    tag = f"localhost/tare-{folder.name}:latest"
    manifest["annotations"] = {"org.opencontainers.image.ref.name": tag}
    paths = [f"blobs/{each['digest'].replace(':', '/')}" for each in (described, *layers)]
    files = {
        "oci-layout": {"imageLayoutVersion": "1.0.0"},
        "index.json": {"schemaVersion": 2, "manifests": [manifest]},
        "manifest.json": [{"Config": paths[0], "RepoTags": [tag], "Layers": paths[1:]}],
    }
    for name, value in files.items():
        (folder / name).write_text(json.dumps(value))


def add_layers(folder: Path, own: ImageLayers, private: list[Path], workspace: Workspace) -> list[str]:
    """Put the layers among the folder's blobs, and return their digests from the bottom up."""
    (blobs := folder / "blobs/sha256").mkdir(parents=True)
    below, above = ([hash_file(Path(path)) for path in paths] for paths in (own.below, own.above))
    for path, digest in zip([*own.below, *own.above], [*below, *above], strict=True):
        (blobs / digest).symlink_to(path)
    for layer in dict.fromkeys(private):
        link_private_layer(layer, blobs / layer.name, workspace)
    return [*below, *(layer.name for layer in private), *above]


def lay_out_images(workload: WorkloadImages, files: str, channel: Channel, workspace: Workspace) -> None:
    if (finished := workspace.state / "workload").exists():
        return
    index = json.loads((index_file := find_files(files)).read_text())
    # An engine that has dropped root must be able to read it. The workspace keeps everyone else out.
    mask = os.umask(0o022)
    try:
        unfinished = Path(tempfile.mkdtemp(dir=workspace.state))
        for name, own in workload.images.items():
            users = index.get(name, {})
            installed = [install_packages(own.installer, name, channel, workspace)] if own.installer else []
            private = [*installed, *(index_file.with_name(digest) for digest in users.get("layers", []))]
            if "before_setup" in users:
                count = len(installed) + users["before_setup"]
                options = list_machine_options(workload, "--volume=$source:$target")
                command = expand(workload.setup, "$devices", options)
                private.insert(count, set_up(command, own, private[:count], channel, workspace))
            digests = add_layers(unfinished / name, own, private, workspace)
            write_layout(unfinished / name, digests, users.get("config", {}))
        unfinished.chmod(0o755)
        unfinished.rename(finished)
    finally:
        os.umask(mask)


def measure_images(workspace: Workspace) -> int:
    """Return the bytes of the images that have been laid out there."""
    blobs = workspace.state.glob("workload/*/blobs/sha256/*")
    return sum({blob.name: blob.stat().st_size for blob in blobs}.values())
