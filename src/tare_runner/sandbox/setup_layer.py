"""Runs a workload's --setup once, and keeps what it changes as a layer, so that every case gets the same bytes."""

import gzip
import hashlib
import json
import shutil
from pathlib import Path

from tare_model.commands import Command
from tare_model.errors import TareError
from tare_runner.progress import say
from tare_runner.sandbox.channel import Channel
from tare_runner.sandbox.workspace import Workspace, remove_tree
from tare_runner.ticker import ticking

# A large build takes long on a Pi.
SETUP_LIMIT = 24 * 3600
# The name of the image that the set-up runs in, and the folder that is its home.
SETUP_IMAGE, HOME = "setup", "/scratch/work"


def read_blob(layout: Path, description: dict[str, str]) -> Path:
    return layout / "blobs" / description["digest"].replace(":", "/")


@ticking("setting up the workload")
def run_setup(command: Command, channel: Channel, workspace: Workspace, layer: Path) -> None:
    """The image has been laid out in the workspace's state. The command adds a layer to it, which is written out."""
    say("running --setup")
    channel.job(["renew", HOME], SETUP_LIMIT).require_success("making the home folder")
    outcome = channel.job(["within", HOME, *command], SETUP_LIMIT)
    if outcome.status:
        workspace.stop_if_full()
        said = "\n".join(outcome.output.strip().splitlines()[-15:])[-4000:] or "nothing"
        hint = "It has no network, and only the programs of --with, --with-nix, --from-machine or its image."
        raise TareError(f"--setup ended with status {outcome.status}. {hint} It printed:\n{said}")
    layout = workspace.state / SETUP_IMAGE
    manifest = read_blob(layout, json.loads((layout / "index.json").read_text())["manifests"][-1])
    with (
        gzip.open(read_blob(layout, json.loads(manifest.read_text())["layers"][-1])) as packed,
        layer.open("wb") as file,
    ):
        shutil.copyfileobj(packed, file)
    layer.chmod(0o644)
    remove_tree(layout)


def name_setup(command: Command, digests: list[str]) -> str:
    """Return the name of its private folder, which stands for all that the set-up can read."""
    return f"setup-{hashlib.sha256(json.dumps([command, digests]).encode()).hexdigest()[:32]}"
