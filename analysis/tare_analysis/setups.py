"""How a run and its platforms were set up, and the command that repeats it."""

import json
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from tare_analysis.results import Results
from tare_runner.knobs import KNOBS
from tare_runner.plan import BASELINE, layers

STUDY_FILE = "repeat.toml"
BETWEEN = " | "


def seen(results: Results) -> dict[str, dict[str, str]]:
    """What launches and tools said of their surroundings, by name, then platform. What changed lists each value."""
    found: dict[str, dict[str, dict[str, None]]] = {}
    payload = results.header["manifest"].get("payload")
    for entry in results.entries:
        details = {f"{entry['benchmark']} {name}": value for name, value in entry.get("details", {}).items()}
        for name, value in (entry.get("facts", {}) | details).items():
            # Another payload is one difference, and not one more for each platform's PATH.
            text = str(value).replace(f"{payload}/", "$payload/") if payload else str(value)
            found.setdefault(name, {}).setdefault(entry["platform"], {})[text] = None
    return {
        name: {platform: BETWEEN.join(sorted(some)) for platform, some in row.items()} for name, row in found.items()
    }


def steady(results: Results) -> dict[str, dict[str, str]]:
    """Without what changes from round to round on native, such as a count of loops. That is no part of a set-up."""
    return {name: row for name, row in seen(results).items() if BETWEEN not in row.get(BASELINE, "")}


def pairs(values: dict[str, Any], between: str = " ") -> str:
    return ", ".join(f"{name}{between}{value}" for name, value in values.items())


def definitions(results: Results) -> Iterator[tuple[str, str]]:
    manifest, request = results.header["manifest"], results.request
    sized = {entry["benchmark"]: entry["parameters"] for entry in results.entries if entry["type"] == "calibration"}
    for name in request["benchmarks"]:
        one = manifest["benchmarks"][name]
        given = one["scales"][request["scale"]] | sized.get(name, {})
        yield f"{results.title(name)}: versions", pairs(one["versions"])
        yield f"{results.title(name)}: command", " ".join(one.get("command", []))
        work = {key: value for key, value in given.items() if key not in ("seconds", "metrics", "grow")}
        yield f"{results.title(name)}: parameters", pairs(work, "=")
    for name in sorted({layer for platform in request["platforms"] for layer in layers(platform)}):
        if engine := manifest["engines"].get(name):
            yield f"{name}: versions", pairs(engine["versions"])
            yield f"{name}: command", " ".join(engine.get("run", []))
            yield f"{name}: cgroups", engine.get("cgroups", "")


def sources(request: dict[str, Any]) -> dict[str, Any]:
    """By flag: the other machines and runs that took part."""
    peer, vm, baseline = (request.get(name) or {} for name in ("peer", "vm", "baseline"))
    return {
        "ssh": request.get("ssh"),
        "peer": peer.get("destination"),
        "peer_address": peer.get("address"),
        "vm": vm.get("destination"),
        "baseline": baseline.get("folder"),
    }


def conditions(results: Results) -> dict[str, Any]:
    """What was not asked for is named too, since a row that only one run has is no difference."""
    header, request = results.header, results.request
    baseline, load = request.get("baseline") or {}, header.get("neighbour") or {}
    return {
        "tuned": header.get("tuning", {}).get("tuned", "no"),
        "what --tune did": "; ".join(header.get("tuned", [])),
        **{name: header.get("knobs", {}).get(name) for name in ("turbo", "numa", "swap")},
        "cool-down": f"{request['cool_down']:g} °C" if request.get("cool_down") else "none",
        "neighbour": request.get("neighbour") or "none",
        "the neighbour's load": pairs({name: load[name] for name in ("workers", "mib") if load.get(name)}, "="),
        **sources(request),
        "the baseline's start": baseline.get("started"),
        "the baseline's machine": pairs(baseline.get("machine") or {}, "="),
    }


def provenance(results: Results) -> dict[str, str]:
    """All that could make two runs differ, but for what was seen from inside."""
    header, request = results.header, results.request
    if results.imported:
        return {"host": results.host, **{name: str(header["imported"][name]) for name in ("file", "sha256")}}
    found = {
        "host": results.host,
        **{"machine" if name == "id" else name: value for name, value in header["machine"].items()},
        **header.get("tuning", {}),
        "Tare's revision": header.get("revision"),
        "era": request.get("era") or "debian-12",
        "Debian": header["manifest"]["lock"],
        "payload": header["manifest"]["payload"],
        "the workload": shlex.join((request.get("workload") or {}).get("flags", [])),
        "the workload's root": header["manifest"].get("root"),
        **{name: request.get(name) for name in ("scale", "guest_cpus", "dom0_cpus", "guest_memory", "partition")},
        **conditions(results),
    }
    words = {name.replace("_", " "): value for name, value in found.items()} | dict(definitions(results))
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in words.items()
        if value is not None and value != ""
    }


def differences(runs: Sequence[Results]) -> list[list[str]]:
    """A row for each thing that is not the same in all: its name, and its value in each."""
    flat = [
        provenance(one)
        | {f"{name} in {platform}": value for name, row in steady(one).items() for platform, value in row.items()}
        for one in runs
    ]
    flat = [
        one | {kind: ", ".join(sorted(run.request[kind])) for kind in ("platforms", "benchmarks")}
        for one, run in zip(flat, runs, strict=True)
    ]
    names = dict.fromkeys(name for one in flat for name in one)
    # What only one run has, as with a platform that the other lacks, follows from a row that is shown.
    return [
        [name, *(one.get(name, "") for one in flat)]
        for name in names
        if len({one[name] for one in flat if name in one}) > 1
    ]


def command(results: Results) -> str:
    header, request = results.header, results.request
    if results.imported:
        return shlex.join(
            ["tare", "import", header["imported"]["file"], *header["imported"]["options"], "--out", "DIR"]
        )
    flags = {
        "host": request["host"],
        "platforms": ",".join(request["platforms"]),
        "benchmarks": ",".join(request["benchmarks"]),
        **{name: request.get(name) for name in ("era", "scale", "rounds", "seed", "precision", "budget", "timeout")},
        **{name: request.get(name) for name in ("guest_cpus", "guest_memory", "partition", "kubeconfig", "context")},
        **{name: request.get(name) for name in ("dom0_cpus", "cool_down", "cool_limit", "neighbour")},
        **sources(request),
        "scratch": header.get("scratch"),
    }
    if header["machine"].get("emulated"):
        # These were the emulated machine's own, and not the user's choice.
        flags |= {"guest_memory": None, "scratch": None} if request["scale"] == "smoke" else {}
    words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value is not None]
    if tune := request.get("tune"):
        spared = ",".join(name for name in KNOBS if name not in tune)
        words += ["--tune", f"--tune-except={spared}"] if spared else ["--tune"]
    words += (request.get("workload") or {}).get("flags", [])
    study = f"THIS-FOLDER/{STUDY_FILE}" if request.get("study_file") else request["study"]
    sudo = header["machine"].get("privilege") == "root" and not request.get("ssh")
    return shlex.join([*["sudo"] * sudo, "./tare", "run", study, *words])
