"""Reads the flags of neighbours. One of the user's own is a workload, which is pinned and built as any other."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tare_cli.request.study_file import ChosenStudy
from tare_cli.workload.command import read_workload_flags
from tare_cli.workload.definition import Workload
from tare_cli.workload.named_images import ImageName
from tare_cli.workload.versions import list_workloads
from tare_model.errors import UsageError, errors_in
from tare_model.flags import Flags
from tare_model.neighbour import NEIGHBOUR_SETTINGS
from tare_model.request import Request

# The flags that make a root. In a run of Tare's own benchmarks, they are for --neighbour-command.
ROOT_FLAGS = ("packages", "with_nix", "mount", "bind", "from_machine", "workdir", "env", "setup")


def without_neighbours_root(flags: Flags, study: ChosenStudy) -> Flags:
    """Leave out the flags that make a root, if only the neighbour's command has that root."""
    has_workload = flags.command or flags.image_count or flags.names_images or study.workload
    if has_workload or flags.neighbour_image or not flags.neighbour_command:
        return flags
    return replace(flags, **{name: getattr(Flags(), name) for name in ROOT_FLAGS})


def choose_neighbours(typed: Flags, filled: Flags, study: ChosenStudy) -> Flags:
    """`filled` also has the keys of the study file. Add the study's own neighbours, or for --without, keep none."""
    if "neighbour" not in (typed.without or []):
        return filled if filled.has_neighbours else replace(filled, neighbour=study.definition.neighbour)
    filled = filled if typed.neighbour_command else without_neighbours_root(filled, study)
    return replace(filled, **{name: getattr(typed, name) for name in NEIGHBOUR_SETTINGS})


def define_in_root(command: str, flags: Flags, workloads: Mapping[str, Workload]) -> Workload:
    """It has the files of the first workload, unless that has several images."""
    first = next(iter(workloads.values()), None)
    if not first or first.compose:
        own = replace(Flags(command=[command]), **{name: getattr(flags, name) for name in ROOT_FLAGS if not first})
        (first,) = list_workloads(read_workload_flags(own), own).values()
    root = {name: getattr(first, name) for name in ("binds", "toolchain", "installables", "setup", "environment")}
    root |= {name: getattr(first, name) for name in ("image", "packages", "mounts", "repository", "commit", "workdir")}
    return Workload(command=command, metrics={}, **root)


def define_in_image(image: Path | str, command: str | None) -> Workload:
    with errors_in("--neighbour-image"):
        source: Path | ImageName = image if isinstance(image, Path) else ImageName(image)
        return Workload(image=source, command=command, packages=[], mounts=[], metrics={})


def define_own_neighbours(flags: Flags, workloads: Mapping[str, Workload]) -> dict[str, Workload]:
    """Return them by kind: command, command2 and so on, or for an image that runs its own command, image."""
    commands, images = flags.neighbour_command, flags.neighbour_image
    if not all(str(each).strip() for each in [*commands, *images]):
        raise UsageError("--neighbour-command or --neighbour-image is empty")
    if commands and len(images) not in (0, 1, len(commands)):
        raise UsageError(
            f"there are {len(commands)} of --neighbour-command and {len(images)} of --neighbour-image. "
            "Give one image for all the commands, or one for each"
        )
    if not commands:
        own = [define_in_image(image, None) for image in images]
    elif images:
        own = list(map(define_in_image, images * len(commands), commands))
    else:
        own = [define_in_root(command, flags, workloads) for command in commands]
    return {f"{'command' if commands else 'image'}{n if n > 1 else ''}": each for n, each in enumerate(own, 1)}


def list_neighbours(request: Request) -> list[str]:
    """Return each kind under each set of limits."""
    kinds, limits = [*request.variation.neighbour, *request.neighbours], request.variation.neighbour_limits
    if limits and not kinds:
        raise UsageError("--neighbour-limits needs --neighbour, --neighbour-command or --neighbour-image")
    return [f"{kind}:{each}" for kind in kinds for each in limits] or kinds


def describe_neighbours(request: Request) -> list[str]:
    if not (names := list(dict.fromkeys(case.neighbour for case in request.cases if case.neighbour))):
        return []
    which = f"each of these neighbours: {', '.join(names)}" if names[1:] else f"the {names[0]} neighbour"
    sentences = [f"Each platform is also measured beside {which}."]
    if request.tries_remedies:
        sentences.append("The remedies' fresh rounds run only where a neighbour surely has a cost.")
    return sentences
