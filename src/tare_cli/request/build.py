"""Builds the request for one machine. A flag outranks --like, which outranks the study, which outranks a default."""

import os
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from tare_cli.backend.manifests import installed_manifest
from tare_cli.request import repeat
from tare_cli.request.baseline import apply_baseline
from tare_cli.request.conditions import apply_tuning
from tare_cli.request.era import require_in_era
from tare_cli.request.explanation import apply_explanation
from tare_cli.request.guest_memory import apply_free_memory
from tare_cli.request.other_machines import apply_other_machines
from tare_cli.request.parameters import resolve_parameters
from tare_cli.request.platforms import choose_platforms
from tare_cli.request.repeat import PreviousRun
from tare_cli.request.schedule import apply_budget, apply_schedule
from tare_cli.request.study import ChosenStudy, choose_study
from tare_cli.request.study_file import STUDY_SETTINGS
from tare_cli.request.target import Target
from tare_cli.workload import pinning
from tare_cli.workload.command import read_workload_flags
from tare_cli.workload.definition import Workload
from tare_model.benchmark import SCALES
from tare_model.errors import UsageError, errors_in, require_known
from tare_model.platform import NATIVE
from tare_model.request import DEFAULT_ERA, Flags, Options, Request
from tare_model.settings import DEFAULT_SCRATCH
from tare_model.study import Study


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A run that has been checked and has not begun."""

    target: Target
    request: Request
    scratch: Path
    # The run that --like repeats.
    previous: PreviousRun | None
    # Pinning copies the user's files, so it waits until the run is sure to begin.
    unpinned_workload: Workload | None

    def pin_workload(self, local_scratch: Path) -> "Plan":
        if not self.unpinned_workload:
            return self
        arch, era = self.target.catalog.hosts[self.request.host].arch, self.request.era or DEFAULT_ERA
        workload = pinning.pin_workload(self.unpinned_workload, arch, local_scratch, era)
        return replace(self, request=replace(self.request, workload=workload), unpinned_workload=None)


def build_plan(flags: Flags, target: Target, previous: PreviousRun | None = None) -> Plan:
    """With --like, the flags and the previous run are those that `apply_previous_run` returned."""
    study = repeat.recall_study(previous, flags, target) if previous else choose_study(flags, target)
    require_host(target, study.host)
    target = target.with_named_platforms(study.definition.named_platforms)
    if previous:
        flags = repeat.fit_to_platforms(flags, previous, study.definition, target)
        target = repeat.add_pinned_workload(target, previous, study.host)
    if workload := choose_workload(flags, study, target):
        target = target.with_benchmark(workload.name, workload.definition)
        study = study.override(benchmarks=[workload.name], parameters={})
    request = build_request(flags, study, target)
    if previous:
        request = repeat.apply_previous_work(request, previous, target.catalog)
    request = apply_schedule(request, flags, target)
    request = apply_budget(request, flags, study.definition, target)
    request = apply_explanation(request, flags, target)
    request = apply_free_memory(request, target)
    request = apply_tuning(request, flags, target)
    request = apply_other_machines(request, flags, target)
    request = apply_baseline(request, flags.baseline, target)
    scratch = flags.scratch or DEFAULT_SCRATCH
    return Plan(target=target, request=request, scratch=scratch, previous=previous, unpinned_workload=workload)


def require_host(target: Target, host: str) -> None:
    """Refuse another machine that is not of that kind. For this machine, QEMU stands in instead."""
    machine = target.machine
    if machine.destination and not target.is_host(host):
        kind = machine.model or machine.architecture
        raise UsageError(f"{machine.destination} is not {host}: it is {kind}. Use --host {target.host}.")


def choose_workload(flags: Flags, study: ChosenStudy, target: Target) -> Workload | None:
    command = read_workload_flags(flags)
    if command and (study.definition.paper or study.workload):
        raise UsageError(f"--command and --image cannot be added to {flags.study or study.name}")
    if not (workload := command or study.workload):
        return None
    if flags.benchmarks not in (None, [workload.name]):
        raise UsageError("a workload of your own runs in its own root, so it cannot share a run with --benchmarks")
    if installed_manifest() or not target.is_host(study.host):
        raise UsageError("a workload of your own needs Nix and the real machine. Use ./tare on it, or --ssh.")
    return workload


def fill_from_study(flags: Flags, study: Study) -> Flags:
    """Return the flags, with the study's value for each that was not given."""
    if (flags.scale or study.scale) == "paper" and study.at_paper_scale.rounds:
        study = replace(study, rounds=study.at_paper_scale.rounds)
    unset = [setting.name for setting in STUDY_SETTINGS if getattr(flags, setting.name) is None]
    return replace(flags, **{name: getattr(study, name) for name in unset})


def build_request(flags: Flags, study: ChosenStudy, target: Target) -> Request:
    """Return what to measure. `build_plan` adds the conditions of the run, and the other machines."""
    settings = fill_from_study(flags, study.definition)
    assert settings.scale is not None and settings.benchmarks is not None and settings.rounds is not None
    definitions = target.catalog.benchmarks[study.host]
    require_known("scale", settings.scale, SCALES)
    for name in settings.benchmarks:
        require_known("benchmark", name, definitions)
    if flags.max_errors and not any(definitions[name].is_service for name in settings.benchmarks):
        raise UsageError("--max-errors is a share of a load's requests, and this run has no service under a load")
    platforms = choose_platforms(flags, study.definition, target)
    with errors_in(flags.study or study.name):
        sizes = target.machine.capabilities.sizes
        parameters = resolve_parameters(study.definition, definitions, settings.scale, sizes)
    request = Request(
        **{option.name: getattr(settings, option.name) for option in fields(Options)},
        study=study.name,
        host=study.host,
        platforms=platforms,
        benchmarks=list(dict.fromkeys(settings.benchmarks)),
        scale=settings.scale,
        rounds=settings.rounds,
        seed=choose_seed(target, study.host) if settings.seed is None else settings.seed,
        margin=study.definition.margin,
        parameters={name: values for name, values in parameters.items() if name in settings.benchmarks},
        named_platforms=study.definition.named_platforms,
        has_quota=any(engine.has_quota for engine in target.engines_of(platforms)),
        study_file=study.text,
        paper=study.definition.paper,
    )
    if request.warm and not any(definitions[name].is_users_command for name in request.benchmarks):
        raise UsageError("--warm repeats a command of your own, so it needs --command or --image")
    request = normalize_options(request, target)
    require_in_era(request, target.catalog)
    return request


def choose_seed(target: Target, host: str) -> int:
    # With a fixed seed, Nix can reuse an emulated run that it has already built.
    return secrets.randbelow(1_000_000) if target.is_host(host) else 1


def normalize_options(request: Request, target: Target) -> Request:
    """Record each value in one way: a default as None, and a path so that it holds from any folder."""
    partition = request.partition
    if partition and not target.machine.destination:
        partition = os.path.realpath(partition)
    return replace(
        request,
        era=None if request.era == DEFAULT_ERA else request.era,
        reference=None if request.reference == NATIVE else request.reference,
        partition=partition,
        kubeconfig=os.path.abspath(request.kubeconfig) if request.kubeconfig else None,
    )


def default_folder(requests: Sequence[Request]) -> Path:
    hosts = "-".join(dict.fromkeys(request.host for request in requests))
    return Path("results", f"{requests[0].study}-{hosts}-{time.strftime('%Y%m%d-%H%M%S')}")
