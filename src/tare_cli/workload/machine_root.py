"""The layers of a `--from-machine` workload: the machine's settings, and the places where its folders are mounted."""

import os
import re
import stat
import tarfile
from dataclasses import replace
from pathlib import Path

from tare_cli.workload.layers import Layers, describe_folder
from tare_cli.workload.private_copy import PrivateCopy
from tare_cli.workload.process import Process
from tare_cli.workload.toolchain import NPM_PACKAGES, PROGRAMS, Toolchain, digest_programs, list_system_links
from tare_model.workload import MAIN_IMAGE


def give_to_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def add_public(archive: tarfile.TarFile, path: Path, layers: Layers) -> None:
    """Add what every user of the machine may read. That leaves out passwords and private keys."""
    status = path.lstat()
    needed = stat.S_IROTH | (stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else 0)
    is_plain = stat.S_IFMT(status.st_mode) in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK)
    if is_plain and status.st_mode & needed == needed and (path.is_symlink() or os.access(path, os.R_OK)):
        layers.allowance.spend(status.st_size)
        archive.add(path, recursive=False, filter=give_to_root)
        for inner in sorted(path.iterdir()) if stat.S_ISDIR(status.st_mode) else []:
            add_public(archive, inner, layers)


def write_layer(toolchain: Toolchain, layers: Layers) -> str:
    home = Path(toolchain.environment["HOME"])
    places = [Path("/var/tmp"), home, *toolchain.folders]
    with layers.new_layer() as layer, tarfile.open(fileobj=layer, mode="w|") as archive:  # type: ignore[arg-type]
        for path in [Path("/etc"), *list_system_links()]:
            add_public(archive, path, layers)
        for folder in sorted({each for place in places for each in (place, *place.parents)} - {Path("/")}):
            archive.addfile(describe_folder(folder))
        # npm rewrites the index of its cache at each look-up, and finds nothing if it cannot.
        if home / NPM_PACKAGES in places and (index := (home / NPM_PACKAGES).with_name("index-v5")).is_dir():
            archive.add(index, filter=give_to_root)
    return layer.hash.hexdigest()


def read_npm_registries(home: Path) -> dict[str, bytes]:
    """npm finds a package in its cache by the registry's address. The file's other lines may hold tokens."""
    file = home / ".npmrc"
    lines = re.findall(rb"(?m)^(?:@[\w.-]+:)?registry *=.*", file.read_bytes()) if os.access(file, os.R_OK) else []
    return {str(file.relative_to("/")): b"\n".join(lines)} if lines else {}


def add_machine(toolchain: Toolchain, nix_paths: list[str], has_setup: bool, copy: PrivateCopy) -> Process:
    """Return how a command starts in that root."""
    copy.add_layers(MAIN_IMAGE, [write_layer(toolchain, copy.folder.layers)])
    # What --setup makes depends on files that no layer holds, so no later run may take it over.
    files = {".tare/pinned": copy.folder.work.name.encode()} if has_setup else {}
    if files := files | read_npm_registries(Path(toolchain.environment["HOME"])):
        copy.add_layers(MAIN_IMAGE, [copy.folder.layers.add_files(files)])
    copy.contents[PROGRAMS] = digest_programs(toolchain.folders)
    process = Process.of_image({"Env": list(map("=".join, toolchain.environment.items()))}, nix_paths)
    return replace(process, folder="", read_only=list(map(str, toolchain.folders)))
