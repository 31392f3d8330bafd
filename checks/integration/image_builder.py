"""Writes small image archives for the tests."""

import functools
import hashlib
import io
import json
import os
import subprocess
import tarfile
from pathlib import Path

from harness import LAB, realise

ARCH = {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine]
TIME = 1_600_000_000


@functools.cache
def program(set_name, name):
    return Path(realise(f'{LAB}.pkgs.set "{set_name}"').stdout.strip(), "bin", name)


def zstd(data):
    return subprocess.run([program("decompressor", "zstd")], input=data, capture_output=True, check=True).stdout


def symlink(target):
    return {"type": tarfile.SYMTYPE, "linkname": target}


def hard_link(target):
    return {"type": tarfile.LNKTYPE, "linkname": target}


def folder(**fields):
    return {"type": tarfile.DIRTYPE, **fields}


def tar(members):
    """By name, a file's bytes, or fields of TarInfo with any bytes as `data`."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            fields = {"data": content} if isinstance(content, bytes) else dict(content)
            data, member = fields.pop("data", b""), tarfile.TarInfo(name)
            for key, value in {"mode": 0o755, "mtime": TIME, "size": len(data), **fields}.items():
                setattr(member, key, value)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@functools.cache
def busybox_layer():
    busybox = program("shell", "busybox")
    names = subprocess.run([busybox, "--list"], capture_output=True, text=True, check=True).stdout.split()
    return tar(
        {"bin": folder(), "etc": folder(), "tmp": folder(mode=0o1777)}
        | {f"bin/{name}": symlink("busybox") for name in names}
        | {
            "bin/busybox": busybox.read_bytes(),
            "etc/passwd": b"root:x:0:0::/root:/bin/sh\napp:x:1000:1000::/home/app:/bin/sh\n",
            "etc/group": b"root:x:0:\napp:x:1000:\nstaff:x:50:app\n",
        }
    )


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def settings(layers, config, **more):
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{sha256(layer)}" for layer in layers]}
    return json.dumps({"os": "linux", "architecture": ARCH, "config": config, "rootfs": rootfs} | more).encode()


def docker_archive(layers, config, tag="app:1", **more):
    described = settings(layers, config, **more)
    names = [f"{number}/layer.tar" for number in range(len(layers))]
    listing = json.dumps([{"Config": f"{sha256(described)}.json", "Layers": names, "RepoTags": [tag]}]).encode()
    return tar(
        {"manifest.json": listing, f"{sha256(described)}.json": described} | dict(zip(names, layers, strict=True))
    )


def oci_archive(layers, config, compressions, variants=(None,)):
    """It holds the image once for each compression and variant."""
    blobs = {}

    def add(data):
        blobs[f"blobs/sha256/{sha256(data)}"] = data
        return {"digest": f"sha256:{sha256(data)}"}

    manifests = [
        {"config": add(settings(layers, config, variant=variant)), "layers": [add(pack(layer)) for layer in layers]}
        for pack in compressions
        for variant in variants
    ]
    index = {"manifests": [add(json.dumps(manifest).encode()) for manifest in manifests]}
    return tar({"index.json": json.dumps(index).encode()} | blobs)
