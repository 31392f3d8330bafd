"""The workload that --command or --image describes."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.workload.definition import Workload
from tare_model.benchmark import Better, Metric
from tare_model.errors import UsageError
from tare_model.request import Flags
from tare_model.settings import SETTINGS_BY_NAME

# A request records these as a pinned workload, and not one by one.
WORKLOAD_SETTINGS = [
    SETTINGS_BY_NAME[name] for name in ("command", "image", "metric", "workdir", "unit", "better", "packages", "mount")
]


def has_workload_flags(flags: Flags) -> bool:
    return any(getattr(flags, setting.name) for setting in WORKLOAD_SETTINGS)


def record_flags(flags: Flags) -> list[str]:
    arguments = []
    for setting in WORKLOAD_SETTINGS:
        value = getattr(flags, setting.name)
        arguments += [setting.as_argument(item) for item in (value if setting.repeats else [value]) if item]
    return arguments


def restore_flags(flags: Flags, arguments: Iterable[str]) -> Flags:
    """Return the flags, with what `record_flags` gave in place of those that are not set."""
    recorded = [argument.partition("=") for argument in arguments]
    restored: dict[str, Any] = {}
    for setting in WORKLOAD_SETTINGS:
        values = [setting.parse(text) for flag, _, text in recorded if flag == setting.flag]
        if values and not getattr(flags, setting.name):
            restored[setting.name] = values if setting.repeats else values[0]
    return replace(flags, **restored)


def read_workload_flags(flags: Flags) -> Workload | None:
    has_workload = flags.command is not None or flags.image is not None
    details = {"--with": flags.packages, "--mount": flags.mount, "--metric": flags.metric, "--workdir": flags.workdir}
    if not has_workload and (stray := [flag for flag, value in details.items() if value]):
        raise UsageError(f"{stray[0]} needs --command or --image")
    if flags.command is not None and not flags.command.strip():
        raise UsageError("--command is empty")
    if (flags.metric is None) != (flags.better is None) or (flags.unit and flags.metric is None):
        raise UsageError("--metric and --better go together, and --unit needs both")
    if not has_workload:
        return None
    flags = resolve_paths(flags)
    return Workload(
        image=flags.image,
        packages=flags.packages,
        mounts=flags.mount,
        metrics=define_metrics(flags),
        command=flags.command,
        pattern=flags.metric,
        workdir=flags.workdir,
        flags=record_flags(flags),
    )


def resolve_paths(flags: Flags) -> Flags:
    """Return flags that mean the same in any folder, with one package in each item."""
    mounts, here = [folder.resolve() for folder in flags.mount], Path.cwd()
    default_workdir = here if any(map(here.is_relative_to, mounts)) else None
    return replace(
        flags,
        image=flags.image.absolute() if flags.image else None,
        packages=[name.strip() for names in flags.packages for name in names.split(",")],
        mount=mounts,
        workdir=here / flags.workdir if flags.workdir else default_workdir,
    )


def define_metrics(flags: Flags) -> dict[str, Metric]:
    if flags.metric is None or flags.better is None:
        return {"time": Metric("s", Better.LOWER)}
    try:
        groups = re.compile(flags.metric).groups
    except re.error as error:
        raise UsageError(f"--metric is no regular expression: {error}") from None
    if groups != 1:
        raise UsageError("--metric needs one group in brackets around the number, as in 'score: (\\S+)'")
    return {"value": Metric(flags.unit or "", Better(flags.better))}
