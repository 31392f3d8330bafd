"""Copies programs out of Debian packages with the libraries that they load, and ties them to the store."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from bytecode import compile_tree
from debs import link, unpack


def patchelf(*arguments: str | Path) -> str:
    return subprocess.run(["patchelf", *arguments], capture_output=True, text=True, check=True).stdout.strip()


def needed(path: Path) -> list[str]:
    """The libraries that a file links to: none for a static program or any other file."""
    with path.open("rb") as file:
        header = file.read(18)
    if header[:4] != b"\x7fELF" or header[16] not in (2, 3):
        return []
    return subprocess.run(["patchelf", "--print-needed", path], capture_output=True, text=True).stdout.split()


class Relocation:
    def __init__(self, root: Path, out: Path, spec: dict[str, Any]) -> None:
        self.root, self.out, self.lib = root, out, out / "lib"
        self.loader = self.lib / spec["loader"]
        self.search = [root / "usr/lib" / spec["triplet"] / sub for sub in ("", "blas", "lapack")] + [root / "usr/lib"]
        self.lib.mkdir(parents=True)
        shutil.copy(self.search[0] / spec["loader"], self.loader)

    def copy(self, source: Path, target: Path) -> None:
        """Links are followed, since their targets may not be kept. A dangling one is dropped."""
        if source.is_dir():
            for child in sorted(source.iterdir()):
                self.copy(child, target / child.name)
        elif source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
            if names := needed(target):
                self.tie(source.resolve(), target, names)

    def tie(self, source: Path, target: Path, names: list[str]) -> None:
        own = [
            Path(entry.replace("$ORIGIN", str(source.parent))) if "$ORIGIN" in entry else self.root / entry.lstrip("/")
            for entry in patchelf("--print-rpath", target).split(":")
            if entry
        ]
        for name in names:
            self.add_library(name, own, str(source.relative_to(self.root)))
        # Without --no-default-lib the machine's own libraries would load in silence.
        patchelf("--set-rpath", self.lib, target)
        patchelf("--no-default-lib", target)
        if subprocess.run(["patchelf", "--print-interpreter", target], capture_output=True).returncode == 0:
            patchelf("--set-interpreter", self.loader, target)

    def add_library(self, name: str, first: list[Path], user: str) -> None:
        if (self.lib / name).exists():
            return
        found = next((folder / name for folder in first + self.search if (folder / name).exists()), None)
        if not found:
            raise SystemExit(f"{user} needs {name}, which none of its packages holds")
        self.copy(found, self.lib / name)

    def keep(self, pattern: str) -> None:
        matches = sorted(self.root.glob(pattern))
        if not matches:
            raise SystemExit(f"none of the packages holds {pattern}")
        for source in matches:
            self.copy(source, self.out / source.relative_to(self.root))


def main() -> None:
    spec = json.loads(Path(os.environ["specPath"]).read_text())
    root, out = Path("root").resolve(), Path(os.environ["out"])
    unpack(spec["debs"], root, spec["drop"])
    relocation = Relocation(root, out, spec)
    # glibc loads libgcc by name when a thread exits.
    for name in ["libgcc_s.so.1", *spec["libraries"]]:
        relocation.add_library(name, [], "the definition")
    for pattern in [*spec["programs"].values(), *spec["keep"], "usr/share/doc/*/copyright"]:
        relocation.keep(pattern)
    for name, path in spec["programs"].items():
        link(out, f"bin/{name}", path)
    for name, paths in spec["rehome"].items():
        for old in paths:
            text = (out / name).read_text()
            if old not in text:
                raise SystemExit(f"{name} does not mention {old}")
            (out / name).write_text(text.replace(old, f"{out}{old}"))
    if spec["bytecode"]:
        compile_tree(out)


main()
