"""Finds the images in an OCI or Docker archive, and copies their layers out with their digests checked."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from tare_cli.workload.layers import BLOCK, Allowance, Layers, Tee, decompressed, read_members
from tare_model.errors import UsageError

MOST_JSON_BYTES = 16 << 20
NAME_ANNOTATIONS = ("io.containerd.image.name", "org.opencontainers.image.ref.name")

# A script that has "$@" in the place of a command.
RUNS_ITS_ARGUMENTS = re.compile(rb'(?m)(?:exec |(?<!\\\n)^[ \t]*)"?\$(?:@|\{@\})')


@dataclass(frozen=True)
class Image:
    digest: str
    # Its configuration file.
    settings: dict[str, Any]
    # The archive's names for its layers.
    layer_files: list[str]
    tags: frozenset[str]

    @property
    def config(self) -> dict[str, Any]:
        return self.settings.get("config") or {}

    @property
    def system(self) -> str:
        return f"{self.settings.get('os')}/{self.settings.get('architecture')}"


@dataclass
class CopiedImage:
    digest: str
    config: dict[str, Any]
    layers: list[str] = field(default_factory=list)
    # Whether its ENTRYPOINT prepares for a command and then runs it, and is not the program itself.
    has_wrapper: bool = False
    # The name, with a digest, by which its registry gives these very bytes again.
    origin: str = ""

    def look_for_wrapper(self, path: PurePosixPath, contents: IO[bytes] | None) -> None:
        """One file can show it: the ENTRYPOINT's script runs its arguments, or CMD names a program."""
        if path.parent.name in ("bin", "sbin"):
            self.has_wrapper |= path.name in [os.path.basename(word) for word in (self.config.get("Cmd") or [])[:1]]
        if contents and path.name in [os.path.basename(word) for word in self.config.get("Entrypoint") or []]:
            self.has_wrapper |= bool(RUNS_ITS_ARGUMENTS.search(contents.read(BLOCK)))


@contextlib.contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except tarfile.TarError as error:
        raise UsageError(f"it is damaged, or no tar archive: {str(error).splitlines()[0].rstrip(':')}") from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise UsageError("it is damaged: its JSON does not describe an image") from None


def blob_name(entry: dict[str, Any]) -> str:
    return f"blobs/{entry['digest'].replace(':', '/')}"


def choose_image(images: list[Image], arch: str) -> Image:
    if not (fitting := [image for image in images if image.system == f"linux/{arch}"]):
        kinds = sorted({image.system for image in images})
        raise UsageError(f"it is for {', '.join(kinds) or 'nothing'}, and this machine is linux/{arch}")
    # A variant, such as amd64's v3, needs a newer processor than the plain image does.
    plain = [image for image in fitting if image.settings.get("variant") in (None, "v1", "v8")]
    if len(plain or fitting) > 1:
        raise UsageError(f"it holds {len(fitting)} images for this machine. Save one alone")
    return (plain or fitting)[0]


class Archive:
    """An archive whose files have been taken out into a folder. They are numbered, so no name can lead outside it."""

    def __init__(self, path: Path, folder: Path, zstd: Path) -> None:
        self.zstd = zstd
        self.files: dict[str, Path] = {}
        links, allowance = {}, Allowance()
        folder.mkdir()
        with refusing_damage(), decompressed(path, zstd) as stream:
            for number, (member, contents) in enumerate(read_members(stream, "r|*")):
                name = os.path.normpath(member.name)
                if contents:
                    allowance.spend(member.size)
                    self.files[name] = folder / str(number)
                    with self.files[name].open("wb") as file:
                        shutil.copyfileobj(contents, file, BLOCK)
                elif member.issym() or member.islnk():
                    start = os.path.dirname(name) if member.issym() else ""
                    links[name] = os.path.normpath(os.path.join(start, member.linkname))
        self.files |= {name: self.files[target] for name, target in links.items() if target in self.files}

    def find(self, name: str) -> Path:
        if not (path := self.files.get(os.path.normpath(name))):
            raise UsageError(f"it is damaged: it lacks {name}")
        return path

    def read_json(self, name: str) -> tuple[str, Any]:
        """Return its digest and its value."""
        with self.find(name).open("rb") as file:
            digest = hashlib.sha256(data := file.read(MOST_JSON_BYTES)).hexdigest()
        claimed = PurePosixPath(name).name.removesuffix(".json").removeprefix("sha256:")
        if len(claimed) == len(digest) and claimed != digest:
            raise UsageError(f"it is damaged: {name} does not have its SHA-256")
        return f"sha256:{digest}", json.loads(data)

    def list_oci_images(self, index: dict[str, Any], tags: frozenset[str]) -> Iterator[Image]:
        # An index may name images for other machines, of which the archive holds nothing or only the manifest.
        for entry in (entry for entry in index["manifests"] if blob_name(entry) in self.files):
            names = tags | {name for key in NAME_ANNOTATIONS if (name := entry.get("annotations", {}).get(key))}
            _, inner = self.read_json(blob_name(entry))
            if "manifests" in inner:
                yield from self.list_oci_images(inner, names)
            elif blob_name(inner["config"]) in self.files:
                yield Image(*self.read_json(blob_name(inner["config"])), list(map(blob_name, inner["layers"])), names)

    def list_images(self) -> list[Image]:
        """Return each image once, though it may be there under several tags or compressions."""
        with refusing_damage():
            if "manifest.json" in self.files:
                listed = [
                    Image(*self.read_json(entry["Config"]), entry["Layers"], frozenset(entry.get("RepoTags") or []))
                    for entry in self.read_json("manifest.json")[1]
                ]
            elif "index.json" in self.files:
                listed = list(self.list_oci_images(self.read_json("index.json")[1], frozenset()))
            else:
                raise UsageError("it is no OCI or Docker archive. Make one with `docker save`, not `export`")
            images: dict[str, Image] = {}
            for image in listed:
                first = images.get(image.digest, image)
                images[image.digest] = replace(first, tags=first.tags | image.tags)
            return [image for image in images.values() if image.system]

    def copy_image(self, image: Image, layers: Layers) -> CopiedImage:
        with refusing_damage():
            copied = CopiedImage(image.digest, image.config)
            for name, digest in zip(image.layer_files, image.settings["rootfs"]["diff_ids"], strict=True):
                self.copy_layer(name, digest.removeprefix("sha256:"), copied, layers)
            return copied

    def copy_layer(self, name: str, digest: str, image: CopiedImage, layers: Layers) -> None:
        files, link_targets = set(), set()
        with layers.new_layer() as layer, decompressed(self.find(name), self.zstd) as stream:
            for member, contents in read_members(tee := Tee(stream, layer)):
                layers.allowance.spend(member.size)
                if ".." in (path := PurePosixPath(member.name)).parts:
                    raise UsageError(f"it is damaged: {member.name} leads outside the image")
                image.look_for_wrapper(path, contents)
                files.add(os.path.normpath(member.name))
                if member.islnk():
                    link_targets.add(os.path.normpath(member.linkname))
            while tee.read(BLOCK):
                layers.allowance.spend(BLOCK)
        if layer.hash.hexdigest() != digest:
            raise UsageError(f"it is damaged: the layer {name} does not have its SHA-256")
        lower_files = link_targets - files
        image.layers.append(layers.complete_links(digest, lower_files, image.layers) if lower_files else digest)
