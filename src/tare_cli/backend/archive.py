"""Packs one tar with all that a study needs on a machine that has no Nix and no network."""

import hashlib
import io
import os
import re
import shlex
import shutil
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template

from tare_cli import temporary
from tare_cli.backend import emulate, nix
from tare_cli.backend.manifests import manifest_argument
from tare_cli.backend.revision import current_revision
from tare_model.errors import TareError, UsageError
from tare_model.folders import require_creatable
from tare_model.platform import Platform
from tare_model.request import DEFAULT_ERA, Request

TOP_FOLDER = "tare-archive"
PIN = re.compile(r"(\.deb|\.orig\.tar\.\w+)\.drv$")
# A checkout with no Git has these beside its source.
NOT_SOURCE = re.compile(r"[.]git|results|result(-.*)?|.*[.]tar")
# By its name in the archive, a file to copy or the bytes themselves.
Contents = dict[str, Path | bytes]


def require_new(out: Path) -> None:
    if os.path.lexists(out):
        raise UsageError(f"{out} exists and is never overwritten. Choose another --out.")
    if out.suffix in (".gz", ".tgz", ".xz", ".zst", ".bz2", ".zip"):
        raise UsageError(
            f"an archive is a plain tar, since its packages are compressed already. {out} is not so named."
        )
    require_creatable(out.parent)


def study_name(request: Request) -> str:
    return f"{request.study}.toml" if request.study_file else request.study


def command_to_run(request: Request, arguments: Sequence[str]) -> str:
    """Return the command that runs the study once the archive is unpacked."""
    study = f"{TOP_FOLDER}/studies/{study_name(request)}" if request.study_file else request.study
    return shlex.join(["sudo", f"{TOP_FOLDER}/tare", "run", study, *arguments])


def pack(
    out: Path, request: Request, platforms: Sequence[Platform], command: str, with_image: bool, more: Contents
) -> int:
    """Write the archive, and return the number of pinned files in it."""
    source, templates, revision = list_source(), nix.source_tree() / "nix/pkgs/archive", current_revision()
    pins = fetch_pins(instantiate_needs(request, platforms, with_image))
    tools, architecture = nix.build('lab.pkgs.set "archive-tools"'), os.uname().machine
    readme = Template((templates / "README.txt").read_text()).substitute(
        study=study_name(request),
        host=request.host,
        era=request.era or DEFAULT_ERA,
        command=command,
        machine=architecture,
        revision=revision or "unknown",
    )
    contents: Contents = {
        "README": readme.encode(),
        "tare": templates / "start.sh",
        "facts": f"machine={architecture}\ntools={tools}\nrevision={shlex.quote(revision)}\n".encode(),
        **({f"studies/{study_name(request)}": request.study_file.encode()} if request.study_file else {}),
        **more,
        **dict(list_tree(nix.build("lab.pkgs.seed"), "tare-seed")),
        **dict(list_tree(tools, "nix")),
        **source,
        **{f"pins/{path.name.partition('-')[2]}": path for path in pins},
    }
    save(out, {"SHA256SUMS": list_checksums(contents).encode(), **contents})
    return len(pins)


def instantiate_needs(request: Request, platforms: Sequence[Platform], with_image: bool) -> list[str]:
    """Return the derivations that the other machine will have to build."""
    if with_image and request.era:
        raise UsageError(f"a host image holds only {DEFAULT_ERA}, so --with-image cannot go with --era")
    argument = manifest_argument(request, platforms, realtime_limit=True)
    # `remote` holds the manifest, and what --ssh copies.
    derivations = [
        nix.instantiate("lab.commands.default"),
        nix.instantiate("lab.hosts.${given.host}.remote given", argument),
    ]
    if request.scale == "smoke":
        derivations.append(nix.instantiate(emulate.SMOKE_EXPRESSION, emulate.smoke_argument(request)))
    if with_image:
        image = "with lab.hosts.${given.host}; (holding (light ++ given.benchmarks)).image"
        derivations.append(nix.instantiate(image, argument))
    return derivations


def fetch_pins(derivations: Sequence[str]) -> list[Path]:
    """Fetch each pinned file that a build from nothing reads. The seed comes whole, so its unpacker is left out."""
    seed = nix.instantiate("lab.pkgs.seed")
    unpacker = set(nix.query_store("--requisites", seed)) - set(nix.query_store("--references", seed))
    pins = sorted(filter(PIN.search, set(nix.query_store("--requisites", *derivations)) - unpacker))
    nix.fetch_pins(*pins)
    files = list(map(Path, nix.query_store("--outputs", *pins)))
    # A file that has rotted in the store would otherwise be packed with a checksum that fits it.
    nix.output_of("nix-store", "--verify-path", *files)
    return files


def list_tree(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        if path.is_symlink() or path.is_file():
            yield f"{prefix}/{path.relative_to(folder)}", path


def list_source() -> Contents:
    if nix.evaluate("lab.roots != [ ]"):
        raise UsageError(
            "this Tare has definitions from another flake, which an archive cannot hold. "
            "Copy their folders into a checkout of Tare, and pack that."
        )
    files = list_tree(nix.source_tree(), "flake")
    return {name: path for name, path in files if not NOT_SOURCE.fullmatch(name.split("/")[1])}


def list_checksums(contents: Contents) -> str:
    """Return what `sha256sum --check` reads. A link is checked by the file that it leads to."""
    return "".join(
        f"{hashlib.sha256(item if isinstance(item, bytes) else item.read_bytes()).hexdigest()}  {name}\n"
        for name, item in contents.items()
        if isinstance(item, bytes) or item.is_file()
    )


def write_tar(path: Path, contents: Contents) -> None:
    """Write it with no dates or owners, so that the same source gives the same bytes."""
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        for name, item in contents.items():
            member = tarfile.TarInfo(f"{TOP_FOLDER}/{name}")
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
    """Write the archive so that its name appears only once the file is whole."""
    out.parent.mkdir(parents=True, exist_ok=True)
    size = sum(len(item) if isinstance(item, bytes) else item.lstat().st_size for item in contents.values())
    if size > (free := shutil.disk_usage(out.parent).free):
        raise TareError(f"the archive needs {size >> 20} MiB, and {out.parent} has {free >> 20} MiB free")
    with temporary.folder(out.parent) as folder:
        unnamed = folder / "archive"
        write_tar(unnamed, contents)
        with unnamed.open("rb") as file:
            os.fsync(file.fileno())
        require_new(out)
        unnamed.rename(out)
