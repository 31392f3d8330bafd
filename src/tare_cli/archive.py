"""`archive`: one tar with all that a study needs on a machine that has no Nix and no network."""

import argparse
import hashlib
import io
import os
import re
import shlex
import shutil
import sys
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from string import Template

from tare_cli import era, nix, planning, temporary
from tare_cli.catalog import Catalog, names
from tare_cli.main import command_line
from tare_model.errors import TareError, UsageError
from tare_runner.journal import require_creatable
from tare_runner.plan import Request

TOP = "tare-archive"
PIN = re.compile(r"(\.deb|\.orig\.tar\.\w+)\.drv$")
# What a checkout with no Git has beside its source.
NOT_SOURCE = re.compile(r"[.]git|results|result(-.*)?|.*[.]tar")
Contents = dict[str, Path | bytes]


def flags_of(given: argparse.Namespace) -> list[str]:
    flags = ("host", "era", "platforms", "benchmarks")
    return [f"--{name}={getattr(given, name)}" for name in flags if getattr(given, name) is not None]


def planned(given: argparse.Namespace) -> tuple[Catalog, Request]:
    """As `run` would have it for root, with every platform, whatever devices and machines that run will name."""
    run = command_line()[0].parse_args(["run", *flags_of(given), *(["--", given.study] if given.study else [])])
    catalog = era.catalog(run)
    catalog = replace(catalog, machine=replace(catalog.machine, root=True))
    study = catalog.study(argparse.Namespace(study="quick" if given.study is None else given.study, host=run.host))
    if "application" in study:
        raise UsageError(f"{given.study} runs an application of your own, whose files an archive cannot hold")
    if run.platforms is not None:
        study["platforms"], run.platforms = names(run.platforms, "platforms"), None
    return catalog, era.settled(catalog.request(run, study), run)


def derivations(catalog: Catalog, request: Request, image: bool) -> list[str]:
    platforms = planning.usable_platforms(catalog, request)
    choice = nix.choice(request, platforms, True)
    # `remote` holds the manifest, and what --ssh copies.
    wanted: list[tuple[str, object]] = [
        ("lab.commands.default", None),
        ("lab.hosts.${given.host}.remote given", choice),
    ]
    if request.scale == "smoke":
        wanted.append(("lab.hosts.${given.host}.smoke given", asdict(request) | {"paper": None}))
    if image:
        if request.era:
            raise UsageError(f"a host image holds only {era.DEFAULT}, so --with-image cannot go with --era")
        held = "with lab.hosts.${given.host}; (holding (light ++ given.benchmarks)).image"
        wanted.append((held, choice))
    return [nix.instantiate(function, argument) for function, argument in wanted]


def pins(wanted: list[str]) -> list[Path]:
    """Fetches each pinned file that a build from nothing reads. The seed comes whole, so its unpacker is left out."""
    needed = set(nix.output_of("nix-store", "--query", "--requisites", *wanted).split())
    seed = nix.instantiate("lab.pkgs.seed", None)
    unpacker = set(nix.output_of("nix-store", "--query", "--requisites", seed).split())
    unpacker -= set(nix.output_of("nix-store", "--query", "--references", seed).split())
    found = sorted(filter(PIN.search, needed - unpacker))
    nix.fetch(*found)
    files = [Path(path) for path in nix.output_of("nix-store", "--query", "--outputs", *found).split()]
    # A file that has rotted in the store would otherwise be packed with a checksum that fits it.
    nix.output_of("nix-store", "--verify-path", *files)
    return files


def tree(folder: Path, place: str) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        if path.is_symlink() or path.is_file():
            yield f"{place}/{path.relative_to(folder)}", path


def flake() -> Contents:
    if nix.evaluate("lab.roots != [ ]"):
        raise UsageError(
            "this Tare has definitions from another flake, which an archive cannot hold. "
            "Copy their folders into a checkout of Tare, and pack that."
        )
    return {name: path for name, path in tree(nix.source(), "flake") if not NOT_SOURCE.fullmatch(name.split("/")[1])}


