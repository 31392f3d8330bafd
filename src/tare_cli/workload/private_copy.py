"""Collects the user's images and folders in one private folder, which is named by the digest of all that it holds."""

import functools
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from tare_cli.backend import nix
from tare_cli.workload.contents import digest_contents
from tare_cli.workload.image_archive import Archive, CopiedImage
from tare_cli.workload.layers import Allowance, Layers
from tare_cli.workload.process import Process
from tare_model.errors import errors_in
from tare_runner.private_files import INDEX_FILE, workloads_folder


@dataclass
class PrivateCopy:
    # A temporary folder, on the same disk as the finished ones.
    work: Path
    index: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By what the user calls each image and folder, its digest.
    digests: dict[str, str] = field(default_factory=dict)
    # What becomes `PinnedWorkload.contents`.
    contents: dict[str, str] = field(default_factory=dict)

    @functools.cached_property
    def layers(self) -> Layers:
        (folder := self.work / "files").mkdir(mode=0o700)
        return Layers(folder, Allowance())

    def open_archive(self, path: Path) -> Archive:
        zstd = nix.build('lab.pkgs.set "decompressor"') / "bin/zstd"
        return Archive(path, self.work / f"archive-{len(list(self.work.iterdir()))}", zstd)

    def add_layers(self, image: str, digests: Iterable[str]) -> None:
        self.index.setdefault(image, {"layers": []})["layers"] += digests

    def record_contents(self, kind: str, digest: str) -> None:
        self.contents[kind] = hashlib.sha256((self.contents.get(kind, "") + digest).encode()).hexdigest()

    def add_image(self, name: str, image: CopiedImage, processes: Mapping[str, Process]) -> None:
        settings = self.layers.add_files({f".tare/{key}": process.encode() for key, process in processes.items()})
        self.add_layers(name, [*image.layers, settings])
        self.record_contents("image", image.digest)
        # An engine puts these folders outside its overlay.
        self.index[name]["config"] = {"Volumes": volumes} if (volumes := image.config.get("Volumes")) else {}

    def add_copy(self, images: Iterable[str], source: Path, target: PurePosixPath, for_root: bool = False) -> None:
        with errors_in(source):
            digest = self.layers.add_copy(source, target, for_root)
            self.record_contents("mounted files", digest_contents(source))
        self.digests[str(source)] = f"sha256:{digest}"
        for image in images:
            self.add_layers(image, [digest])

    def keep(self) -> str:
        """Move the folder to where runs find it, and return its name. There is none if nothing was added."""
        if not self.index:
            return ""
        (self.layers.folder / INDEX_FILE).write_text(text := json.dumps(self.index, sort_keys=True))
        folder = workloads_folder() / f"workload-{hashlib.sha256(text.encode()).hexdigest()[:32]}"
        if folder.exists():
            folder.touch()
        else:
            self.layers.folder.rename(folder)
        return folder.name
