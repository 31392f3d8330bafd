"""Writes the layers of a workload's images into a folder, each as a plain tar that is named by its digest."""

import contextlib
import hashlib
import io
import os
import shutil
import stat
import subprocess
import tarfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from tare_model.errors import UsageError

MOST_GIB = 32
BLOCK = 1 << 16


@dataclass
class Allowance:
    """Counts bytes by the sizes that files declare, so that too many are refused before they are read."""

    used: int = 0

    def spend(self, size: int) -> None:
        self.used += size
        if self.used > MOST_GIB << 30:
            raise UsageError(f"it holds more than {MOST_GIB} GiB of files, which is the limit for a workload")


@dataclass
class HashedFile:
    file: IO[bytes]

    def __post_init__(self) -> None:
        self.hash = hashlib.sha256()

    def write(self, data: bytes) -> int:
        self.hash.update(data)
        return self.file.write(data)


@dataclass
class Tee:
    source: IO[bytes]
    copy: HashedFile

    def read(self, size: int) -> bytes:
        self.copy.write(data := self.source.read(size))
        return data


@contextlib.contextmanager
def decompressed(path: Path, zstd: Path) -> Iterator[IO[bytes]]:
    """Yield the file's bytes. zstd also reads gzip and xz, and passes anything else on as it is."""
    command = [str(zstd), "--decompress", "--stdout", "--force", "--long=31"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with path.open("rb") as file, subprocess.Popen(command, stdin=file, **pipes) as process:  # type: ignore[call-overload]
        yield process.stdout
        while process.stdout.read(BLOCK):
            pass
        if process.wait():
            raise UsageError(f"it is damaged: {process.stderr.read().decode().rpartition(':')[2].strip()}")


def read_members(stream: IO[bytes] | Tee, mode: str = "r|") -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    """Yield each member of a tar with its contents, and keep none in memory."""
    with tarfile.open(fileobj=stream, mode=mode, bufsize=BLOCK) as archive:  # type: ignore[arg-type]
        while member := archive.next():
            yield member, archive.extractfile(member) if member.isfile() else None
            archive.members.clear()  # type: ignore[attr-defined]


def describe_folder(path: PurePosixPath | Path) -> tarfile.TarInfo:
    member = tarfile.TarInfo(str(path.relative_to("/")))
    member.type, member.mode = tarfile.DIRTYPE, 0o1777 if str(path) in ("/tmp", "/var/tmp") else 0o755
    return member


def list_sparse_files(folder: Path) -> Iterator[Path]:
    for path in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        if stat.S_ISREG((status := path.lstat()).st_mode) and status.st_blocks * 512 < status.st_size - BLOCK:
            # A filesystem that compresses also takes fewer blocks.
            with path.open("rb", buffering=0) as file:
                if file.seek(0, os.SEEK_HOLE) < status.st_size:
                    yield path


@dataclass
class Layers:
    folder: Path
    allowance: Allowance

    @contextlib.contextmanager
    def new_layer(self) -> Iterator[HashedFile]:
        with (path := self.folder / "unfinished").open("wb") as file:
            yield (layer := HashedFile(file))
        # The folder keeps others out, and an engine that has dropped root must be able to read its layers.
        path.chmod(0o644)
        path.rename(self.folder / layer.hash.hexdigest())

    def add_files(self, files: Mapping[str, bytes], modes: Mapping[str, int] | None = None) -> str:
        """Return the digest of a new layer with these files, which any user in the container can read.

        A name that ends in a slash is a folder.
        """
        with self.new_layer() as layer, tarfile.open(fileobj=layer, mode="w|") as archive:  # type: ignore[arg-type]
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                member.size, member.mode = len(data), (modes or {}).get(name, 0o644)
                member.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
                archive.addfile(member, io.BytesIO(data))
        return layer.hash.hexdigest()

    def add_copy(self, source: Path, target: PurePosixPath, for_root: bool) -> str:
        """Return the digest of a new layer with a file or folder at `target`, with its times, modes and owners.

        With `for_root`, the files of the folder's owner become root's.
        """
        self.require_room(source)
        top = source.stat()

        def adjust(member: tarfile.TarInfo) -> tarfile.TarInfo:
            if member.isdev() and not member.isfifo():
                raise UsageError(f"/{member.name} is a device, which cannot be copied for each platform")
            if PurePosixPath(member.name).name.startswith(".wh."):
                raise UsageError(f"/{member.name} cannot be copied, since .wh. marks a deleted file in an image")
            member.uname = member.gname = ""
            if for_root and member.uid == top.st_uid:
                member.uid = member.gid = 0
            archive.members.clear()  # type: ignore[attr-defined]
            return member

        with self.new_layer() as layer, tarfile.open(fileobj=layer, mode="w|", bufsize=BLOCK) as archive:  # type: ignore[arg-type]
            # A parent that is left out would hide the image's own behind one of another mode.
            for parent in reversed(target.parents[:-1]):
                archive.addfile(describe_folder(parent))
            archive.add(source, str(target.relative_to("/")), filter=adjust)
        return layer.hash.hexdigest()

    def complete_links(self, digest: str, targets: Collection[str], lower: Sequence[str]) -> str:
        """Return a layer that also holds the files of lower ones that it has hard links to, as overlayfs needs."""
        missing = set(targets)
        with self.new_layer() as layer:
            for below in reversed(lower):
                with tarfile.open(self.folder / below) as archive:
                    for member in archive:
                        name = os.path.normpath(member.name)
                        if name in missing and (contents := archive.extractfile(member)):
                            missing.remove(name)
                            member.type, member.size = tarfile.REGTYPE, contents.seek(0, os.SEEK_END)
                            contents.seek(0)
                            layer.write(member.tobuf())
                            shutil.copyfileobj(contents, layer)
                            layer.write(bytes(-member.size % tarfile.BLOCKSIZE))
            if missing:
                raise UsageError(f"it is damaged: it has a hard link to {min(missing)}, and no such file")
            with (self.folder / digest).open("rb") as rest:
                shutil.copyfileobj(rest, layer)
        return layer.hash.hexdigest()

    def require_room(self, source: Path) -> None:
        if self.folder.is_relative_to(source):
            raise UsageError(f"it holds {self.folder.parents[1]}, where Tare keeps its copy. Mount less")
        paths = (Path(parent, name) for parent, _, names in os.walk(source) for name in names)
        files = {each.st_ino: each for each in map(os.lstat, paths if source.is_dir() else [source])}
        size = sum(each.st_size for each in files.values() if stat.S_ISREG(each.st_mode))
        self.allowance.spend(size)
        if size > shutil.disk_usage(self.folder).free:
            raise UsageError(f"its {size >> 20} MiB do not fit in {self.folder.parents[1]}. XDG_STATE_HOME moves that")
