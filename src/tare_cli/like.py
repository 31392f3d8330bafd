"""`run --like`: repeats a result folder's run."""

import argparse
import sys
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from tare_analysis import folders
from tare_cli import era, study_file, toml_file
from tare_cli.catalog import Catalog, names
from tare_model.errors import TareError, UsageError, require_known
from tare_runner.journal import Entry, read_journal
from tare_runner.knobs import KNOBS
from tare_runner.manifest import Manifest
from tare_runner.plan import Request, layers
from tare_runner.workspace import DEFAULT_PARENT

# A folder may be someone else's, so what writes to a device, changes the machine or leaves it is never taken from one.
GUARDED = ("partition", "kubeconfig", "ssh", "peer", "vm", "tune", "baseline")
# The guarded settings that only some engines use, with the fields that mark those.
USED_BY = {
    "partition": ["needsPartition"],
    "kubeconfig": ["cluster"],
    "vm": ["managed"],
    "baseline": ["managed", "apart"],
}
# Flags that the request records under their own names, each with those that need it.
TAKEN = (["host"], ["seed"], ["timeout"], ["era"], ["neighbour"], ["cool_down", "cool_limit"], ["precision", "budget"])
# What --without can leave out.
OPTIONAL = ("ssh", "peer", "tune", "baseline", "neighbour", "cool-down", "precision")
WORKLOAD_FLAGS = ("command", "image", "packages", "mount", "workdir", "metric", "better", "unit")


@dataclass(frozen=True)
class Earlier:
    entries: list[Entry]
    request: Request
    # Its workload as it was pinned, if those bytes can run again.
    workload: dict[str, Any] | None = None


def read(folder: Path) -> Earlier:
    if parts := folders.parts(folder):
        raise UsageError(f"{folder} holds the runs of several machines. Name one, such as {folder / parts[0]}.")
    entries = read_journal(folder)
    if "imported" in entries[0]:
        raise UsageError(f"{folder} was imported from a table, so there is no run to repeat")
    try:
        recorded, known = entries[0]["request"], {one.name for one in fields(Request)}
        if newer := [name for name, value in recorded.items() if value and name not in known]:
            raise TareError(f"{folder} was run with {newer[0]}, which this Tare does not know. Update Tare.")
        request = Request(**{name: value for name, value in recorded.items() if name in known})
        for name in request.benchmarks:
            dict(entries[0]["manifest"]["benchmarks"][name]["scales"][request.scale])
        dict(entries[0]["machine"])
    except (LookupError, TypeError, AttributeError, ValueError):
        raise TareError(f"the journal of {folder} is damaged: its header does not describe a run") from None
    return Earlier(entries, request)


def left_out(given: argparse.Namespace) -> list[str]:
    for name in (found := names(given.without, "without") or []):
        require_known("setting for --without", name, OPTIONAL)
    return [name.replace("-", "_") for name in found]


def with_workload(earlier: Earlier, given: argparse.Namespace) -> Earlier:
    """The very bytes if they are still here and still fit. Otherwise `given` gets the flags that pin them again."""
    own, old = earlier.request.workload, earlier.request
    if not own or given.benchmarks not in (None, own["name"]):
        return earlier
    kept = all(Path(path).exists() for path in (own["mounts"], (own["image"] or {}).get("tree")) if path)
    same_lock = given.era == (old.era or era.DEFAULT) or not own["pins"]
    if kept and same_lock and given.host == old.host and not any(getattr(given, name) for name in WORKLOAD_FLAGS):
        return replace(earlier, workload=own)
    if own["parts"]:
        raise UsageError(
            f"the application of {given.like} must be pinned again, from its own files. Run its study file, "
            f"of which {given.like / 'repeat.toml'} is a copy."
        )
    recorded: dict[str, list[Any]] = {}
    for flag, _, value in (word.removeprefix("--").partition("=") for word in own["flags"]):
        converted = Path(value) if flag in ("image", "mount", "workdir") else value
        recorded.setdefault("packages" if flag == "with" else flag, []).append(converted)
    for name in WORKLOAD_FLAGS:
        if name in recorded and not getattr(given, name):
            setattr(given, name, recorded[name] if name in ("packages", "mount") else recorded[name][0])
    return earlier


def applied(given: argparse.Namespace) -> argparse.Namespace:
    """With the earlier run's settings in place of the flags that were not given, and that run as `earlier`."""
    given = argparse.Namespace(**vars(given), earlier=None)
    if not given.like:
        if given.without is not None:
            raise UsageError("--without leaves a setting out of --like, so it needs --like")
        return given
    if given.study:
        raise UsageError(f"--like takes the study from {given.like}, so leave out '{given.study}'")
    earlier, dropped = read(given.like), left_out(given)
    old, header = earlier.request, earlier.entries[0]
    for group in TAKEN:
        for name in group if group[0] not in dropped else ():
            if getattr(given, name) is None:
                setattr(given, name, getattr(old, name))
    # Told to tune, it tunes no more than that run did.
    if given.tune and old.tune and given.tune_except is None:
        given.tune_except = ",".join(name for name in KNOBS if name not in old.tune) or None
    given.era = era.DEFAULT if given.era is None else given.era
    given.rounds = given.rounds or old.rounds
    scratch = Path(header.get("scratch", DEFAULT_PARENT))
    # The default is this very object, which a flag with the same value is not.
    if given.scratch is DEFAULT_PARENT and not header["machine"].get("emulated") and (given.ssh or scratch.is_dir()):
        given.scratch = scratch
    given.earlier = with_workload(earlier, given)
    return given


