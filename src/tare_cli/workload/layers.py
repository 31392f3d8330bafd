"""Applies an image's layers to a folder, as a container engine does, and never writes outside it."""

import os
import shutil
import tarfile
from pathlib import Path, PurePosixPath

from tare_model.errors import UsageError

WHITEOUT, OPAQUE = ".wh.", ".wh..wh..opq"
MOST_LINKS = 40


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


class Unpacker:
    """Applies one layer. It remembers what that layer wrote, which its own whiteouts must not hide."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.written: set[Path] = set()

    def locate(self, name: str) -> Path:
        """Return where a name lies. Links in its folders are followed as they would be inside the container."""
        if ".." in (parts := PurePosixPath("/", name).parts[1:]):
            raise UsageError(f"it is damaged: the name {name} leads outside the image")
        folder, rest, links = self.root, list(parts[:-1]), 0
        while rest:
            part = rest.pop(0)
            if part == "..":
                folder = folder if folder == self.root else folder.parent
            elif (folder / part).is_symlink():
                if (links := links + 1) > MOST_LINKS:
                    raise UsageError(f"it is damaged: the links on the way to {name} go round")
                target = os.readlink(folder / part)
                folder = self.root if target.startswith("/") else folder
                rest[:0] = [step for step in target.split("/") if step not in ("", ".")]
            else:
                folder /= part
                if folder.exists() and not folder.is_dir():
                    raise UsageError(f"it is damaged: {name} lies inside a file")
        return folder / parts[-1] if parts else folder

    def hide(self, path: Path) -> None:
        """Remove what the layers below have put there."""
        if path not in self.written:
            remove(path)
        elif path.is_dir() and not path.is_symlink():
            for child in path.iterdir():
                self.hide(child)

    def apply(self, layer: tarfile.TarFile) -> None:
        for member in layer:
            if (path := self.locate(member.name)) == self.root:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            self.written.update(path.parents)
            if path.name == OPAQUE:
                self.hide(path.parent)
            elif path.name.startswith(WHITEOUT):
                if (hidden := path.name.removeprefix(WHITEOUT)) in ("", ".", ".."):
                    raise UsageError(f"it is damaged: {member.name} hides no file")
                self.hide(path.with_name(hidden))
            else:
                self.write(layer, member, path)
                self.written.add(path)

    def write(self, layer: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
        """Devices and pipes are left out, since the engines bring their own."""
        if not (member.isdir() and path.is_dir() and not path.is_symlink()):
            remove(path)
        if member.isdir():
            path.mkdir(exist_ok=True)
        elif member.issym():
            path.symlink_to(member.linkname)
        elif member.islnk():
            original = self.locate(member.linkname)
            if not (original.is_symlink() or original.is_file()):
                raise UsageError(f"it is damaged: {member.name} is a link to {member.linkname}, which it lacks")
            os.link(original, path, follow_symlinks=False)
        elif member.isfile() and (source := layer.extractfile(member)):
            with path.open("xb") as file:
                shutil.copyfileobj(source, file)
            path.chmod(0o755 if member.mode & 0o111 else 0o644)
