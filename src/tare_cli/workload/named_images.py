"""Turns the name of an image into an archive: from the user's own Docker or Podman, or else from a registry."""

import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Sequence
from pathlib import Path

from tare_cli import temporary
from tare_cli.backend import nix
from tare_cli.workload.layers import Allowance
from tare_model.errors import UsageError

ENGINES = ("docker", "podman")
# An engine or a registry that takes longer to say whether it has an image counts as not answering.
ANSWER_SECONDS = 60
ARCHIVE_SUFFIX = re.compile(r"\.(tar|tgz|txz|gz|xz|zst|bz2|zip|oci|img|sif)$", re.IGNORECASE)
# The grammar of references in the OCI distribution specification, with Docker's rule for what is a host.
REFERENCE = re.compile(
    r"(?:(?P<host>localhost|[\w-]+(?:\.[\w-]+)+|[\w.-]+:\d+)/)?(?P<path>[a-z0-9][a-z0-9._/-]{0,254})"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?:@(?P<digest>sha256:[0-9a-f]{64}))?",
    re.ASCII,
)


class ImageName(str):
    """Such as redis:7, ghcr.io/me/app@sha256:..., or the ID of a local image."""

    @property
    def name(self) -> str:
        return str(self)

    @property
    def parts(self) -> re.Match[str]:
        if not (parts := REFERENCE.fullmatch(self)):
            raise UsageError(f"{self.name!r:.80} is not the name of an image")
        return parts

    @property
    def registry(self) -> str:
        return self.parts["host"] or "docker.io"

    @property
    def repository(self) -> str:
        return f"{self.registry}/{self.parts['path']}"

    @property
    def could_be_a_file(self) -> bool:
        return not (self.parts["tag"] or self.parts["digest"])


def read_image(given: Path | str, folder: Path) -> Path | ImageName:
    """Return the archive that the text names, counted from the folder, or else the name of an image."""
    if isinstance(given, ImageName):
        return given
    text, path = str(given), folder / given
    is_in_a_folder = "/" in text and os.path.isdir(folder / text.partition("/")[0])
    is_file = os.path.isfile(path) or ARCHIVE_SUFFIX.search(text) or (is_in_a_folder and ":" not in text)
    name = text.removeprefix("docker://")
    return path if isinstance(given, Path) or is_file or not REFERENCE.fullmatch(name) else ImageName(name)


def call(command: Sequence[str | Path], limit: float | None = None, **variables: str) -> tuple[bool, str]:
    """Return whether it worked, and then its output. If it did not, return its last words."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | variables,
            timeout=limit,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False, f"no answer in {limit:g} s"
    return (False, done.stderr.strip().rpartition("\n")[2][-400:]) if done.returncode else (True, done.stdout.strip())


def find_in_engines(name: ImageName, arch: str) -> tuple[tuple[str, str] | None, str]:
    """Return the user's engine that has the image and its ID there, if one does, and what the others said."""
    answers = []
    for engine in filter(shutil.which, ENGINES):
        has_it, said = call([engine, "image", "inspect", "--format={{.Architecture}} {{.Id}}", name], ANSWER_SECONDS)
        kind, _, identifier = said.partition(" ")
        if has_it and kind == arch:
            return (engine, identifier), ""
        answers.append(f"{engine} has it only for {kind}" if has_it else f'{engine} says "{said}"')
    return None, "; ".join(answers) or "there is no docker or podman on the PATH"


@functools.cache
def require_meant_as_name(name: ImageName, arch: str) -> None:
    """Refuse what may be a mistyped file name, before it is sent anywhere."""
    if name.could_be_a_file:
        found, answers = find_in_engines(name, arch)
        if not found:
            raise UsageError(
                f"{name} is neither a file nor a local image: {answers}. "
                f"To fetch it from {name.registry}, give its tag, as in {name}:latest"
            )


def require_registry(name: ImageName, answers: str) -> None:
    # Podman gives this prefix to the images that it has built.
    if name.registry == "localhost":
        raise UsageError(f"{name} is no local image: {answers}")


