"""`--baseline`: borrows native from an earlier run, for platforms that cannot take turns with it."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.request.target import Target
from tare_model.benchmark import Benchmark
from tare_model.entries import Launch, Sample, SlicePlan
from tare_model.errors import UsageError
from tare_model.journal import Header, Journal, read_journal
from tare_model.manifest import Manifest
from tare_model.platform import NATIVE
from tare_model.request import LAUNCHES, Baseline, Request
from tare_model.settings import SETTINGS_BY_NAME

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
    if request.pilot.rounds:
        flag = "--precision" if request.precision else "--budget"
        raise UsageError(f"{flag} cannot add rounds to a borrowed native. Give --rounds.")
    journal = read_journal(folder)
    header = journal.header
    if header.imported or header.request.baseline or not header.sizes:
        raise UsageError(f"{folder} cannot be a baseline: it must be a run in which this Tare measured native itself")
    if needs_own_boot:
        require_bare_metal(header, request, folder)
    request = replace(request, schedule=request.schedule or header.request.schedule or LAUNCHES)
    require_comparable(journal, request, folder)
    entries = borrow_entries(journal, request)
    measured = {entry.platform for entry in entries}
    platforms = [platform for platform in request.platforms if not platform.is_native or platform in measured]
    if request.reference_platform not in platforms:
        raise UsageError(f"{folder} has no value of {request.reference}, so that cannot be the reference")
    return replace(request, platforms=platforms, baseline=record_baseline(journal, request, folder, entries))


def require_bare_metal(header: Header, request: Request, folder: Path) -> None:
    if request.tune or header.request.tune:
        raise UsageError(
            "Xen sets the CPUs' speed itself, so --tune would hold for native alone. Make both runs without it."
        )
    if header.machine.dom0:
        raise UsageError(f"{folder} was measured under Xen, so its native is dom0 and not bare metal")
    # Dom0 sees only its own share, so the machine's size is taken from the run without Xen.
    for domain, cpus in (("dom0", request.dom0_cpus), ("the guest", request.guest_cpus)):
        if cpus and cpus > header.machine.cpus:
            raise UsageError(f"{domain} is to have {cpus} CPUs, and the machine of {folder} has {header.machine.cpus}")


def require_comparable(journal: Journal, request: Request, folder: Path) -> None:
    for name in ("host", "scale", "neighbour", "schedule"):
        old, new = (SETTINGS_BY_NAME[name].value_in(each) for each in (journal.header.request, request))
        if old != new:
            remedy = f"Give --{name} {old}" if old else f"Leave out --{name}"
            raise UsageError(
                f"the baseline {folder} has the {name} {old or 'none'}, and this run {new or 'none'}. {remedy}."
            )
    measured = {sample.benchmark for sample in journal.select(Sample) if sample.platform == NATIVE}
    if lacking := [name for name in request.benchmarks if name not in measured]:
        raise UsageError(f"{folder} has no native value of {', '.join(lacking)}. Measure that, or choose --benchmarks.")


def borrow_entries(journal: Journal, request: Request) -> list[Launch | Sample]:
    """Return native's launches and samples, with their raw output where `copy_raw_output` puts it."""
    entries: list[Launch | Sample] = []
    for entry in journal.entries:
        if isinstance(entry, Launch):
            entries.append(entry)
        elif isinstance(entry, Sample) and entry.benchmark in request.benchmarks:
            entries.append(replace(entry, raw=f"{RAW_FOLDER}/{Path(entry.raw).name}") if entry.raw else entry)
    return [entry for entry in entries if entry.platform.is_native and entry.platform in request.platforms]


def record_baseline(journal: Journal, request: Request, folder: Path, entries: list[Launch | Sample]) -> Baseline:
    header = journal.header
    return Baseline(
        folder=str(folder.resolve()),
        machine=header.machine,
        tuning=header.tuning or None,
        started=header.started or None,
        payload=header.manifest.payload,
        root=header.manifest.root,
        peer=header.request.peer.address if header.request.peer else None,
        work={name: identify_work(header.manifest.benchmarks[name], request.scale) for name in request.benchmarks},
        # Sizes that follow from the machine are native's, so that both do the same work.
        parameters={name: header.sizes | journal.parameters_of(name) for name in request.benchmarks},
        slice_plans=list(journal.select(SlicePlan)),
        entries=list(entries),
    )


def identify_work(benchmark: Benchmark, scale: str) -> list[Any]:
    """Return what must be equal for two values to be of the same work. The commands hold no tool's path."""
    parameters = {name: value for name, value in benchmark.scales[scale].items() if name != "seconds"}
    return [benchmark.versions, benchmark.prepare, benchmark.command, parameters]


def require_same_work(request: Request, manifest: Manifest) -> None:
    if not (baseline := request.baseline):
        return
    manifest = manifest.with_parameters(request.scale, request.parameters)
    for name in request.benchmarks:
        benchmark = manifest.benchmarks[name]
        if identify_work(benchmark, request.scale) != baseline.work[name] or manifest.root != baseline.root:
            raise UsageError(f"{name} has other tools or parameters in {baseline.folder}, so it is no baseline for it")
        if benchmark.peer and baseline.peer != (request.peer.address if request.peer else None):
            raise UsageError(f"{name} had another peer in {baseline.folder}. Give both runs the same --peer.")


def copy_raw_output(request: Request, folder: Path) -> None:
    """Copy the tools' output of the borrowed samples, so that the result folder is whole by itself."""
    if not (baseline := request.baseline):
        return
    for name in (Path(entry.raw).name for entry in baseline.entries if isinstance(entry, Sample) and entry.raw):
        if (source := Path(baseline.folder, "raw", name)).is_file():
            (folder / RAW_FOLDER).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / RAW_FOLDER / name)