def checksum(item: Path | bytes) -> str:
    return hashlib.sha256(item if isinstance(item, bytes) else item.read_bytes()).hexdigest()


def write(path: Path, contents: Mapping[str, Path | bytes]) -> None:
    """With no dates or owners, so that the same source gives the same bytes."""
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        for name, item in contents.items():
            member = tarfile.TarInfo(f"{TOP}/{name}")
            member.mtime = 1
            if isinstance(item, bytes):
                member.size = len(item)
                archive.addfile(member, io.BytesIO(item))
            elif item.is_symlink():
                member.type, member.linkname = tarfile.SYMTYPE, os.readlink(item)
                archive.addfile(member)
            else:
                member.size, member.mode = item.stat().st_size, 0o755 if item.stat().st_mode & 0o100 else 0o644
                with item.open("rb") as file:
                    archive.addfile(member, file)


def save(out: Path, contents: Contents) -> None:
    """The name appears only once the file is whole."""
    out.parent.mkdir(parents=True, exist_ok=True)
    size = sum(len(item) if isinstance(item, bytes) else item.lstat().st_size for item in contents.values())
    if size > (free := shutil.disk_usage(out.parent).free):
        raise TareError(f"the archive needs {size >> 20} MiB, and {out.parent} has {free >> 20} MiB free")
    with temporary.folder(out.parent) as folder:
        write(whole := Path(folder, "archive"), contents)
        with whole.open("rb") as file:
            os.fsync(file.fileno())
        require_new(out)
        whole.rename(out)


def require_new(out: Path) -> None:
    if os.path.lexists(out):
        raise UsageError(f"{out} exists and is never overwritten. Choose another --out.")
    if out.suffix in (".gz", ".tgz", ".xz", ".zst", ".bz2", ".zip"):
        raise UsageError(
            f"an archive is a plain tar, since its packages are compressed already. {out} is not so named."
        )
    require_creatable(out.parent)


def pack(given: argparse.Namespace) -> int:
    require_new(given.out)
    catalog, request = planned(given)
    source, own, revision = flake(), nix.source() / "pkgs/archive", planning.revision()
    files, tools = pins(derivations(catalog, request, given.with_image)), nix.build('lab.pkgs.set "archive-tools"')
    study = f"{request.study}.toml" if request.study_file else request.study
    words = [f"{TOP}/studies/{study}" if request.study_file else study, f"--host={request.host}", *flags_of(given)]
    command = shlex.join(["sudo", f"{TOP}/tare", "run", *dict.fromkeys(words)])
    facts = {"study": study, "host": request.host, "era": request.era or era.DEFAULT, "command": command}
    facts |= {"machine": os.uname().machine, "revision": revision or "unknown"}
    contents: Contents = {
        "README": Template((own / "README.txt").read_text()).substitute(facts).encode(),
        "tare": own / "start.sh",
        "facts": f"machine={facts['machine']}\ntools={tools}\nrevision={shlex.quote(revision)}\n".encode(),
        **({f"studies/{study}": request.study_file.encode()} if request.study_file else {}),
        **dict(tree(nix.build("lab.pkgs.seed"), "tare-seed")),
        **dict(tree(tools, "nix")),
        **source,
        **{f"pins/{path.name.partition('-')[2]}": path for path in files},
    }
    # A link is checked by what it leads to.
    listed = {name: item for name, item in contents.items() if isinstance(item, bytes) or item.is_file()}
    sums = "".join(f"{checksum(item)}  {name}\n" for name, item in listed.items())
    save(given.out, {"SHA256SUMS": sums.encode(), **contents})
    print(f"{given.out}: {len(files)} pinned files, {given.out.stat().st_size >> 20} MiB. To use it:", file=sys.stderr)
    print(f"tar -xf {shlex.quote(str(given.out))} && {command}")
    return 0
