"""Makes the workloads of a run from one description: one for each version, and for each value of a {KEY}."""

import os
import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from tare_cli.request.sweeps import list_points, read_sweeps, require_few_cases
from tare_cli.workload.definition import Workload
from tare_model.case import join_name, spell_out
from tare_model.errors import UsageError
from tare_model.flags import Flags

Item = TypeVar("Item")


def count_versions(flags: Flags) -> int:
    """The images of a Compose file are its services', and no versions."""
    return max(1, len(flags.command), len(flags.revisions), 0 if flags.names_images else flags.image_count)


def for_each_version(values: Sequence[Item], flag: str, flags: Flags) -> list[Item | None]:
    count = count_versions(flags)
    if len(values) not in (0, 1, count):
        workloads = f"{count} workloads" if count > 1 else "one workload"
        raise UsageError(f"this run has {workloads} and {len(values)} of {flag}. Give one for all, or one for each")
    if not all(str(value).strip() for value in values):
        raise UsageError(f"{flag} is empty")
    return list(values) if len(values) == count else [next(iter(values), None)] * count


def choose_labels(flags: Flags) -> list[str]:
    if (count := count_versions(flags)) > len(string.ascii_lowercase):
        raise UsageError(f"this run has {count} workloads, and the limit is {len(string.ascii_lowercase)}")
    if not flags.label:
        return list(string.ascii_lowercase[:count]) if count > 1 else [""]
    if len(flags.label) != count:
        raise UsageError(f"give --label once for each workload: this run needs {count}, and has {len(flags.label)}")
    for label in flags.label:
        if not (re.fullmatch(r"[^/=\s]([^/=]{0,58}[^/=\s])?", label) and label.isprintable()):
            raise UsageError(f"{label!r:.70} cannot be a label, which has 1 to 60 letters, and no / or =")
        if flags.label.count(label) > 1:
            raise UsageError(f"two workloads have the label {label}")
    return flags.label


def hide_value(setting: str) -> str:
    """Return what a result folder may keep of one --env. A {KEY} by itself is no secret."""
    return setting if re.fullmatch(r"[^=]+=\{[\w-]+\}", setting) else setting.partition("=")[0]


def read_environment(settings: Sequence[str]) -> dict[str, str]:
    """A name with no value takes the one that it has here."""
    environment = {}
    for name, mark, value in (setting.partition("=") for setting in settings):
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.-]*", name) or "\0" in value:
            raise UsageError(
                "--env takes NAME=VALUE, with no space before the =, or the NAME of a variable that is set"
            )
        if not mark and name not in os.environ:
            raise UsageError(f"--env {name} takes its value from this shell, which has none. Give --env {name}=VALUE")
        if name in environment:
            sweep = f"--env '{name}={{value}}' --sweep value=A,B"
            raise UsageError(
                f"--env has {name} twice, and each variable is for all workloads. To compare, give {sweep}"
            )
        environment[name] = value if mark else os.environ[name]
    return environment


def fill_in(workload: Workload, point: Mapping[str, str]) -> Workload:
    """Put each value in the place of its {KEY}. A ${KEY} is the shell's."""

    def fill(text: str) -> str:
        return re.sub(r"(?<!\$)\{([\w-]+)\}", lambda found: point.get(found[1], found[0]), text)

    service, http = workload.service, workload.http
    if http:
        texts = {name: fill(getattr(http, name)) for name in ("path", "method", "body", "rate", "connections")}
        http = replace(http, headers=list(map(fill, http.headers)), **texts)
    return replace(
        workload,
        http=http,
        command=workload.command and fill(workload.command),
        setup=fill(workload.setup),
        prepare=fill(workload.prepare),
        environment={name: fill(value) for name, value in workload.environment.items()},
        service=service and replace(service, load=http.describe() if http else fill(service.load)),
        containers=[replace(each, command=fill(each.command)) for each in workload.containers],
    )


def list_workloads(versions: Sequence[Workload], flags: Flags) -> dict[str, Workload]:
    """Return them by the keys that cases have for them, such as `new/size=10`."""
    if flags.prepare and versions[0].name != "command":
        raise UsageError("--prepare is for a command, and this workload has servers")
    if flags.setup and (versions[0].compose or versions[0].containers):
        raise UsageError("--setup is for a command or a single server, and this workload has several")
    setups, preparations = (
        for_each_version(flags.setup, "--setup", flags),
        for_each_version(flags.prepare, "--prepare", flags),
    )
    environment = read_environment(flags.env)
    labelled = {
        label: replace(version, setup=setup or "", prepare=prepare or "", environment=environment)
        for label, version, setup, prepare in zip(choose_labels(flags), versions, setups, preparations, strict=True)
    }
    sweeps = read_sweeps(flags.sweep)
    used = [key for key in sweeps if any(fill_in(each, {key: ""}) != fill_in(each, {}) for each in labelled.values())]
    points = list_points({key: sweeps[key] for key in used})
    require_few_cases(len(labelled) * len(points))
    return {
        join_name(label, *spell_out(point)): replace(
            fill_in(workload, point), template=workload.command if point else None
        )
        for label, workload in labelled.items()
        for point in points
    }
