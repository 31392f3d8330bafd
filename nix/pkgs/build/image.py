"""Packs a root and its store closure as a reproducible tar, or wraps such a tar as a container image."""

import hashlib
import io
import json
import os
import tarfile
from pathlib import Path
from typing import Any

OCI = "application/vnd.oci.image"


def normalised(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mtime = 1
    member.mode = 0o1777 if member.name == "tmp" else 0o755 if member.mode & 0o100 else 0o644
    return member


def write_root(archive: tarfile.TarFile, tree: Path, closure: list[str]) -> None:
    def add(path: Path, name: str) -> None:
        # Whether the store has linked equal files together must not show.
        archive.inodes.clear()  # type: ignore[attr-defined]
        archive.add(path, name, recursive=False, filter=normalised)
        if path.is_dir() and not path.is_symlink():
            for child in sorted(path.iterdir()):
                add(child, f"{name}/{child.name}")

    for entry in sorted(tree.iterdir()):
        add(entry, entry.name)
    for path in closure:
        # A user's image may have been made with Nix, and hold the same paths.
        if path != str(tree) and not os.path.lexists(f"{tree}{path}"):
            add(Path(path), path.lstrip("/"))


def write_oci(archive: tarfile.TarFile, spec: dict[str, Any]) -> None:
    """An OCI layout, with the manifest.json that Docker before 25 reads."""

    def add(name: str, data: bytes) -> None:
        member = tarfile.TarInfo(name)
        member.size = len(data)
        archive.addfile(normalised(member), io.BytesIO(data))

    def blob(kind: str, data: bytes) -> dict[str, Any]:
        digest = hashlib.sha256(data).hexdigest()
        add(f"blobs/sha256/{digest}", data)
        return {"mediaType": f"{OCI}.{kind}", "digest": f"sha256:{digest}", "size": len(data)}

    def encoded(value: object) -> bytes:
        return json.dumps(value, sort_keys=True).encode()

    layer = blob("layer.v1.tar", Path(spec["layer"]).read_bytes())
    settings = {
        "architecture": spec["arch"],
        "os": "linux",
        "created": "1970-01-01T00:00:01Z",
        "config": spec["config"],
        "rootfs": {"type": "layers", "diff_ids": [layer["digest"]]},
        "history": [{"created": "1970-01-01T00:00:01Z", "created_by": "tare"}],
    }
    config = blob("config.v1+json", encoded(settings))
    body = {"schemaVersion": 2, "mediaType": f"{OCI}.manifest.v1+json", "config": config, "layers": [layer]}
    manifest = blob("manifest.v1+json", encoded(body))
    manifest["annotations"] = {"org.opencontainers.image.ref.name": spec["tag"]}
    add("index.json", encoded({"schemaVersion": 2, "manifests": [manifest]}))
    add("oci-layout", encoded({"imageLayoutVersion": "1.0.0"}))
    config_path, layer_path = (f"blobs/{item['digest'].replace(':', '/')}" for item in (config, layer))
    add("manifest.json", encoded([{"Config": config_path, "RepoTags": [spec["tag"]], "Layers": [layer_path]}]))


def main() -> None:
    spec = json.loads(Path(os.environ["specPath"]).read_text())
    with tarfile.open(os.environ["out"], "w", format=tarfile.GNU_FORMAT) as archive:
        if "layer" in spec:
            write_oci(archive, spec)
        else:
            write_root(archive, Path(spec["tree"]), Path(spec["closure"]).read_text().split())


main()
