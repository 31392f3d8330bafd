"""`--from-machine`: finds the folders that hold the user's programs. Platforms get those read-only, and not as copies.

The home folder is not among them. It starts empty, with only the toolchains in their usual places.
"""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tare_model.errors import UsageError
from tare_model.workload import PinnedWorkload

SYSTEM = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64", "opt", "var/lib/gems")]
STORE = Path("/nix/store")
# A platform has its own of these, and /etc is copied.
PLATFORMS_OWN = [Path("/", name) for name in ("dev", "etc", "proc", "scratch", "sys")]
TOO_WIDE = [Path("/", name) for name in ("", "home", "mnt", "nix", "run", "tmp", "var", "var/tmp")]
# Many programs keep their files in each of these, so none stands for one toolchain.
SHARED_IN_HOME = (".cache", ".config", ".local")
NPM_PACKAGES = ".npm/_cacache/content-v2"
# What toolchains load from the home folder, though no PATH leads there.
IN_HOME = (
    *(".cargo", ".rustup", "go/pkg/mod", NPM_PACKAGES, ".m2/repository"),
    *(".local/lib", ".local/share/gem", ".local/share/mise"),
)
# By the variables that move a toolchain, the part of that folder which it needs.
PLACES = {
    **dict.fromkeys(["CARGO_HOME", "RUSTUP_HOME", "GOROOT", "GOMODCACHE", "JAVA_HOME", "NVM_DIR", "GEM_HOME"], ""),
    **dict.fromkeys(["VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH"], ""),
    "GOPATH": "pkg/mod",
}
# No other variable is passed on, since it may be a secret that the command would print.
PASSED = (*PLACES, "LANG", "LC_ALL", "GOFLAGS", "GOTOOLCHAIN", "RUSTUP_TOOLCHAIN", "PYENV_VERSION")
PASSED += ("npm_config_registry", "NPM_CONFIG_REGISTRY")
# There is no network, and these would wait for one.
OFFLINE = {"npm_config_offline": "true", "CARGO_NET_OFFLINE": "true"}
# Its name among a pinned workload's `contents`.
PROGRAMS = "programs"


@dataclass(frozen=True)
class Toolchain:
    folders: list[Path]
    environment: dict[str, str]


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, folders))


def list_system_links() -> list[Path]:
    return [folder for folder in SYSTEM if folder.is_symlink() and folder.resolve().is_relative_to("/usr")]


def read_folders(text: str) -> list[Path]:
    return [Path(os.path.normpath(part)) for part in text.split(":") if part.startswith("/")]


def follow_links(folders: Iterable[Path]) -> set[Path]:
    """Return them with every folder that a link among their programs leads through."""
    found, waiting = set(), list(folders)
    while waiting:
        if (folder := waiting.pop()) in found or not os.access(folder, os.R_OK | os.X_OK) or not folder.is_dir():
            continue
        found.add(folder)
        waiting.append(real := folder.resolve())
        for link in (path for path in real.iterdir() if path.is_symlink()):
            if os.path.isfile(link) and os.access(link, os.X_OK):
                waiting.append(Path(os.path.normpath(real / link.readlink())).parent)
    return found


def find_installation(programs: Path, home: Path) -> Path:
    """Return the folder that also has the libraries of these programs."""
    if programs.is_relative_to(STORE):
        return STORE
    top = programs.relative_to(home).parts[0] if home in programs.parents else ""
    if top.startswith(".") and top not in SHARED_IN_HOME:
        return home / top
    is_shared = programs.parent in (home, *TOO_WIDE, *(home / name for name in SHARED_IN_HOME))
    return programs.parent if programs.name in ("bin", "sbin", "shims") and not is_shared else programs


def leave_out(folder: Path, writable: Collection[Path]) -> Iterator[Path]:
    """Yield the folder, or else those of its parts that would hide nothing writable."""
    if not any(each.is_relative_to(folder) for each in writable):
        yield folder
    elif folder not in writable:
        for part in sorted(filter(os.path.isdir, folder.iterdir())):
            yield from leave_out(part, writable)


def find_toolchain(variables: Mapping[str, str], copied: Sequence[Path]) -> Toolchain:
    """`copied` are the folders that the workload has its own copy of."""
    if not (path := variables.get("PATH")) or not (homes := read_folders(variables.get("HOME", ""))):
        raise UsageError("--from-machine takes your PATH and HOME, and one of them is not set")
    home = homes[0]
    wanted = {find_installation(folder, home) for folder in follow_links(read_folders(path))}
    named = [folder / part for name, part in PLACES.items() for folder in read_folders(variables.get(name, ""))]
    wanted |= {
        STORE if each.is_relative_to(STORE) else each for each in [*SYSTEM, *named, *map(home.joinpath, IN_HOME)]
    }
    present = [*copied, *PLATFORMS_OWN, *list_system_links()]
    usable = (each for each in wanted if os.path.isdir(each) and each not in TOO_WIDE and not is_within(each, present))
    # An engine's option for a mount cannot hold a colon or a dollar sign.
    parts = {part for each in usable for part in leave_out(each, [home, *copied]) if not re.search("[:$]", str(part))}
    passed = {name: variables[name] for name in PASSED if name in variables}
    return Toolchain(
        sorted(part for part in parts if parts.isdisjoint(part.parents)),
        OFFLINE | passed | {"PATH": path, "HOME": str(home)},
    )


def digest_programs(folders: Iterable[Path]) -> str:
    """Return what changes when a program or a system's library is replaced. No file is read, so it is quick."""
    patterns = ("*", "bin/*", "*/bin/*", "*/*/bin/*")
    files = [file for each in folders if each != STORE for pattern in patterns for file in sorted(each.glob(pattern))]
    programs = [file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)]
    states = ((file, file.stat()) for file in [*programs, *Path("/etc").glob("ld.so.cache")])
    return hashlib.sha256(
        ascii([(str(file), each.st_size, each.st_mtime) for file, each in states]).encode()
    ).hexdigest()


def has_same_programs(workload: PinnedWorkload) -> bool:
    folders = list(map(Path, workload.machine_folders))
    return not folders or (all(map(os.path.isdir, folders)) and digest_programs(folders) == workload.contents[PROGRAMS])
