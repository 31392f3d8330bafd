"""What a run was made with, and the one function that compares set-ups."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tare_model.benchmark import Parameters
from tare_model.journal import Header, Journal
from tare_model.serialization import encode
from tare_model.settings import describe_settings
from tare_model.workload import PinnedWorkload


class Topic(StrEnum):
    KERNEL = "kernel"
    ENGINE = "engine"
    REVISION = "revision"
    WORKLOAD = "workload"
    SETTINGS = "settings"
    MACHINE = "machine"
    # It tells one run from another, or only follows from the other items.
    INCIDENTAL = "incidental"


@dataclass(frozen=True)
class Item:
    topic: Topic
    value: str
    # The benchmark, engine or case that alone it bears on, if any.
    owner: str = ""


@dataclass(frozen=True)
class Difference:
    name: str
    topic: Topic
    owner: str
    # Its value in each set-up, which is empty in one that lacks it.
    values: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}: {self.values[0] or 'none':.100} is now {self.values[-1] or 'none':.100}"


# Each item, by its name.
Setup = dict[str, Item]


def compare_setups(setups: Sequence[Setup]) -> list[Difference]:
    """Return what is not the same in all. The items of an owner that a set-up lacks altogether do not count there."""
    owners = [{"", *(item.owner for item in setup.values())} for setup in setups]
    differences = []
    for name, item in {name: item for setup in setups for name, item in setup.items()}.items():
        values = tuple(setup[name].value if name in setup else "" for setup in setups)
        if len({value for value, known in zip(values, owners, strict=True) if item.owner in known}) > 1:
            differences.append(Difference(name, item.topic, item.owner, values))
    return differences


def make_items(topic: Topic, values: Mapping[str, object], owner: str = "") -> Setup:
    texts = {name: str(value) if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
    return {name: Item(topic, text, owner) for name, text in texts.items() if values[name] not in (None, "")}


def flatten(table: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        yield from flatten(value, f"{path}{key}.") if isinstance(value, dict) else [(path + key, value)]


def compare_json(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Difference]:
    """Compare two objects value by value. A key that a later release has added is no change."""
    changes = compare_setups([make_items(Topic.SETTINGS, dict(flatten(each))) for each in (old, new)])
    known = dict(flatten(old))
    return [change for change in changes if change.name in known]


def format_pairs(values: Mapping[str, object], separator: str = " ") -> str:
    return ", ".join(f"{name}{separator}{value}" for name, value in values.items())


def describe_work(parameters: Parameters) -> str:
    work = {key: value for key, value in parameters.items() if key not in ("seconds", "metrics", "grow")}
    return format_pairs(work, "=")


def describe_workload(key: str, workload: PinnedWorkload, era: str | None) -> Setup:
    """The mounted folders get numbers for names, since two checkouts of one workload lie in different places."""
    patterns, service = workload.definition.patterns, workload.service
    load_pins = service.pins if service else {}
    packages = {name: pin["version"] for name, pin in (workload.pins | load_pins).items()}
    parts = {
        "command": workload.command,
        "set-up": workload.setup,
        "preparation": workload.prepare,
        "variables": " ".join(workload.variables),
        "revision": workload.revision,
        "commands": encode(workload.parts) or None,
        "load": service and service.load + ("" if service.warm_up else ", with no warm-up"),
        "metrics": (patterns and {name: value for name, value in encode(patterns).items() if value}) or None,
        "working folder": workload.folder,
        "bind mounts": " ".join(workload.binds),
        "services": encode(workload.compose) or None,
        "devices": " ".join(workload.devices),
        "packages": " ".join(
            [
                format_pairs(packages),
                *workload.nix_paths,
                "" if workload.image or workload.machine_folders else era or "",
            ]
        ).strip(),
        **{f"{kind} (digest)": digest[-16:] for kind, digest in workload.contents.items()},
    }
    setup = make_items(Topic.WORKLOAD, {f"{key or 'the workload'}'s {name}": value for name, value in parts.items()})
    for number, folder in enumerate(name for name in workload.versions if name.startswith("/")):
        setup = {
            name: Item(item.topic, item.value.replace(folder, f"<mount {number}>")) for name, item in setup.items()
        }
    return setup


def describe_definitions(journal: Journal) -> Setup:
    manifest, request = journal.header.manifest, journal.header.request
    setup: Setup = {}
    for name in request.benchmarks:
        benchmark = manifest.benchmarks[name]
        title = f"{name} (stand-in for {benchmark.stand_in})" if benchmark.stand_in else name
        asked, sized = describe_work(journal.asked_parameters(name)), describe_work(journal.calibrated_parameters(name))
        setup |= make_items(Topic.REVISION, {f"{title}: versions": format_pairs(benchmark.versions)}, name)
        setup |= make_items(Topic.SETTINGS, {f"{title}: parameters": asked}, name)
        incidental = {f"{title}: command": " ".join(benchmark.command), f"{title}: sized for the machine": sized}
        setup |= make_items(Topic.INCIDENTAL, incidental, name)
    for name in sorted({name for platform in request.platforms for name in platform.launched_names(manifest.engines)}):
        if engine := manifest.engines.get(name):
            own = {f"{name}: versions": format_pairs(engine.versions), f"{name}: cgroups": engine.cgroups}
            setup |= make_items(Topic.ENGINE, own, name)
            setup |= make_items(Topic.SETTINGS, {f"{name}: settings": format_pairs(engine.settings, "=")}, name)
            setup |= make_items(Topic.INCIDENTAL, {f"{name}: command": " ".join(engine.run_command)}, name)
    return setup


def describe_conditions(header: Header) -> dict[str, object]:
    """Return the settings, and what they led to on this machine."""
    # The other knobs are among the kernel's settings already.
    conditions: dict[str, object] = {name: header.knobs.get(name) for name in ("turbo", "numa", "swap")}
    conditions |= {name.replace("_", " "): value for name, value in header.tuning.items()}
    conditions |= describe_settings(header.request, only_provenance=True) | {"what --tune did": "; ".join(header.tuned)}
    for load in (load for load in header.neighbours if load.kind not in header.request.neighbours):
        size = f", mib={load.mib}" if load.mib else ""
        conditions[f"the {load.kind} neighbour's load"] = f"workers={load.workers}{size}"
    for kind, neighbour in header.request.neighbours.items():
        conditions[f"the {kind} neighbour's files"] = format_pairs(neighbour.versions)
    if baseline := header.request.machines.baseline:
        conditions["the baseline's machine"] = format_pairs(encode(baseline.machine), "=")
    return conditions


def describe_setup(journal: Journal) -> Setup:
    """Return all that could make two runs differ, but for what was seen from inside the platforms."""
    header, request, baseline = journal.header, journal.header.request, journal.header.request.machines.baseline
    if header.imported:
        return make_items(Topic.INCIDENTAL, {"file": header.imported.file, "sha256": header.imported.sha256})
    machine = {"machine" if name == "id" else name.replace("_", " "): v for name, v in encode(header.machine).items()}
    manifest, flags = header.manifest, shlex.join(request.variation.workload_flags)
    revisions = {"Tare's revision": header.revision, "Debian": manifest.lock, "payload": manifest.payload}
    setup = make_items(Topic.MACHINE, machine) | make_items(Topic.KERNEL, {"kernel": header.machine.kernel})
    setup |= make_items(Topic.REVISION, revisions | {"the workload's root": manifest.root})
    setup |= make_items(Topic.SETTINGS, describe_conditions(header))
    setup |= make_items(Topic.INCIDENTAL, {"the workload": flags})
    if baseline:
        setup |= make_items(Topic.INCIDENTAL, {"baseline": baseline.folder, "the baseline's start": baseline.started})
    for key, workload in request.workloads.items():
        setup |= describe_workload(key, workload, request.era)
    return setup | describe_definitions(journal)