def keeping_cache_in(folder: Path) -> dict[str, str]:
    """Return variables for skopeo and buildah. Without the first, root's cache would be under /var/lib."""
    return {"_CONTAINERS_ROOTLESS_UID": str(os.getuid() or 1), "XDG_DATA_HOME": str(folder)}


def ask_registry(name: ImageName, arch: str, work: Path, verb: str, *arguments: str) -> str:
    """Run skopeo, which finds the user's logins and certificates where Docker and Podman keep them."""
    digest, tag = name.parts["digest"], name.parts["tag"] or "latest"
    source = f"docker://{name.repository}{f'@{digest}' if digest else f':{tag}'}"
    # As for Docker, a registry on this machine needs no TLS.
    is_loopback = re.fullmatch(r"(localhost|127(\.\d+){3})(:\d+)?", name.registry)
    tls = [f"--{'src-' if verb == 'copy' else ''}tls-verify=false"] if is_loopback else []
    # Podman's package brings the policy for signatures, and skopeo will not start without one.
    policies = ["/etc/containers/policy.json", os.path.expanduser("~/.config/containers/policy.json")]
    policy = [] if any(map(os.path.exists, policies)) else ["--insecure-policy"]
    skopeo = nix.build('lab.pkgs.set "skopeo"') / "bin/skopeo"
    command = [str(skopeo), *policy, f"--override-arch={arch}", f"--tmpdir={work}", verb, *tls, source, *arguments]
    worked, said = call(command, None if verb == "copy" else ANSWER_SECONDS, **keeping_cache_in(work))
    if not worked:
        reason = said.rpartition(' msg="')[2].removesuffix('"').replace('\\"', '"')
        raise UsageError(f"it could not be had from {name.registry}: {reason}")
    return said


def require_image(name: ImageName, arch: str) -> None:
    """Refuse an image that is nowhere to be had. Only its manifest is fetched."""
    found, answers = find_in_engines(name, arch)
    if not found:
        require_registry(name, answers)
        with temporary.folder() as work:
            ask_registry(name, arch, work, "inspect", "--raw")


def fetch_image(name: ImageName, arch: str, archive: Path) -> str:
    """Return its name with its digest. Unlike skopeo's archives, its plain folder has the image's bytes unchanged."""
    with temporary.folder(archive.parent) as work:
        ask_registry(name, arch, work, "copy", f"dir:{(folder := work / 'image')}")
        manifest = json.loads(text := (folder / "manifest.json").read_bytes())
        if "config" not in manifest:
            raise UsageError("it has the image format that Docker gave up in 2016. Build it again")
        Allowance().spend(sum(each["size"] for each in manifest["layers"]))
        config, *layers = (each["digest"].partition(":")[2] for each in [manifest["config"], *manifest["layers"]])
        tags = [] if name.parts["digest"] else [f"{name.repository}:{name.parts['tag'] or 'latest'}"]
        (folder / "manifest.json").write_text(json.dumps([{"Config": config, "Layers": layers, "RepoTags": tags}]))
        with tarfile.open(archive, "w") as file:
            for member in dict.fromkeys(["manifest.json", config, *layers]):
                file.add(folder / member, member)
    return f"{name.repository}@sha256:{hashlib.sha256(text).hexdigest()}"


def save_local_image(engine: str, identifier: str, archive: Path) -> None:
    # A name with no tag would save every tag, and a Docker from a snap could not open the file itself.
    with archive.open("wb") as file:
        if subprocess.run([engine, "save", identifier], stdout=file, check=False).returncode:
            raise UsageError(f"{engine} could not save it; its reason is above")


def save_image(name: ImageName, arch: str, archive: Path) -> str:
    """Write an archive that holds that image alone. If it came from a registry, return its name with its digest."""
    found, answers = find_in_engines(name, arch)
    if found:
        print(f"tare: taking {name} from your {found[0]}", file=sys.stderr, flush=True)
        save_local_image(*found, archive)
        return ""
    require_registry(name, answers)
    print(f"tare: fetching {name} from {name.registry}, since {answers}", file=sys.stderr, flush=True)
    return fetch_image(name, arch, archive)
