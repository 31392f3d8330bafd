"""The workload that --command, --image or --compose describes."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.workload.application import define_start_metrics
from tare_cli.workload.compose import ComposeFile, parse_project
from tare_cli.workload.compose_networks import list_moved
from tare_cli.workload.compose_parser import read_project
from tare_cli.workload.definition import Workload, anchor_installable
from tare_cli.workload.docker_run import hide_values, read_line
from tare_cli.workload.dockerfile import Dockerfile
from tare_cli.workload.http import hide_header
from tare_cli.workload.kubernetes_manifest import read_manifest
from tare_cli.workload.metrics import compile_number_pattern, define_printed_metric
from tare_cli.workload.named_images import ImageName, read_image
from tare_cli.workload.revisions import find_repository
from tare_cli.workload.service import declare_counts
from tare_cli.workload.toolchain import find_toolchain
from tare_cli.workload.versions import for_each_version, hide_value
from tare_model.benchmark import Better, Metric, Patterns
from tare_model.errors import UsageError, errors_in
from tare_model.flags import Flags
from tare_model.settings import HTTP_SETTINGS, SETTINGS_BY_NAME
from tare_model.workload import ServiceLoad
from tare_runner.machine.ulimits import read_ceilings

# A request records these as a pinned workload, and not one by one.
WORKLOAD_SETTINGS = [
    *(SETTINGS_BY_NAME[name] for name in ("command", "image", "compose", "load", "failures", "requests")),
    *(SETTINGS_BY_NAME[name] for name in ("manifest", "container")),
    *(SETTINGS_BY_NAME[name] for name in ("metric", "workdir", "unit", "better", "combine")),
    *(SETTINGS_BY_NAME[name] for name in ("packages", "with_nix", "mount", "bind", "from_machine", "dockerfile")),
    *(SETTINGS_BY_NAME[name] for name in ("revisions", "label", "setup", "prepare", "env")),
    *HTTP_SETTINGS,
]


def has_workload_flags(flags: Flags) -> bool:
    return any(getattr(flags, setting.name) for setting in WORKLOAD_SETTINGS)


def record_flags(flags: Flags) -> list[str]:
    flags = replace(flags, env=list(map(hide_value, flags.env)))
    flags = replace(
        flags, header=list(map(hide_header, flags.header)), container=flags.container and hide_values(flags.container)
    )
    values = ((setting, getattr(flags, setting.name)) for setting in WORKLOAD_SETTINGS)
    return [word for setting, value in values if value for word in setting.as_arguments(value)]


def restore_flags(flags: Flags, arguments: Iterable[str]) -> Flags:
    """Return the flags, with what `record_flags` gave in place of those that are not set."""
    recorded = [argument.partition("=") for argument in arguments]
    restored: dict[str, Any] = {}
    for setting in WORKLOAD_SETTINGS:
        values = [
            setting.parse(text) if setting.metavar else True for flag, _, text in recorded if flag == setting.flag
        ]
        is_replaced = setting.name in ("image", "dockerfile") and flags.image_count
        if values and not getattr(flags, setting.name) and not is_replaced:
            restored[setting.name] = values if setting.repeats else values[0]
    # Other versions need other names.
    if flags.revisions or flags.command[1:] or flags.image_count > 1:
        restored.pop("label", None)
    return replace(flags, **restored)


def read_workload_flags(flags: Flags) -> list[Workload]:
    """Return one for each version, or none if the flags describe no workload."""
    has_workload = bool(flags.command or flags.image_count or flags.names_images)
    if flags.revisions and (flags.names_images or not has_workload):
        raise UsageError("--revisions needs --command or --image, and no --compose")
    details = {
        "--with": flags.packages,
        "--with-nix": flags.with_nix,
        "--mount": flags.mount,
        "--bind": flags.bind,
        "--from-machine": flags.from_machine,
        "--metric": flags.metric,
        "--workdir": flags.workdir,
    }
    if not has_workload and (stray := [flag for flag, value in details.items() if value]):
        raise UsageError(f"{stray[0]} needs --command or --image")
    if flags.load is not None and not flags.names_images:
        raise UsageError("--load needs --compose. For a single server, a study file has [service] and [load]")
    if (flags.failures or flags.requests) and flags.load is None:
        raise UsageError("--failures and --requests need --load. In a study file they are keys of [load]")
    if bool(flags.metric) != bool(flags.better) or (flags.unit and not flags.metric):
        raise UsageError("--metric and --better go together, and --unit needs both")
    if flags.combine and not flags.metric:
        raise UsageError("--combine needs --metric")
    if not has_workload:
        return []
    if flags.names_images:
        given = [flag for flag, value in (details | {"--env": flags.env}).items() if value]
        return [read_compose_flags(flags, given)]
    return read_command_flags(flags)


def read_command_flags(flags: Flags) -> list[Workload]:
    repository = find_repository(flags.workdir) if flags.revisions and flags.workdir else None
    images: list[Path | ImageName | Dockerfile] = [ImageName(e) if isinstance(e, str) else e for e in flags.image]
    images += map(Dockerfile.at, flags.dockerfile)
    mounts, workdir = [*flags.mount, *flags.bind], flags.workdir
    if not (repository and any(file.is_relative_to(repository) for file in flags.dockerfile)):
        mounts = [*filter(None, [repository]), *mounts]
    elif workdir and workdir.is_relative_to(repository) and not any(map(workdir.is_relative_to, mounts)):
        # Each revision is built into an image, which says where its command starts.
        workdir = None
    toolchain = find_toolchain(os.environ, mounts) if flags.from_machine else None
    if repository and (outer := [folder for folder in mounts if folder in repository.parents]):
        raise UsageError(f"{outer[0]} holds the repository of --revisions, so its files would be in every revision")
    versions = zip(
        for_each_version(flags.command, "--command", flags),
        for_each_version(images, "--image", flags),
        for_each_version(flags.revisions, "--revisions", flags),
        strict=True,
    )
    return [
        Workload(
            image=image,
            installables=flags.with_nix,
            packages=flags.packages,
            mounts=mounts,
            binds=flags.bind,
            toolchain=toolchain,
            metrics=define_metrics(flags),
            command=command,
            repository=repository,
            commit=commit or "",
            patterns=Patterns(metrics=name_patterns(flags.metric)),
            workdir=workdir,
        )
        for command, image, commit in versions
    ]


def read_containers(flags: Flags) -> ComposeFile:
    if len(list(filter(None, [flags.compose, flags.manifest, flags.container]))) > 1:
        raise UsageError("give only one of --compose, --manifest and a `docker run` line")
    source = "the line" if flags.container else str(flags.manifest or flags.compose[0])
    if flags.container:
        with errors_in(source):
            project = read_line(flags.container, Path.cwd())
    else:
        project = read_manifest(flags.manifest) if flags.manifest else read_project(flags.compose)
    with errors_in(source):
        return parse_project(project, source, list(map(Path, flags.image)), {} if flags.ssh else read_ceilings())


def read_compose_flags(flags: Flags, details: list[str]) -> Workload:
    """`details` are the given flags that describe a command, which here is the load."""
    if flags.command:
        raise UsageError("--command cannot be added to --compose. --load runs a command against the services")
    if flags.bind or flags.from_machine or flags.dockerfile:
        raise UsageError(
            "a Compose file says what to mount and build, so it takes no --bind, --from-machine or --dockerfile"
        )
    if flags.load is None and details:
        raise UsageError(f"with --compose, {details[0]} is for the load generator, so it needs --load")
    if flags.load is not None and not flags.load.strip():
        raise UsageError("--load is empty")
    compose = read_containers(flags)
    if flags.load:
        require_inner_ports(flags.load, compose)
    return Workload(
        image=None,
        compose=compose,
        packages=[],
        installables=flags.with_nix,
        mounts=flags.mount,
        workdir=flags.workdir,
        metrics=define_metrics(flags)
        if flags.load
        else define_start_metrics([each.public.name for each in compose.services]),
        patterns=replace(declare_counts(flags.failures, flags.requests, "--"), metrics=name_patterns(flags.metric)),
        service=ServiceLoad(load=flags.load, packages=flags.packages) if flags.load else None,
        port=compose.port if flags.load else None,
    )


def require_inner_ports(load: str, compose: ComposeFile) -> None:
    """Refuse a load that would look for a service where `docker compose up` puts it."""
    if not compose.port and not compose.problems:
        raise UsageError(f"--load needs a service with `ports`, and {compose.source} has none")
    moved = {outer for service in compose.services for outer, _ in list_moved(service.table)}
    moved -= {outer for service in compose.services for outer in service.public.published.values()}
    if named := re.search("|".join([r"(localhost|127\.0\.0\.1):\d+", *(rf":{port}\b" for port in moved)]), load):
        raise UsageError(f"--load names {named[0]}. It finds the service at $TARE_HOST:$TARE_PORT, in single quotes")


def resolve_paths(flags: Flags, here: Path) -> Flags:
    """Return flags that mean the same in any folder, with one package in each item."""
    mounts, binds = ([(here / folder).resolve() for folder in folders] for folders in (flags.mount, flags.bind))
    default_workdir = here if flags.revisions or any(map(here.is_relative_to, mounts + binds)) else None
    return replace(
        flags,
        image=[read_image(image, here) for image in flags.image],
        neighbour_image=[read_image(image, here) for image in flags.neighbour_image],
        dockerfile=[Path(os.path.abspath(here / file)) for file in flags.dockerfile],
        compose=[here / file for file in flags.compose],
        manifest=flags.manifest and here / flags.manifest,
        with_nix=[anchor_installable(name, here) for name in flags.with_nix],
        packages=[name.strip() for names in flags.packages for name in names.split(",")],
        mount=mounts,
        body=f"@{here / flags.body[1:]}" if flags.body and flags.body.startswith("@") else flags.body,
        bind=binds,
        workdir=here / flags.workdir if flags.workdir else default_workdir,
    )


def name_patterns(patterns: list[str]) -> dict[str, str]:
    """A lone metric is `value`. Several are named by their groups, as in (?P<name>...), or else value, value2..."""
    named: dict[str, str] = {}
    for number, pattern in enumerate(patterns, 1):
        groups = compile_number_pattern(pattern, "--metric").groupindex
        name = next(iter(groups)) if groups and len(patterns) > 1 else f"value{number if named else ''}"
        if name in named:
            raise UsageError(f"two of --metric are named {name}")
        named[name] = pattern
    return named


def one_for_each(values: list[str], count: int, flag: str) -> list[str]:
    if len(values) not in (1, count):
        raise UsageError(
            f"there are {count} of --metric and {len(values)} of {flag}. Give one for all, or one for each"
        )
    return values * count if len(values) == 1 else values


def define_metrics(flags: Flags) -> dict[str, Metric]:
    if not (patterns := name_patterns(flags.metric)):
        return {"time": Metric("s", Better.LOWER)}
    units = one_for_each(flags.unit or [""], len(patterns), "--unit")
    directions = one_for_each(flags.better, len(patterns), "--better")
    ways = one_for_each(flags.combine or [""], len(patterns), "--combine")
    described = zip(patterns, patterns.values(), units, directions, ways, strict=True)
    return {each[0]: define_printed_metric(*each) for each in described}
