"""Builds an image from a Dockerfile, with the buildah of the lock. It needs no engine, and leaves nothing behind."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from tare_cli import temporary
from tare_cli.backend import nix
from tare_cli.workload.named_images import REFERENCE, ImageName, keeping_cache_in, save_image
from tare_model.errors import UsageError, errors_in
from tare_model.saved_text import decode_text
from tare_runner.machine.describe import has_all_users
from tare_runner.sandbox.images import ARCHITECTURES

MOST_BYTES = 1 << 20
# An instruction begins a line, unless the line before is continued.
START = r"(?im)(?<!\\\n)^[ \t]*"
FROM = re.compile(rf"{START}(FROM[ \t]+(?:--\S+[ \t]+)*)(\S+)((?:[ \t]+AS[ \t]+(\S+))?[ \t]*)$")
ARGUMENT = re.compile(rf"{START}ARG[ \t]+(\w+)=[\"']?([^\s\"']*)")
HEREDOC = re.compile(rf"{START}(?:RUN|COPY|ADD)[ \t][^\n'\"]*(?<![<\w])<<-?[\"']?[A-Za-z_]")
SETTINGS = {
    # It starts no network, and netavark would have to be installed all the same.
    "containers.conf": '[network]\nnetwork_backend = "cni"\n',
    "registries.conf": 'unqualified-search-registries = ["docker.io"]\n',
    "policy.json": json.dumps({"default": [{"type": "insecureAcceptAnything"}]}),
}
# buildah's helpers make a folder there, whatever their variables say. $0 is the program `mount`.
HIDE_RUN_FOLDERS = '[ ! -d /run/user ] || "$0" -t tmpfs user /run/user; exec "$@"'
ELSEWHERE = "build it with `docker build -t NAME`, and give --image NAME"


@dataclass(frozen=True)
class Dockerfile:
    file: Path
    # The folder that COPY reads from.
    context: Path
    # As --build-arg and --target of `docker build`.
    arguments: tuple[tuple[str, str], ...] = ()
    target: str = ""

    @classmethod
    def at(cls, path: Path) -> "Dockerfile":
        """A folder stands for the Dockerfile in it."""
        return cls(path / "Dockerfile", path) if path.is_dir() else cls(path, path.parent)

    def __str__(self) -> str:
        return str(self.file)

    @property
    def name(self) -> str:
        return self.file.name

    def moved(self, old: Path, new: Path) -> "Dockerfile":
        """Return the same file in another checkout of the repository."""
        return replace(self, file=new / self.file.relative_to(old), context=new / self.context.relative_to(old))

    def read(self) -> str:
        """Return its text, or refuse one that cannot be built."""
        if not self.file.is_file():
            raise UsageError("it is not a file")
        if self.file.stat().st_size > MOST_BYTES:
            raise UsageError("it is over 1 MiB, which is the most that Tare reads of a Dockerfile")
        text = decode_text(self.file.read_bytes())
        if not re.search(rf"{START}FROM\s", text):
            raise UsageError("it has no line that begins with FROM, so it is no Dockerfile")
        if HEREDOC.search(text):
            raise UsageError(f"it has a here-document, which Tare's buildah cannot read. So {ELSEWHERE}")
        return text


def require_buildable(dockerfile: Dockerfile, arch: str) -> None:
    with errors_in(dockerfile):
        if re.search(rf"{START}RUN\s", dockerfile.read()) and arch != ARCHITECTURES[os.uname().machine]:
            raise UsageError(f"it would be built here, where RUN cannot run programs for {arch}. So {ELSEWHERE}")


def replace_bases(text: str, arguments: dict[str, str], locate: Callable[[ImageName], str]) -> str:
    """Return the text with each base image's place for its name. buildah would not look in the user's Docker."""
    first = FROM.search(text)
    values = dict(ARGUMENT.findall(text[: first.start() if first else 0])) | arguments
    stages = {"scratch"}

    def rewrite(line: re.Match[str]) -> str:
        name = Template(line[2]).safe_substitute(values)
        is_image = name.lower() not in stages and REFERENCE.fullmatch(name)
        stages.add((line[4] or "scratch").lower())
        return line[1] + locate(ImageName(name)) + line[3] if is_image else line[0]

    return FROM.sub(rewrite, text)


def has_subordinate_users() -> bool:
    """Return whether buildah can make namespaces of its own, in which a build without root has more than one user."""
    return os.geteuid() != 0 and has_all_users() and bool(shutil.which("newuidmap"))


def run_buildah(work: Path, *arguments: str) -> int:
    buildah, namespaces = (nix.build(f'lab.pkgs.set "{name}"') / "bin" for name in ("buildah", "namespaces"))
    as_root = ["--map-root-user"] if os.geteuid() else []
    unshare = [str(namespaces / "unshare"), *as_root, "--mount", "--pid", "--kill-child", "--mount-proc"]
    private = [] if has_subordinate_users() else [*unshare, "sh", "-ec", HIDE_RUN_FOLDERS, str(namespaces / "mount")]
    if not has_subordinate_users() and (os.geteuid() or not has_all_users()):
        private.append(str(nix.build("lab.oneUser") / "bin/one-user"))
    # vfs works on every filesystem. A user with no subordinate IDs cannot give a file its owner.
    storage = ["--storage-driver=vfs", "--storage-opt=vfs.ignore_chown_errors=true"]
    places = [f"--root={work}/storage", f"--runroot={work}/run", f"--registries-conf={work}/registries.conf"]
    command = [namespaces / "setpriv", "--pdeathsig=KILL", *private, buildah / "buildah", *storage, *places, *arguments]
    folders = dict.fromkeys(["TMPDIR", "XDG_RUNTIME_DIR"], str(work)) | keeping_cache_in(work)
    variables = os.environ | folders | {"CONTAINERS_CONF": f"{work}/containers.conf"}
    return subprocess.call(list(map(str, command)), cwd=work, env=variables, stdin=subprocess.DEVNULL, stdout=2)


def build_image(dockerfile: Dockerfile, arch: str, archive: Path) -> None:
    """Write an archive that holds the built image alone."""
    print(f"tare: building {dockerfile}", file=sys.stderr, flush=True)
    with temporary.folder(archive.parent) as work:
        bases: dict[ImageName, Path] = {}

        def locate(name: ImageName) -> str:
            if name not in bases:
                bases[name] = work / f"base-{len(bases)}.tar"
                with errors_in(name):
                    save_image(name, arch, bases[name])
            # The path of the folder may have a space or a colon.
            return f"docker-archive:{bases[name].name}"

        text = replace_bases(dockerfile.read(), dict(dockerfile.arguments), locate)
        for name, content in (SETTINGS | {"Dockerfile": text}).items():
            (work / name).write_text(content)
        options = [
            *("--isolation=chroot", "--format=docker", "--identity-label=false", f"--platform=linux/{arch}"),
            *(f"--signature-policy={work}/policy.json", f"--cni-config-dir={work}", f"--file={work}/Dockerfile"),
            *(f"--ignorefile={file}" for file in [Path(f"{dockerfile.file}.dockerignore")] if file.is_file()),
            *(f"--build-arg={name}={value}" for name, value in dockerfile.arguments),
            *([f"--target={dockerfile.target}"] if dockerfile.target else []),
        ]
        try:
            status = run_buildah(work, "build", *options, "--tag=docker-archive:built.tar", str(dockerfile.context))
        finally:
            # Only buildah can remove the files that it has given to subordinate users.
            if has_subordinate_users():
                run_buildah(work, "unshare", "rm", "-rf", f"{work}/storage")
        if status:
            raise UsageError(f"it did not build; the reason is above. If it needs BuildKit, {ELSEWHERE}")
        (work / "built.tar").rename(archive)
