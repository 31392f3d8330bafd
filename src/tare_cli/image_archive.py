"""Reads an OCI or Docker archive: its settings, and its layers with their digests checked."""

import gzip
import hashlib
import json
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tare_cli.layers import Unpacker
from tare_model.errors import UsageError

ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class Image:
    digest: str
    # Entrypoint, Cmd, Env and WorkingDir.
    config: dict[str, Any]


class Hashing:
    def __init__(self, source: IO[bytes] | gzip.GzipFile) -> None:
        self.source, self.hash = source, hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        self.hash.update(data := self.source.read(size))
        return data


class Archive:
    def __init__(self, archive: tarfile.TarFile) -> None:
        self.archive = archive
        self.members = {member.name.removeprefix("./"): member for member in archive}

    def open(self, name: str) -> IO[bytes]:
        if name not in self.members or not (file := self.archive.extractfile(self.members[name])):
            raise UsageError(f"it is damaged: it lacks {name}")
        return file

    def json(self, name: str) -> Any:
        data = self.open(name).read(16 << 20)
        claimed = Path(name).name.removesuffix(".json").removeprefix("sha256:")
        if len(claimed) == 64 and hashlib.sha256(data).hexdigest() != claimed:
            raise UsageError(f"it is damaged: {name} does not have its SHA-256")
        return json.loads(data)

    def oci_images(self, index: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
        def blob(entry: dict[str, str]) -> str:
            return f"blobs/{entry['digest'].replace(':', '/')}"

        # An index may name images for other machines that the archive does not hold.
        for entry in (one for one in index["manifests"] if blob(one) in self.members):
            inner = self.json(blob(entry))
            if "manifests" in inner:
                yield from self.oci_images(inner)
            else:
                yield blob(inner["config"]), [blob(layer) for layer in inner["layers"]]

    def images(self) -> dict[str, list[str]]:
        """The layers of each, by the name of its settings."""
        if "manifest.json" in self.members:
            return {one["Config"]: one["Layers"] for one in self.json("manifest.json")}
        if "index.json" in self.members:
            return dict(self.oci_images(self.json("index.json")))
        raise UsageError("it is no OCI or Docker archive. Make one with `podman save` or `docker save`, not `export`")

    def choose(self, arch: str) -> tuple[str, dict[str, Any], list[str]]:
        found = [(name, self.json(name), layers) for name, layers in self.images().items()]
        fitting = [one for one in found if (one[1].get("os"), one[1].get("architecture")) == ("linux", arch)]
        if not fitting:
            kinds = sorted({f"{one.get('os')}/{one.get('architecture')}" for _, one, _ in found})
            raise UsageError(f"it is for {', '.join(kinds) or 'nothing'}, and this machine is linux/{arch}")
        if len(fitting) > 1:
            raise UsageError(f"it holds {len(fitting)} images for this machine. Save one alone")
        return fitting[0]

    def apply(self, name: str, digest: str, unpacker: Unpacker) -> None:
        file = self.open(name)
        magic = file.read(4)
        file.seek(0)
        if magic == ZSTD:
            raise UsageError("its layers are compressed with zstd. Save it with `podman save --format docker-archive`")
        stream = Hashing(gzip.GzipFile(fileobj=file) if magic.startswith(b"\x1f\x8b") else file)
        with tarfile.open(fileobj=stream, mode="r|") as layer:  # type: ignore[arg-type]
            unpacker.apply(layer)
        while stream.read(1 << 20):
            pass
        if f"sha256:{stream.hash.hexdigest()}" != digest:
            raise UsageError(f"it is damaged: the layer {name} does not have its SHA-256")


def unpack(path: Path, arch: str, root: Path) -> Image:
    root.mkdir()
    with path.open("rb") as file:
        try:
            with tarfile.open(fileobj=file) as opened:
                archive = Archive(opened)
                name, settings, layers = archive.choose(arch)
                for layer, digest in zip(layers, settings["rootfs"]["diff_ids"], strict=True):
                    archive.apply(layer, digest, Unpacker(root))
                return Image(
                    f"sha256:{hashlib.sha256(archive.open(name).read()).hexdigest()}", settings.get("config") or {}
                )
        except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise UsageError(f"it is damaged, or no tar archive: {str(error).splitlines()[0].rstrip(':')}") from None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise UsageError(f"it is damaged ({type(error).__name__}: {error})") from None
