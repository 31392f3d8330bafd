"""Starts containers with a known trouble, and reads what `tare inspect` says of each."""

import json
import shlex

from image_builder import busybox_layer, docker_archive, tar

IMAGE = "localhost/planted:1"
SPINS = "while :; do :; done"


def write_image(path, folders=0):
    """Each of the folders in /srv/app has 20 files."""
    files = {f"srv/app/{folder}/{name}": b"x" for folder in range(folders) for name in range(20)}
    config = {"Cmd": ["sleep", "600"], "Env": ["PATH=/bin", "OF_THE_IMAGE=1"]}
    path.write_bytes(docker_archive([busybox_layer(), tar(files | {"srv/about": b""})], config, tag=IMAGE))


def start(engine, name, options, script):
    command = ["sh", "-c", script] if script else []
    return shlex.join([engine, "run", "--detach", f"--name={name}", *options.split(), IMAGE, *command])


def read_answer(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


def mechanisms_of(answer):
    return [suspect["mechanism"] for suspect in answer["suspects"]]
