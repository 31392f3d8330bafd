"""The workload that --command or --image describes."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.workload.definition import Workload, anchor_installable
from tare_cli.workload.metrics import compile_number_pattern
from tare_model.benchmark import Better, Metric
from tare_model.errors import UsageError
from tare_model.request import Flags
from tare_model.settings import SETTINGS_BY_NAME

# A request records these as a pinned workload, and not one by one.
WORKLOAD_SETTINGS = [
    SETTINGS_BY_NAME[name]
    for name in ("command", "image", "metric", "workdir", "unit", "better", "packages", "with_nix", "mount")
]


def has_workload_flags(flags: Flags) -> bool:
    return any(getattr(flags, setting.name) for setting in WORKLOAD_SETTINGS)


def record_flags(flags: Flags) -> list[str]:
    arguments = []
    for setting in WORKLOAD_SETTINGS:
        value = getattr(flags, setting.name)
        arguments += [setting.as_argument(item) for item in (value if setting.repeats else filter(None, [value]))]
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
    has_workload = flags.command is not None or bool(flags.image)
    details = {
        "--with": flags.packages,
        "--with-nix": flags.with_nix,
        "--mount": flags.mount,
        "--metric": flags.metric,
        "--workdir": flags.workdir,
    }
    if not has_workload and (stray := [flag for flag, value in details.items() if value]):
        raise UsageError(f"{stray[0]} needs --command or --image")
    if len(flags.image) > 1:
        raise UsageError("--image was given twice, and a command runs in one image. Give each a run of its own")
    if flags.command is not None and not flags.command.strip():
        raise UsageError("--command is empty")
    if bool(flags.metric) != bool(flags.better) or (flags.unit and not flags.metric):
        raise UsageError("--metric and --better go together, and --unit needs both")
    if not has_workload:
        return None
    flags = resolve_paths(flags)
    lone_pattern = flags.metric[0] if flags.metric else None
    return Workload(
        image=next(iter(flags.image), None),
        installables=flags.with_nix,
        packages=flags.packages,
        mounts=flags.mount,
        metrics=define_metrics(flags),
        command=flags.command,
        pattern=name_patterns(flags.metric) if len(flags.metric) > 1 else lone_pattern,
        workdir=flags.workdir,
        flags=record_flags(flags),
    )


def resolve_paths(flags: Flags) -> Flags:
    """Return flags that mean the same in any folder, with one package in each item."""
    mounts, here = [folder.resolve() for folder in flags.mount], Path.cwd()
    default_workdir = here if any(map(here.is_relative_to, mounts)) else None
    return replace(
        flags,
        image=[image.absolute() for image in flags.image],
        with_nix=[anchor_installable(name, here) for name in flags.with_nix],
        packages=[name.strip() for names in flags.packages for name in names.split(",")],
        mount=mounts,
        workdir=here / flags.workdir if flags.workdir else default_workdir,
    )


def name_patterns(patterns: list[str]) -> dict[str, str]:
    """Several metrics are named by their groups, as in (?P<name>...), or else value, value2 and so on."""
    named: dict[str, str] = {}
    for number, pattern in enumerate(patterns, 1):
        groups = compile_number_pattern(pattern, "--metric").groupindex
        # A lone one is `value` whatever its group is called, as in the first release.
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
    if not (names := list(name_patterns(flags.metric))):
        return {"time": Metric("s", Better.LOWER)}
    units = one_for_each(flags.unit or [""], len(names), "--unit")
    directions = one_for_each(flags.better, len(names), "--better")
    return {name: Metric(unit, Better(better)) for name, unit, better in zip(names, units, directions, strict=True)}
