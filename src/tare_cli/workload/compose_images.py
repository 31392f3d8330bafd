"""Finds the image of each service of a Compose file among the user's archives, and says how the service starts."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from tare_cli.workload.compose import ComposeFile, Service, list_conditions
from tare_cli.workload.image_archive import CopiedImage, choose_image
from tare_cli.workload.private_copy import PrivateCopy
from tare_cli.workload.process import Process
from tare_model.errors import UsageError, errors_in


def normalize_tag(tag: str) -> str:
    """Return a name without what an engine adds to a short one: its default registry, and the tag `latest`."""
    name = re.sub(r"^(localhost/|docker\.io/(library/)?)|@sha256:.*", "", tag)
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def list_tags(service: Service, project: str) -> list[str]:
    """A service that is built and has no `image` is named after its project, in one of two ways."""
    if "image" in service.table:
        return [normalize_tag(service.table["image"])]
    return [normalize_tag(f"{project}{joint}{service.public.name}".lower()) for joint in "-_"]


def split_command(command: str | list[str] | None) -> list[str]:
    try:
        return shlex.split(command) if isinstance(command, str) else list(map(str, command or []))
    except ValueError as error:
        raise UsageError(f"its command cannot be split into words: {str(error).lower()}") from None


def define_processes(table: Mapping[str, Any], config: dict[str, Any]) -> dict[str, Process]:
    """Return the service's `command`, and its `health` check if it has one. The file outranks the image."""
    if table.get("entrypoint") is not None:
        config = config | {"Entrypoint": split_command(table["entrypoint"]), "Cmd": []}
    if table.get("command") is not None:
        config = config | {"Cmd": split_command(table["command"])}
    images = Process.of_image(config)
    variables = {name: str(value) for name, value in table.get("environment", {}).items() if value is not None}
    process = replace(
        images,
        user=str(table.get("user", images.user)),
        folder=table.get("working_dir", images.folder),
        environment=images.environment | variables,
    )
    if not process.after:
        raise UsageError("neither it nor its image has a command")
    kind, *words = table.get("healthcheck", {}).get("test") or (config.get("Healthcheck") or {}).get("Test") or ["NONE"]
    if kind == "NONE":
        return {"command": process}
    check = ["/bin/sh", "-c", *words] if kind == "CMD-SHELL" else words
    return {"command": process, "health": replace(process, after=check)}


def copy_images(compose: ComposeFile, arch: str, copy: PrivateCopy) -> dict[str, CopiedImage]:
    """Return the image of each service, by the service's name."""
    found: dict[str, CopiedImage] = {}
    copied: dict[str, CopiedImage] = {}
    offered: set[str] = set()
    for path in dict.fromkeys(compose.archives):
        with errors_in(path):
            archive = copy.folder.open_archive(path)
            tagged = [(image, set(map(normalize_tag, image.tags))) for image in archive.list_images()]
            offered = offered.union(*(tags for _, tags in tagged))
            for service in compose.services:
                wanted = list_tags(service, compose.project)
                if fitting := [image for image, tags in tagged if not tags.isdisjoint(wanted)]:
                    image = choose_image(fitting, arch)
                    if image.digest not in copied:
                        copied[image.digest] = archive.copy_image(image, copy.folder.layers)
                    if found.setdefault(service.public.name, copied[image.digest]).digest != image.digest:
                        raise UsageError(f"another of the archives has a different image that is named {wanted[0]}")
    if lacking := [list_tags(each, compose.project)[0] for each in compose.services if each.public.name not in found]:
        names = " ".join(dict.fromkeys(lacking))
        raise UsageError(
            f"no --image holds {names}. They hold {', '.join(sorted(offered)) or 'no image with a name'}. "
            f"`docker save -o images.tar {names}` makes an archive."
        )
    return found


def copy_services(compose: ComposeFile, arch: str, copy: PrivateCopy) -> None:
    images = copy_images(compose, arch, copy)
    for service in compose.services:
        name, image = service.public.name, images[service.public.name]
        with errors_in(f"{compose.path}: services.{name}"):
            processes = define_processes(service.table, image.config)
            awaited = any(list_conditions(other.table).get(name) == "service_healthy" for other in compose.services)
            if awaited and "health" not in processes:
                raise UsageError("another service waits for it to be healthy, and it has no health check")
        copy.add_image(service.public.image, image)
        copy.add_processes(service.public.image, processes)
        copy.record_contents("services", repr([processes, list(service.copies)]))
        copy.digests[f"the image of {name}"] = image.digest
        for target, source in service.copies.items():
            copy.add_copy([service.public.image], source, PurePosixPath(target))
