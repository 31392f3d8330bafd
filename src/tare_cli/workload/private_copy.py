"""Collects the user's images and folders in one private folder, which is named by the digest of all that it holds."""

import functools
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from tare_cli.backend import nix
from tare_cli.workload.contents import digest_contents
from tare_cli.workload.dockerfile import Dockerfile, build_image
from tare_cli.workload.image_archive import Archive, CopiedImage, choose_image
from tare_cli.workload.layers import Allowance, Layers, list_sparse_files
from tare_cli.workload.named_images import ImageName, save_image
from tare_cli.workload.process import Process
from tare_cli.workload.revisions import export_commit
from tare_model.container import Container
from tare_model.errors import errors_in
from tare_model.workload import MAIN_IMAGE
from tare_runner.private_files import workloads_folder


class PrivateFolder:
    """The layers of all of a run's workloads. What several of them have is copied once."""

    def __init__(self, work: Path) -> None:
        # It is a temporary folder, on the same disk as the finished ones.
        self.work = work
        (work / "files").mkdir(mode=0o700)
        self.layers = Layers(work / "files", Allowance())
        self.copy_image = functools.cache(self.copy_only_image)
        self.copy_files = functools.cache(self.copy_and_digest)
        self.check_out = functools.cache(self.export)

    def open_archive(self, path: Path) -> Archive:
        zstd = nix.build('lab.pkgs.set "decompressor"') / "bin/zstd"
        return Archive(path, self.work / f"archive-{len(list(self.work.glob('archive-*')))}", zstd)

    def copy_only_image(self, source: Path | ImageName | Dockerfile, arch: str) -> CopiedImage:
        """`copy_image` is this, done once for each source."""
        if isinstance(source, Path):
            archive = self.open_archive(source)
            return archive.copy_image(choose_image(archive.list_images(), arch), self.layers)
        saved, origin = self.work / "saved.tar", ""
        if isinstance(source, Dockerfile):
            build_image(source, arch, saved)
        else:
            origin = save_image(source, arch, saved)
        image = replace(self.copy_only_image(saved, arch), origin=origin)
        saved.unlink()
        return image

    def copy_and_digest(self, source: Path, target: PurePosixPath, for_root: bool) -> tuple[str, str]:
        """Return the digests of the layer, and of its contents."""
        with errors_in(source):
            return self.layers.add_copy(source, target, for_root), digest_contents(source)

    def export(self, repository: Path, commit: str) -> Path:
        export_commit(repository, commit, self.work / commit)
        return self.work / commit

    def keep(self, copies: Sequence["PrivateCopy"]) -> list[str]:
        """Move the folder to where runs find it, and return the `files` of each workload."""
        texts = [json.dumps(copy.index, sort_keys=True) for copy in copies]
        folder = workloads_folder() / f"workload-{hashlib.sha256(''.join(texts).encode()).hexdigest()[:32]}"
        if folder.exists():
            folder.touch()
        else:
            for layer in list(self.layers.folder.iterdir()):
                # Another command in the same image must not take its space again.
                if earlier := next(workloads_folder().glob(f"workload-*/{layer.name}"), None):
                    layer.unlink()
                    layer.hardlink_to(earlier)
            for number, text in enumerate(texts):
                (self.layers.folder / f"{number}.json").write_text(text)
            self.layers.folder.rename(folder)
        return [f"{folder.name}/{number}.json" for number in range(len(copies))]


@dataclass
class PrivateCopy:
    """One workload's images."""

    folder: PrivateFolder
    index: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By what the user calls each image and folder, its digest.
    digests: dict[str, str] = field(default_factory=dict)
    # What becomes `PinnedWorkload.contents`.
    contents: dict[str, str] = field(default_factory=dict)
    # Those of a Compose file, with what their images add.
    containers: list[Container] = field(default_factory=list)

    def add_layers(self, image: str, digests: Iterable[str]) -> None:
        self.index.setdefault(image, {"layers": []})["layers"] += digests

    def record_contents(self, kind: str, digest: str) -> None:
        self.contents[kind] = hashlib.sha256((self.contents.get(kind, "") + digest).encode()).hexdigest()

    def add_image(self, name: str, image: CopiedImage) -> None:
        self.add_layers(name, image.layers)
        self.record_contents("image", image.digest)
        # An engine puts these folders outside its overlay.
        self.index[name]["config"] = {"Volumes": volumes} if (volumes := image.config.get("Volumes")) else {}

    def add_processes(self, image: str, processes: Mapping[str, Process]) -> None:
        files = {f".tare/{name}": process.encode() for name, process in processes.items()}
        self.add_layers(image, [self.folder.layers.add_files(files)])

    def add_setup(self, process: Process) -> None:
        """It runs in the layers so far. So workloads that differ only in their commands share what it makes."""
        self.add_processes(MAIN_IMAGE, {"setup": process})
        self.index[MAIN_IMAGE]["before_setup"] = len(self.index[MAIN_IMAGE]["layers"])

    def add_commit(self, repository: Path, commit: str, for_root: bool) -> None:
        files = self.folder.check_out(repository, commit)
        self.add_copy([MAIN_IMAGE], files, PurePosixPath(repository), for_root)
        self.digests[str(repository)] = self.digests.pop(str(files))

    def add_holes(self, folders: Iterable[Path]) -> None:
        """A layer fills the holes of a sparse file, so instruments/workloads/images.sh is told where to make them."""
        if names := [b"." + bytes(path) + b"\0" for folder in folders for path in list_sparse_files(folder)]:
            self.add_layers(MAIN_IMAGE, [self.folder.layers.add_files({".tare/sparse": b"".join(sorted(names))})])

    def add_copy(self, images: Iterable[str], source: Path, target: PurePosixPath, for_root: bool = False) -> None:
        digest, contents = self.folder.copy_files(source, target, for_root)
        self.record_contents("mounted files", contents)
        self.digests[str(source)] = f"sha256:{digest}"
        for image in images:
            self.add_layers(image, [digest])
