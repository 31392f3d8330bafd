"""How a run and its platforms were set up, how two runs differ in that, and the command that repeats a run."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tare_analysis.results import Results, host_name
from tare_model.benchmark import Parameters
from tare_model.entries import Launch, Sample
from tare_model.journal import Header, Journal
from tare_model.machine import Privilege
from tare_model.platform import NATIVE
from tare_model.request import Request
from tare_model.serialization import encode
from tare_model.settings import arguments_to_repeat, describe_settings

# A report may be moved, so its commands have this in place of its folder.
THIS_FOLDER = "THIS-FOLDER"
STUDY_FILE = "repeat.toml"
# It separates the values of a fact that changed during the run.
SEPARATOR = " | "
# By the name of a fact, its value on each platform.
Facts = dict[str, dict[str, str]]


def collect_facts(journal: Journal) -> Facts:
    """Return what the launches and the tools said of their surroundings."""
    values: dict[str, dict[str, set[str]]] = {}
    payload = journal.header.manifest.payload
    for entry in journal.entries:
        if isinstance(entry, Launch):
            facts = entry.facts
        elif isinstance(entry, Sample):
            facts = {f"{entry.benchmark} {name}": str(value) for name, value in entry.details.items()}
        else:
            continue
        for name, value in facts.items():
            # Another payload is one difference, and not one more for each platform's PATH.
            text = value.replace(f"{payload}/", "$payload/") if payload else value
            values.setdefault(name, {}).setdefault(entry.platform, set()).add(text)
    return {
        name: {platform: SEPARATOR.join(sorted(texts)) for platform, texts in by_platform.items()}
        for name, by_platform in values.items()
    }


def collect_steady_facts(journal: Journal) -> Facts:
    """Leave out what changes from round to round on native, such as a count of loops. That is no part of a set-up."""
    return {name: row for name, row in collect_facts(journal).items() if SEPARATOR not in row.get(NATIVE, "")}


def format_pairs(values: Mapping[str, object], separator: str = " ") -> str:
    return ", ".join(f"{name}{separator}{value}" for name, value in values.items())


def describe_work(parameters: Parameters) -> str:
    work = {key: value for key, value in parameters.items() if key not in ("seconds", "metrics", "grow")}
    return format_pairs(work, "=")


def describe_definitions(journal: Journal) -> Iterator[tuple[str, str]]:
    manifest, request = journal.header.manifest, journal.header.request
    for name in request.benchmarks:
        benchmark = manifest.benchmarks[name]
        title = f"{name} (stand-in for {benchmark.stand_in})" if benchmark.stand_in else name
        yield f"{title}: versions", format_pairs(benchmark.versions)
        yield f"{title}: command", " ".join(benchmark.command)
        yield f"{title}: parameters", describe_work(journal.parameters_of(name))
    launched = {name for platform in request.platforms for name in platform.launched_names(manifest.engines)}
    for name in sorted(launched):
        if engine := manifest.engines.get(name):
            yield f"{name}: versions", format_pairs(engine.versions)
            yield f"{name}: command", " ".join(engine.run_command)
            yield f"{name}: settings", format_pairs(engine.settings, "=")
            yield f"{name}: cgroups", engine.cgroups


def describe_conditions(header: Header) -> dict[str, object]:
    """Return what the settings led to on this machine."""
    conditions: dict[str, object] = {"what --tune did": "; ".join(header.tuned)}
    # The other knobs are among the kernel's settings already.
    conditions |= {name: header.knobs.get(name) for name in ("turbo", "numa", "swap")}
    if load := header.neighbour:
        sizes = {"workers": load.workers, "mib": load.mib} if load.mib else {"workers": load.workers}
        conditions["the neighbour's load"] = format_pairs(sizes, "=")
    if baseline := header.request.baseline:
        conditions["the baseline's start"] = baseline.started
        conditions["the baseline's machine"] = format_pairs(encode(baseline.machine), "=")
    return conditions


def describe_run(journal: Journal) -> dict[str, str]:
    """Return all that could make two runs differ, but for what was seen from inside the platforms."""
    header, request = journal.header, journal.header.request
    if header.imported:
        return {"host": host_name(header), "file": header.imported.file, "sha256": header.imported.sha256}
    values: dict[str, object] = {
        "host": host_name(header),
        **{"machine" if name == "id" else name: value for name, value in encode(header.machine).items()},
        **header.tuning,
        "Tare's revision": header.revision,
        "Debian": header.manifest.lock,
        "payload": header.manifest.payload,
        "the workload": shlex.join(request.workload.flags) if request.workload else "",
        "the workload's root": header.manifest.root,
        **describe_settings(request, only_provenance=True),
        **describe_conditions(header),
    }
    values = {name.replace("_", " "): value for name, value in values.items()}
    values.update(describe_definitions(journal))
    return {
        name: str(value) if isinstance(value, str) else json.dumps(value)
        for name, value in values.items()
        if value is not None and value != ""
    }


def describe_set_up(run: Results) -> dict[str, str]:
    facts, missing = collect_steady_facts(run.journal), run.journal.missing_mechanisms
    # A run that did not look for its own cgroup is from before Tare knew what an engine lacks.
    launched = facts.get("own_cgroup", {})
    return {
        **describe_run(run.journal),
        "host": run.host,
        **{f"{name} in {platform}": value for name, row in facts.items() for platform, value in row.items()},
        **{f"what {name} ran without": ", ".join(missing.get(name, ["nothing"])) for name in launched},
        "platforms": ", ".join(sorted(run.request.platforms)),
        "benchmarks": ", ".join(sorted(run.request.benchmarks)),
        "reference": run.reference,
    }


def list_differences(runs: Sequence[Results]) -> list[list[str]]:
    """Return a row for each thing that is not the same in all runs: its name, and its value in each."""
    set_ups = [describe_set_up(run) for run in runs]
    names = dict.fromkeys(name for set_up in set_ups for name in set_up)
    # What only one run has, as with a platform that the other lacks, follows from a row that is shown.
    return [
        [name, *(set_up.get(name, "") for set_up in set_ups)]
        for name in names
        if len({set_up[name] for set_up in set_ups if name in set_up}) > 1
    ]


def study_argument(request: Request) -> str:
    """Return how a command names the run's study. A study file has its copy in the result folder."""
    return f"{THIS_FOLDER}/{STUDY_FILE}" if request.study_file else request.study


def command_to_repeat(header: Header) -> str:
    if header.imported:
        return shlex.join(["tare", "import", header.imported.file, *header.imported.options, "--out", "DIR"])
    request, scratch = header.request, header.scratch
    if header.machine.emulated and request.scale == "smoke":
        # These were the emulated machine's own, and not the user's choice.
        request, scratch = replace(request, guest_memory=None), ""
    words = ["./tare", "run", study_argument(request), *arguments_to_repeat(request)]
    if scratch:
        words.append(f"--scratch={scratch}")
    if header.machine.privilege == Privilege.ROOT and not request.ssh:
        words.insert(0, "sudo")
    return shlex.join(words)
