"""What differs between an earlier run and the one that is about to repeat it."""

import argparse
import difflib
import os
import shlex
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from tare_analysis import setups
from tare_analysis.results import Results
from tare_cli import nix, planning
from tare_cli.catalog import Catalog
from tare_runner import machine, needs
from tare_runner.journal import Entry
from tare_runner.manifest import Manifest
from tare_runner.plan import Request

SETTINGS = ("platforms", "benchmarks", "rounds", "seed", "precision", "budget", "timeout", "context", "dom0_cpus")
SURROUNDINGS = ("neighbour", "cool_limit", "tune", "ssh", "peer", "vm")
UNITS = {"precision": "%", "budget": " s", "timeout": " s", "cool_limit": " s"}
LONGEST = 60


def foreseen(request: Request, as_root: bool) -> Manifest:
    """The manifest, with nothing fetched or built."""
    catalog = Catalog.read()
    catalog = replace(catalog, machine=replace(catalog.machine, root=as_root))
    return nix.foreseen_manifest(request, planning.usable_platforms(catalog, request))


def described(entries: list[Entry]) -> dict[str, str]:
    header = entries[0]
    request = header["request"]
    found = setups.provenance(Results(entries, pd.DataFrame(), pd.DataFrame(), {}))
    found |= {"scratch": header.get("scratch", "")}
    for name in SETTINGS + SURROUNDINGS:
        value = request.get(name)
        text = (
            ", ".join(value) if isinstance(value, list) else value["destination"] if isinstance(value, dict) else value
        )
        if text and name in UNITS:
            text = f"{text:g}{UNITS[name]}"
        found[name.replace("_", " ")] = "" if text is None or text is False else str(text)
    parameters = str([text for name, text in found.items() if name.endswith(": parameters")])
    return found | {f"${name}": f"{size} MiB" for name, size in header.get("sizes", {}).items() if name in parameters}


def change(before: str, after: str) -> str:
    """Of long values, such as commands, only the parts that changed."""
    between = ", " if ", " in before + after else " "
    old, new = before.split(between), after.split(between)
    if max(len(before), len(after)) <= LONGEST or not (before and after):
        return f"{before or 'none'} -> {after or 'none'}"
    forms = {"replace": "{0} -> {1}", "delete": "removed {0}", "insert": "added {1}"}
    return "; ".join(
        forms[kind].format(between.join(old[a:b]), between.join(new[c:d]))
        for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if kind != "equal"
    )


def this_machine(given: argparse.Namespace, first: Entry) -> dict[str, Any]:
    # Only a lab can tell which namespaces another user gets.
    before = first["machine"].get("privilege")
    privilege = "root" if machine.is_root() else "not root" if before == "root" else before
    found = {"machine": machine.describe(given.scratch) | {"privilege": privilege}, "sizes": needs.sizes()}
    return found | ({"tuning": machine.tuning()} if "tuning" in first else {})


def listed(given: argparse.Namespace, request: Request, manifest: Manifest | None) -> str:
    first, notes = given.earlier.entries[0], []
    here = not (given.ssh or (given.vm and given.baseline)) and Catalog.read().fits(request.host)
    header = first | {"request": asdict(request), "revision": planning.revision(), "scratch": str(given.scratch)}
    if here:
        header |= this_machine(given, first)
    else:
        notes.append(f"The machine is compared afterwards, by `tare report {shlex.quote(str(given.like))} NEW`.")
    if request.tune:
        notes.append("This machine's tuning is as it stands before --tune.")
    if manifest or request.workload or not (given.command or given.image):
        manifest = manifest or foreseen(request, not here or machine.is_root())
        header["manifest"] = manifest.with_parameters(request.scale, request.parameters).data
    else:
        notes.append(
            "The workload is pinned only by a real run, so its files, the tools and the engines are not compared."
        )
        header["request"] |= {
            "benchmarks": first["request"]["benchmarks"],
            "workload": first["request"].get("workload"),
        }
    old, new = described(given.earlier.entries), described([header])
    # A benchmark or engine that only one run has shows in the lists of those.
    rows = [
        f"  {name}: {change(old.get(name, ''), new.get(name, ''))}"
        for name in old | new
        if old.get(name, "") != new.get(name, "") and (": " not in name or (name in old and name in new))
    ]
    if flags := (request.workload or {}).get("flags"):
        notes.append(f"It runs the workload {shlex.join(flags)}")
    title = f"What differs from {given.like}:" if rows else f"Nothing that Tare records differs from {given.like}."
    # The journal's words go to a terminal.
    return os.linesep.join("".join(filter(str.isprintable, line)) for line in [title, *rows, *notes])
