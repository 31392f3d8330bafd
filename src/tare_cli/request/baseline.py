"""`--baseline`: borrows native from an earlier run, for platforms that cannot take turns with it."""

import shutil
from dataclasses import replace
from pathlib import Path

from tare_cli.request.target import Target
from tare_model.entries import Launch, Sample, WorkPlan
from tare_model.errors import UsageError
from tare_model.journal import Header, Journal
from tare_model.journal_file import read_journal
from tare_model.manifest import Manifest
from tare_model.other_machines import Baseline
from tare_model.request import Request
from tare_model.setup import Topic, compare_setups, describe_setup

RAW_FOLDER = "raw/baseline"


def apply_baseline(request: Request, folder: Path | None, target: Target) -> Request:
    engines = target.engines_of(request.platforms)
    needs_own_boot = any(engine.needs_own_boot for engine in engines)
    if folder is None:
        if needs_own_boot and target.machine.capabilities.hypervisor:
            raise UsageError(
                "this machine is booted under Xen, so native would be dom0 and not bare metal. Run the same study "
                "booted without Xen, and name its folder with --baseline."
            )
        return request
    if not any(engine.can_borrow_native for engine in engines):
        raise UsageError(
            "--baseline is only for Xen and managed VMs. Every platform of this run can take turns with native, "
            "which is surer, so leave out --baseline"
        )
    journal = read_journal(folder)
    header = journal.header
    if header.imported or header.request.machines.baseline or not header.sizes:
        raise UsageError(f"{folder} cannot be a baseline: it must be a run in which this Tare measured native itself")
    if needs_own_boot:
        require_bare_metal(header, request, folder)
    require_same_settings(header.request, request, folder)
    entries = borrow_entries(journal, request)
    measured = {(entry.case, entry.benchmark) for entry in entries if isinstance(entry, Sample)}
    for case in (case for case in request.cases if case.is_reference and case.platform.is_native):
        if lacking := ", ".join(name for name in request.benchmarks if (case.name, name) not in measured):
            raise UsageError(f"{folder} has no {case.name} value of {lacking}. Measure that, or choose --benchmarks.")
    cases = [case for case in request.cases if not case.platform.is_native or case.name in dict(measured)]
    baseline = Baseline(
        folder=str(folder.resolve()),
        machine=header.machine,
        tuning=header.tuning or None,
        started=header.started or None,
        sizes=header.sizes,
        entries=list(entries),
    )
    return request.with_options(cases=cases, baseline=baseline)


def require_bare_metal(header: Header, request: Request, folder: Path) -> None:
    if request.method.tune or header.request.method.tune:
        raise UsageError(
            "Xen sets the CPUs' speed itself, so --tune would hold for native alone. Make both runs without it."
        )
    if header.machine.dom0:
        raise UsageError(f"{folder} was measured under Xen, so its native is dom0 and not bare metal")
    # Dom0 sees only its own share, so the machine's size is taken from the run without Xen.
    options = request.engine_options
    for domain, cpus in (("dom0", options.dom0_cpus), ("the guest", options.guest_cpus)):
        if cpus and cpus > header.machine.cpus:
            raise UsageError(f"{domain} is to have {cpus} CPUs, and the machine of {folder} has {header.machine.cpus}")


def require_same_settings(old: Request, new: Request, folder: Path) -> None:
    for name in ("host", "scale", "schedule"):
        if (before := old.option(name)) != (after := new.option(name)):
            raise UsageError(
                f"the baseline {folder} has the {name} {before}, and this run {after}. Give --{name} {before}."
            )


def borrow_entries(journal: Journal, request: Request) -> list[WorkPlan | Launch | Sample]:
    """Return native's plans, launches and samples, with their raw output where `copy_raw_output` puts it."""
    # A case that has the same name must also have had the same neighbour.
    native = {(case.name, case.neighbour) for case in request.cases if case.platform.is_native}
    names = {name for name, case in journal.cases.items() if (name, case.neighbour) in native}
    entries: list[WorkPlan | Launch | Sample] = [replace(plan, seconds=0) for plan in journal.plans.values()]
    for entry in journal.entries:
        if isinstance(entry, Launch) and entry.case in names:
            entries.append(entry)
        elif isinstance(entry, Sample) and entry.case in names and entry.benchmark in request.benchmarks:
            entries.append(replace(entry, raw=f"{RAW_FOLDER}/{Path(entry.raw).name}") if entry.raw else entry)
    return entries


def require_same_work(request: Request, manifest: Manifest) -> None:
    if not (baseline := request.machines.baseline):
        return
    old = read_journal(Path(baseline.folder)).header
    new = replace(old, request=request.with_options(baseline=None), manifest=manifest.for_request(request))
    has_peer = any(new.manifest.benchmarks[name].peer for name in request.benchmarks)
    for change in compare_setups([describe_setup(Journal(header)) for header in (old, new)]):
        if change.owner in request.benchmarks or change.topic == Topic.WORKLOAD or change.name in ("warm", "era"):
            raise UsageError(f"{baseline.folder} has other tools or parameters, so it is no baseline: {change}")
        if change.name == "peer address" and has_peer:
            raise UsageError(
                f"the network tests had another peer in {baseline.folder}. Give both runs the same --peer."
            )


def copy_raw_output(request: Request, folder: Path) -> None:
    """Copy the tools' output of the borrowed samples, so that the result folder is whole by itself."""
    if not (baseline := request.machines.baseline):
        return
    for name in (Path(entry.raw).name for entry in baseline.entries if isinstance(entry, Sample) and entry.raw):
        if (source := Path(baseline.folder, "raw", name)).is_file():
            (folder / RAW_FOLDER).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / RAW_FOLDER / name)
