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

from tare_cli.workload.layers import Unpacker
from tare_model.errors import UsageError

ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class Image:
    digest: str
    # Its entry point, followed by its command.
    command: list[str]
    environment: dict[str, str]
    workdir: str

    @classmethod
    def from_config(cls, digest: str, config: dict[str, Any]) -> "Image":
        command = [*(config.get("Entrypoint") or []), *(config.get("Cmd") or [])]
        variables = (variable.partition("=") for variable in config.get("Env") or [])
        return cls(digest, command, {name: value for name, _, value in variables}, config.get("WorkingDir") or "")


class HashingReader:
    def __init__(self, source: IO[bytes] | gzip.GzipFile) -> None:
        self.source, self.hash = source, hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        self.hash.update(data := self.source.read(size))
        return data


def system_of(settings: dict[str, Any]) -> str:
    return f"{settings.get('os')}/{settings.get('architecture')}"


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
        for entry in (entry for entry in index["manifests"] if blob(entry) in self.members):
            inner = self.json(blob(entry))
            if "manifests" in inner:
                yield from self.oci_images(inner)
            else:
                yield blob(inner["config"]), [blob(layer) for layer in inner["layers"]]

    def images(self) -> dict[str, list[str]]:
        """Return the layers of each image, by the name of the file with its settings."""
        if "manifest.json" in self.members:
            return {image["Config"]: image["Layers"] for image in self.json("manifest.json")}
        if "index.json" in self.members:
            return dict(self.oci_images(self.json("index.json")))
        raise UsageError("it is no OCI or Docker archive. Make one with `podman save` or `docker save`, not `export`")

    def choose(self, arch: str) -> tuple[str, dict[str, Any], list[str]]:
        images = [(name, self.json(name), layers) for name, layers in self.images().items()]
        fitting = [image for image in images if system_of(image[1]) == f"linux/{arch}"]
        if not fitting:
            kinds = sorted({system_of(settings) for _, settings, _ in images})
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
        stream = HashingReader(gzip.GzipFile(fileobj=file) if magic.startswith(b"\x1f\x8b") else file)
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
                image_digest = f"sha256:{hashlib.sha256(archive.open(name).read()).hexdigest()}"
                return Image.from_config(image_digest, settings.get("config") or {})
        except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise UsageError(f"it is damaged, or no tar archive: {str(error).splitlines()[0].rstrip(':')}") from None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise UsageError(f"it is damaged ({type(error).__name__}: {error})") from None
