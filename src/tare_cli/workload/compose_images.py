"""Finds the image of each service: among the user's archives, by its Dockerfile, or by its name."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from tare_cli.backend import nix
from tare_cli.workload.compose import ComposeFile, Service
from tare_cli.workload.dockerfile import Dockerfile, require_buildable
from tare_cli.workload.image_archive import (
    MOST_JSON_BYTES,
    NAME_ANNOTATIONS,
    CopiedImage,
    choose_image,
    refusing_damage,
)
from tare_cli.workload.layers import decompressed, read_members
from tare_cli.workload.named_images import ImageName, require_image
from tare_cli.workload.private_copy import PrivateFolder
from tare_model.errors import UsageError, errors_in

# Keys of `build` that do not change what the image holds, or that Tare's builder follows.
BUILD_KEYS = {
    *("args", "cache_from", "cache_to", "context", "dockerfile", "labels", "network", "no_cache", "platforms"),
    *("pull", "shm_size", "tags", "target"),
}


def normalize_tag(tag: str) -> str:
    """Return a name without what an engine adds to a short one: its default registry, and the tag `latest`."""
    name = re.sub(r"^(localhost/|docker\.io/(library/)?)|@sha256:.*", "", tag)
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def list_tags(service: Service, project: str) -> list[str]:
    """A service that is built and has no `image` is named after its project, in one of two ways."""
    if "image" in service.table:
        return [normalize_tag(service.table["image"])]
    return [normalize_tag(f"{project}{joint}{service.table['x-service']}".lower()) for joint in "-_"]


def list_offered(archive: Path) -> Iterator[str]:
    """Yield the names of its images. Nothing is written, so a dry run can ask."""
    zstd = nix.build('lab.pkgs.set "decompressor"') / "bin/zstd"
    with errors_in(archive), refusing_damage(), decompressed(archive, zstd) as stream:
        for member, contents in read_members(stream, "r|*"):
            if contents and (name := os.path.normpath(member.name)) in ("manifest.json", "index.json"):
                listing = json.loads(contents.read(MOST_JSON_BYTES))
                for entry in listing if name == "manifest.json" else listing["manifests"]:
                    yield from entry.get("RepoTags") or []
                    yield from filter(None, map(entry.get("annotations", {}).get, NAME_ANNOTATIONS))


def find_source(service: Service) -> ImageName | Dockerfile:
    """Return where its image comes from if no archive has it."""
    if not (build := service.table.get("build")):
        return ImageName(service.table["image"])
    if unknown := sorted(build.keys() - BUILD_KEYS):
        raise UsageError(f"Tare cannot build it with {', '.join(unknown)}")
    arguments = tuple((name, value) for name, value in build.get("args", {}).items() if value is not None)
    context = Path(build["context"])
    return Dockerfile(context / build.get("dockerfile", "Dockerfile"), context, arguments, build.get("target", ""))


def require_startable(compose: ComposeFile, arch: str) -> None:
    """Refuse a file with all of its problems at once, among them the images that cannot be had."""
    offered = {normalize_tag(tag) for archive in dict.fromkeys(compose.archives) for tag in list_offered(archive)}
    # Of the services with one image, one that builds it comes last, and so speaks for all.
    services = sorted(compose.services, key=lambda each: "build" in each.table)
    wanted = ((list_tags(each, compose.project), each) for each in services)
    problems, lacking = list(dict.fromkeys(compose.problems)), []
    for name, service in {tags[0]: each for tags, each in wanted if offered.isdisjoint(tags)}.items():
        try:
            if isinstance(source := find_source(service), Dockerfile):
                require_buildable(source, arch)
            else:
                require_image(source, arch)
        except UsageError as error:
            problems.append(f"{service.table['x-service']}: no --image holds {name}, and {error}")
            lacking.append(name)
    if lacking:
        held = f"The archives hold {', '.join(sorted(offered)) or 'no image with a name'}. " if compose.archives else ""
        problems[-1] += f"\n{held}`docker save -o images.tar {' '.join(lacking)}` makes one for --image."
    if problems:
        raise UsageError(f"{compose.source} cannot be started:" + "".join(f"\n  {each}" for each in problems))


def copy_images(compose: ComposeFile, arch: str, folder: PrivateFolder) -> dict[str, CopiedImage]:
    """Return the image of each service, by the service's name."""
    found: dict[str, CopiedImage] = {}
    copied: dict[str, CopiedImage] = {}
    for path in dict.fromkeys(compose.archives):
        with errors_in(path):
            archive = folder.open_archive(path)
            tagged = [(image, set(map(normalize_tag, image.tags))) for image in archive.list_images()]
            for service in compose.services:
                wanted = list_tags(service, compose.project)
                if fitting := [image for image, tags in tagged if not tags.isdisjoint(wanted)]:
                    image = choose_image(fitting, arch)
                    if image.digest not in copied:
                        copied[image.digest] = archive.copy_image(image, folder.layers)
                    if found.setdefault(service.public.name, copied[image.digest]).digest != image.digest:
                        raise UsageError(f"another of the archives has a different image that is named {wanted[0]}")
    # A service may run the image that another one builds.
    builders = {list_tags(each, compose.project)[0]: each for each in compose.services if "build" in each.table}
    for service in (each for each in compose.services if each.public.name not in found):
        source = find_source(builders.get(list_tags(service, compose.project)[0], service))
        with errors_in(source):
            found[service.public.name] = folder.copy_image(source, arch)
    return found
