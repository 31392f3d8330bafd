"""Lists what differs between an earlier run and the one that is about to repeat it."""

import difflib
import shlex
from dataclasses import replace
from typing import TextIO

from tare_cli.backend.manifests import evaluate_manifest
from tare_cli.backend.revision import current_revision
from tare_cli.request.build import Plan
from tare_cli.request.repeat import PreviousRun
from tare_model.journal import Header, Journal
from tare_model.machine import Machine, Privilege
from tare_model.manifest import Manifest
from tare_model.settings import describe_settings
from tare_model.setup import Setup, Topic, compare_setups, describe_setup, describe_work, make_items
from tare_runner.machine.describe import kernel_tuning

# Of a longer value, such as a command, only the parts that changed are shown.
LONGEST_WHOLE_VALUE = 60


def print_differences(plan: Plan, output: TextIO, manifest: Manifest | None = None) -> None:
    """Print nothing unless the run has --like. With no manifest, as in a dry run, Nix is asked what it would be."""
    if not (previous := plan.previous):
        return
    header = foresee_header(plan, previous.journal.header, manifest)
    changes = compare_setups([describe_journal(previous.journal), describe_journal(Journal(header))])
    rows = [f"  {change.name}: {describe_change(*change.values)}" for change in changes]
    title = (
        f"What differs from {previous.folder}:"
        if rows
        else f"Nothing that Tare records differs from {previous.folder}."
    )
    for line in [title, *rows, *list_notes(plan, previous)]:
        # The folder may be someone else's, and its words go to a terminal.
        print("".join(filter(str.isprintable, line)), file=output, flush=True)


def runs_here(plan: Plan) -> bool:
    return not plan.target.machine.destination and plan.target.is_host(plan.request.host)


def foresee_privilege(machine: Machine) -> Privilege:
    if machine.capabilities.namespace_problem:
        return Privilege.NONE
    return Privilege.ROOT if machine.capabilities.is_root else Privilege.USER_NAMESPACE


def foresee_header(plan: Plan, old: Header, manifest: Manifest | None) -> Header:
    """Return the header that the new run will have. What cannot be known yet stays as it was in the old one."""
    request, machine = plan.request, plan.target.machine
    header = replace(old, request=request, revision=current_revision(), scratch=str(plan.scratch))
    if runs_here(plan):
        header = replace(
            header,
            machine=replace(machine, privilege=foresee_privilege(machine)),
            sizes=machine.capabilities.sizes,
            tuning=kernel_tuning() if old.tuning else {},
        )
    if plan.unpinned_workloads or plan.unpinned_neighbours:
        unchanged = replace(request, benchmarks=old.request.benchmarks, workloads=old.request.workloads)
        return replace(header, request=replace(unchanged, neighbours=old.request.neighbours))
    manifest = manifest or evaluate_manifest(request, plan.target.platforms_to_fetch(request))
    return replace(header, manifest=manifest.for_request(request))


def describe_journal(journal: Journal) -> Setup:
    """Return its set-up, with what cannot move a figure and yet shows how the two runs differ."""
    header, setup = journal.header, describe_setup(journal)
    parameters = " ".join(item.value for name, item in setup.items() if name.endswith(": parameters"))
    sizes = {
        f"${name}": str(size) if name.startswith("machine_") else f"{size} MiB"
        for name, size in header.sizes.items()
        if name in parameters
    }
    # A size that was found for the machine is a parameter in the run that repeats it.
    for name in (name for name in header.request.benchmarks if f"{name}: parameters" in setup):
        setup |= make_items(Topic.SETTINGS, {f"{name}: parameters": describe_work(journal.parameters_of(name))}, name)
        setup.pop(f"{name}: sized for the machine", None)
    return setup | make_items(Topic.SETTINGS, {"scratch": header.scratch} | describe_settings(header.request) | sizes)


def describe_change(before: str, after: str) -> str:
    if max(len(before), len(after)) <= LONGEST_WHOLE_VALUE or not (before and after):
        return f"{before or 'none'} -> {after or 'none'}"
    separator = ", " if ", " in before + after else " "
    old, new = before.split(separator), after.split(separator)
    edits = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    forms = {"replace": "{0} -> {1}", "delete": "removed {0}", "insert": "added {1}"}
    return "; ".join(
        forms[kind].format(separator.join(old[old_start:old_end]), separator.join(new[new_start:new_end]))
        for kind, old_start, old_end, new_start, new_end in edits
        if kind != "equal"
    )


def list_notes(plan: Plan, previous: PreviousRun) -> list[str]:
    notes = []
    for platform, missing in previous.journal.missing_mechanisms.items():
        notes.append(f"In that run, {platform} ran without {', '.join(missing)}.")
    if not runs_here(plan):
        notes.append(f"The machine is compared afterwards, by `tare report {shlex.quote(str(previous.folder))} NEW`.")
    if plan.request.method.tune:
        notes.append("This machine's tuning is as it stands before --tune.")
    if plan.unpinned_workloads or plan.unpinned_neighbours:
        notes.append(
            "The workload is pinned only by a real run, so its files, the tools and the engines are not compared."
        )
    if flags := plan.request.variation.workload_flags:
        notes.append(f"It runs the workload {shlex.join(flags)}")
    notes += [f"It runs the neighbour {own.definition.description}" for own in plan.request.neighbours.values()]
    return notes