def require_told(catalog: Catalog, given: argparse.Namespace, platforms: list[str], benchmarks: list[str]) -> None:
    engines = [catalog.engines.get(name, {}) for platform in platforms for name in layers(platform)]
    used = {name: any(one.get(mark) for one in engines for mark in marks) for name, marks in USED_BY.items()}
    used["peer"] = any(catalog.benchmarks[given.host].get(name, {}).get("network") for name in benchmarks)
    asked = []
    for name in GUARDED:
        value = getattr(given.earlier.request, name)
        if value and used.get(name, True) and not getattr(given, name) and name not in left_out(given):
            shown = value.get("destination") or value.get("folder") if isinstance(value, dict) else value
            flag = f"--{name}" if name == "tune" else f"--{name} {shown}"
            flag += f" --context {given.earlier.request.context}" * (name == "kubeconfig")
            other = f"--without {name}" if name in OPTIONAL else "--platforms that do not need it"
            asked.append(f"\n  {flag}, or else {other}")
    if asked:
        raise UsageError(f"{given.like} was run with settings that are never reused unasked. Give:{''.join(asked)}")


def study(catalog: Catalog, given: argparse.Namespace) -> tuple[Catalog, dict[str, Any]]:
    """The one that was asked for. An earlier run's is the one in its journal, whatever has become of its definition."""
    if not (earlier := given.earlier):
        return catalog, catalog.study(given)
    old = earlier.request
    require_known("host", given.host, catalog.hosts)
    platforms = names(given.platforms, "platforms") or old.platforms
    require_told(catalog, given, platforms, names(given.benchmarks, "benchmarks") or old.benchmarks)
    if own := earlier.workload:
        if not catalog.fits(given.host):
            raise UsageError(f"this machine is not {given.host}, and a workload of your own needs the real one")
        catalog = catalog.including(own["name"], own["definition"])
    guests = [one for platform in platforms for name in layers(platform) if (one := catalog.engines.get(name))]
    # An emulated host chose that itself.
    if any(one["guest"] and not one["managed"] for one in guests) and not earlier.entries[0]["machine"].get("emulated"):
        given.guest_memory = given.guest_memory or old.guest_memory
    found = {name: getattr(old, name) for name in ("benchmarks", "platforms", "scale", "rounds", "margin", "paper")}
    found |= {"guest_cpus": old.guest_cpus, "dom0_cpus": old.dom0_cpus, "atPaperScale": {}}
    if given.scale not in (None, old.scale):
        # The journal's parameters are those of another scale.
        file = toml_file.load(old.study_file or "", study_file.KEYS)
        base = catalog.studies.get(file.get("based_on", "quick") if old.study_file else old.study, {})
        found |= {"atPaperScale": base.get("atPaperScale", {}), "parameters": file.get("parameters", {})}
    return catalog, found | {"name": old.study, "host": given.host, "text": old.study_file}


def settled(catalog: Catalog, request: Request, given: argparse.Namespace) -> Request:
    """With the earlier run's parameters: a study's, calibrated ones, and defaults that have since moved."""
    if not (earlier := given.earlier):
        return request
    request, old = replace(request, workload=earlier.workload), earlier.request
    if request.scale != old.scale or old.workload:
        return request
    defined = catalog.benchmarks[request.host]
    sized = {one["benchmark"]: one["parameters"] for one in earlier.entries if one["type"] == "calibration"}
    # Another host has its own numbers of jobs, and another era's tools their own options.
    parameters, same_definitions = {}, (request.host, given.era) == (old.host, old.era or era.DEFAULT)
    for name in (one for one in request.benchmarks if one in old.benchmarks):
        now = defined[name]["scales"][request.scale]
        then = earlier.entries[0]["manifest"]["benchmarks"][name]["scales"][old.scale] | sized.get(name, {})
        fixed = [*old.parameters.get(name, {}), *([now.get("grow")] if name in sized else [])]
        moved = [key for key in then if then[key] != now.get(key)] if same_definitions else []
        if own := {
            key: then[key] for key in then if key in now and key in fixed + moved and key not in ("grow", "metrics")
        }:
            parameters[name] = own
    return replace(request, parameters=parameters)


def show_differences(given: argparse.Namespace, request: Request, manifest: Manifest | None = None) -> None:
    """With no manifest, as in a dry run, Nix is asked what it would be."""
    if given.earlier:
        from tare_cli import differences

        print(
            differences.listed(given, request, manifest), file=sys.stdout if given.dry_run else sys.stderr, flush=True
        )
