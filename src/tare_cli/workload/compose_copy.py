"""Puts each service's command, variables and bound files into private layers of its image."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from tare_cli.workload.compose import ComposeFile, Service
from tare_cli.workload.compose_images import copy_images
from tare_cli.workload.compose_networks import list_exposed
from tare_cli.workload.private_copy import PrivateCopy
from tare_cli.workload.process import Process
from tare_model.container import Container
from tare_model.errors import UsageError, errors_in
from tare_model.workload import MAIN_IMAGE


def define_processes(table: Mapping[str, Any], config: dict[str, Any]) -> dict[str, Process]:
    """Return the service's `command`, and its `health` check if it has one. The file outranks the image."""
    if table.get("entrypoint") is not None:
        config = config | {"Entrypoint": table["entrypoint"], "Cmd": []}
    if table.get("command"):
        config = config | {"Cmd": table["command"]}
    images = Process.of_image(config)
    variables = {name: value for name, value in table.get("environment", {}).items() if value is not None}
    process = replace(
        images,
        user=table.get("user", images.user),
        folder=table.get("working_dir", images.folder),
        environment=images.environment | variables,
    )
    if not process.after:
        raise UsageError("neither it nor its image has a command")
    health = table.get("healthcheck", {})
    kind, *words = health.get("test") or (config.get("Healthcheck") or {}).get("Test") or ["NONE"]
    if kind == "NONE" or health.get("disable"):
        return {"command": process}
    check = ["/bin/sh", "-c", *words] if kind == "CMD-SHELL" else words
    return {"command": process, "health": replace(process, after=check)}


def complete(service: Service, image: str, config: dict[str, Any], process: Process) -> Container:
    """Return it with what only its image tells."""
    public, table = service.public, service.table
    program = (table.get("command") or ["-"])[0]
    runs_as_built = table.get("entrypoint") is None and (
        program.startswith("-") or [program] == (config.get("Cmd") or [])[:1]
    )
    exposed = list_exposed(config.get("ExposedPorts") or []) if runs_as_built else []
    # Tare's first process could not change its user without capabilities, and would lose the added groups.
    needs_user = process.user and (table.get("cap_drop") or table.get("group_add"))
    options = [*public.options, *([f"--user={process.user}"] if needs_user else [])]
    return replace(public, image=image, listens=list(dict.fromkeys([*public.listens, *exposed])), options=options)


def copy_services(compose: ComposeFile, arch: str, copy: PrivateCopy) -> list[Container]:
    images, names = copy_images(compose, arch, copy.folder), dict[str, str]()
    containers, files = [], dict[str, dict[str, bytes]]()
    for service in compose.services:
        name, image = service.public.name, images[service.public.name]
        with errors_in(f"{compose.source}: {name}"):
            processes = define_processes(service.table, image.config)
            awaited = any(other.table["depends_on"].get(name) == "service_healthy" for other in compose.services)
            if awaited and "health" not in processes:
                raise UsageError("another service waits for it to be healthy, and it has no health check")
        if image.digest not in names:
            names[image.digest] = f"image{len(names)}" if names else MAIN_IMAGE
            copy.add_image(names[image.digest], image)
        containers.append(complete(service, shared := names[image.digest], image.config, processes["command"]))
        own = files.setdefault(shared, {})
        own |= {f".tare/services/{name}/{kind}": process.encode() for kind, process in processes.items()}
        own |= {path.lstrip("/"): text.encode(errors="surrogateescape") for path, text in service.texts.items()}
        copy.record_contents("services", repr([processes, list(service.copies), service.texts]))
        copy.digests[f"the image of {name}"] = image.digest
        for target, source in service.copies.items():
            copy.add_copy([shared], source, PurePosixPath(target))
    modes = {path.lstrip("/"): mode for service in compose.services for path, mode in service.modes.items()}
    for shared, own in files.items():
        copy.add_layers(shared, [copy.folder.layers.add_files(own, modes)])
    return containers
