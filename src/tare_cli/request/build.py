"""Builds the request for one machine. A flag outranks --like, which outranks the study, which outranks a default."""

import functools
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tare_cli.backend.manifests import installed_manifest
from tare_cli.request import repeat
from tare_cli.request.agenda import set_agenda
from tare_cli.request.baseline import apply_baseline
from tare_cli.request.cases import list_cases
from tare_cli.request.engine_options import choose_engine_options
from tare_cli.request.era import require_in_era
from tare_cli.request.explanation import require_explainable
from tare_cli.request.method import choose_method
from tare_cli.request.neighbour_remedies import make_trial_of_remedies
from tare_cli.request.neighbours import choose_neighbours, define_own_neighbours, without_neighbours_root
from tare_cli.request.other_machines import choose_other_machines
from tare_cli.request.parameters import resolve_parameters
from tare_cli.request.platforms import choose_platforms, require_guests_fit
from tare_cli.request.repeat import PreviousRun
from tare_cli.request.schedule import choose_stop_rule, require_can_judge
from tare_cli.request.sizing import DEFAULT_PLATFORM, make_search
from tare_cli.request.study import choose_study
from tare_cli.request.study_file import STUDY_SETTINGS, ChosenStudy
from tare_cli.request.study_flags import fill_from_file
from tare_cli.request.target import Target
from tare_cli.workload import pinning
from tare_cli.workload.command import read_workload_flags, record_flags, resolve_paths
from tare_cli.workload.definition import Workload
from tare_cli.workload.http_server import list_http_flags, put_under_load
from tare_cli.workload.revisions import resolve_revisions
from tare_cli.workload.versions import list_workloads
from tare_model.benchmark import SCALES
from tare_model.case import list_labels
from tare_model.compose import lend_settings
from tare_model.errors import UsageError, errors_in, require_known
from tare_model.flags import Flags
from tare_model.platform import NATIVE
from tare_model.request import DEFAULT_ERA, Request, Variation
from tare_model.settings import DEFAULT_SCRATCH
from tare_model.stop_rule import StopRule
from tare_model.study import Study
from tare_model.workload import PinnedWorkload


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A run that has been checked and has not begun."""

    target: Target
    request: Request
    scratch: Path
    # The run that --like repeats.
    previous: PreviousRun | None
    # Pinning copies the user's files, so it waits until the run is sure to begin. Until then, the request has outlines.
    unpinned_workloads: dict[str, Workload]
    unpinned_neighbours: dict[str, Workload]

    def pin_workloads(self, local_scratch: Path) -> "Plan":
        request = self.request
        arch, era = self.target.catalog.hosts[request.host].arch, request.era or DEFAULT_ERA
        pin = functools.partial(pinning.pin_workloads, arch=arch, scratch=local_scratch, era=era)
        request = replace(request, workloads=pin(self.unpinned_workloads)) if self.unpinned_workloads else request
        for kind, own in self.unpinned_neighbours.items():
            request = replace(request, neighbours=request.neighbours | pin({kind: own}, what="the neighbour"))
        return replace(self, request=request, unpinned_workloads={}, unpinned_neighbours={})


def build_plan(flags: Flags, target: Target, previous: PreviousRun | None = None) -> Plan:
    """With --like, the flags and the previous run are those that `apply_previous_run` returned."""
    study = repeat.recall_study(previous, flags, target) if previous else choose_study(flags, target)
    require_host(target, study.host)
    target = target.with_named_platforms(study.definition.named_platforms)
    flags = resolve_paths(flags, Path.cwd())
    flags = choose_neighbours(flags, fill_from_file(flags, study.flags), study)
    pinned = previous.workloads if previous else {}
    flags = flags if pinned else resolve_revisions(flags)
    unpinned = {} if pinned else choose_workloads(flags, study)
    neighbours = previous.neighbours if previous else {}
    own = {} if neighbours else define_own_neighbours(flags, unpinned)
    neighbours = neighbours or {kind: each.outline for kind, each in own.items()}
    labels = list_labels(pinned or unpinned)
    if (labels[1:] or flags.targets) and not study.names_platforms:
        study = study.override(platforms=[DEFAULT_PLATFORM if flags.targets else NATIVE])
    if previous:
        flags = repeat.fit_to_platforms(flags, previous, study.definition, target, labels)
    workloads = pinned or {key: workload.outline for key, workload in unpinned.items()}
    require_can_run([*workloads.values(), *neighbours.values()], target, study.host)
    for workload in [*unpinned.values(), *own.values()]:
        workload.require_possible(target.catalog.hosts[study.host].arch)
    if first := next(iter(workloads.values()), None):
        target = target.with_benchmark(first.name, first.definition)
        study = study.override(benchmarks=[first.name], parameters={})
        if first.compose and flags.explain:
            lent = lend_settings(first.compose, target.catalog.engines.values())
            study = study.override(named_platforms=lent | study.definition.named_platforms)
            target = target.with_named_platforms(study.definition.named_platforms)
    request = build_request(flags, study, target, workloads, neighbours)
    if previous:
        request = repeat.apply_previous_parameters(request, previous, target.catalog)
    request = set_agenda(request, flags, study.definition, target, previous.request if previous else None)
    request = replace(request, stop=choose_stop_rule(request, flags, study.definition, target))
    if flags.targets:
        request = make_search(request, flags, target)
    if request.explain and flags.has_neighbours:
        request = make_trial_of_remedies(request, flags, previous)
    if request.explain:
        require_explainable(request, flags, target)
    if flags.max_loss is not None:
        require_can_judge(request)
    request = apply_baseline(request, flags.baseline, target)
    scratch = flags.scratch or DEFAULT_SCRATCH
    return Plan(
        target=target,
        request=request,
        scratch=scratch,
        previous=previous,
        unpinned_workloads=unpinned,
        unpinned_neighbours=own,
    )


def require_can_run(workloads: Sequence[PinnedWorkload], target: Target, host: str) -> None:
    if workloads and (installed_manifest() or not target.is_host(host)):
        raise UsageError("a workload of your own needs Nix and the real machine. Use ./tare on it, or --ssh.")
    if target.machine.destination and any(workload.machine_folders for workload in workloads):
        raise UsageError("--from-machine copies no programs, so it cannot go with --ssh. Run Tare on that machine.")


def require_host(target: Target, host: str) -> None:
    """Refuse another machine that is not of that kind. For this machine, QEMU stands in instead."""
    machine = target.machine
    if machine.destination and not target.is_host(host):
        kind = machine.model or machine.architecture
        raise UsageError(f"{machine.destination} is not {host}: it is {kind}. Use --host {target.host}.")


def choose_workloads(flags: Flags, study: ChosenStudy) -> dict[str, Workload]:
    flags = without_neighbours_root(flags, study)
    command = read_workload_flags(flags)
    if command and (study.definition.paper or study.workload):
        raise UsageError(f"--command and --image cannot be added to {flags.study or study.name}")
    if not (command or study.workload) and (stray := list_http_flags(flags)):
        raise UsageError(f"{stray[0]} needs a server: --command, --image or --compose")
    if not (versions := command or ([study.workload] if study.workload else [])):
        if stray := [name for name in ("label", "setup", "prepare", "env") if getattr(flags, name)]:
            raise UsageError(f"--{stray[0]} needs --command or --image")
        return {}
    if flags.benchmarks not in (None, [versions[0].name]):
        raise UsageError("a workload of your own runs in its own root, so it cannot share a run with --benchmarks")
    workloads = list_workloads([put_under_load(each, flags) for each in versions], flags)
    for workload in workloads.values():
        if workload.http:
            workload.http.encode()
    return workloads


def fill_from_study(flags: Flags, study: Study) -> Flags:
    """Return the flags, with the study's value for each that was not given."""
    if (flags.scale or study.scale) == "paper" and study.at_paper_scale.rounds:
        study = replace(study, rounds=study.at_paper_scale.rounds)
    values = {setting.name: getattr(flags, setting.name) for setting in STUDY_SETTINGS}
    return replace(
        flags, **{name: getattr(study, name) for name, value in values.items() if value is None or value is False}
    )


def build_request(
    flags: Flags,
    study: ChosenStudy,
    target: Target,
    workloads: Mapping[str, PinnedWorkload],
    neighbours: Mapping[str, PinnedWorkload],
) -> Request:
    """Return what to measure, with a fixed number of rounds."""
    settings, host = fill_from_study(flags, study.definition), study.host
    assert settings.scale is not None and settings.benchmarks is not None and settings.rounds is not None
    definitions, benchmarks = target.catalog.benchmarks[host], list(dict.fromkeys(settings.benchmarks))
    require_known("scale", settings.scale, SCALES)
    for name in benchmarks:
        require_known("benchmark", name, definitions)
    if flags.max_errors and not any(definitions[name].is_service for name in benchmarks):
        raise UsageError("--max-errors is a share of a load's requests, and this run has no service under a load")
    if settings.warm and not any(definitions[name].is_users_command for name in benchmarks):
        raise UsageError("--warm repeats a command of your own, so it needs --command or --image")
    is_native_by_default = not (flags.has_neighbours or list_labels(workloads)[1:])
    variation = Variation(
        platforms=choose_platforms(flags, study.definition, target, list_labels(workloads)),
        named_platforms=study.definition.named_platforms,
        reference=None if flags.reference == NATIVE and is_native_by_default else flags.reference,
        sweep=flags.sweep,
        neighbour=list(dict.fromkeys(flags.neighbour)),
        neighbour_command=flags.neighbour_command,
        neighbour_image=list(map(str, flags.neighbour_image)),
        neighbour_limits=list(dict.fromkeys(flags.neighbour_limits)),
        without_neighbour="neighbour" in (flags.without or []),
        workload_flags=record_flags(flags),
    )
    with errors_in(flags.study or study.name):
        sizes = target.machine.capabilities.sizes
        parameters = resolve_parameters(study.definition, definitions, settings.scale, sizes)
    request = Request(
        study=study.name,
        study_file=study.text,
        paper=study.definition.paper,
        name=flags.name,
        host=host,
        era=None if flags.era == DEFAULT_ERA else flags.era,
        scale=settings.scale,
        benchmarks=benchmarks,
        parameters={name: values for name, values in parameters.items() if name in benchmarks},
        workloads=dict(workloads),
        neighbours=dict(neighbours),
        seed=choose_seed(target, host) if flags.seed is None else flags.seed,
        explain=flags.explain,
        variation=variation,
        stop=StopRule(
            rounds=settings.rounds, margin=study.definition.margin, max_loss=flags.max_loss, in_step=bool(flags.explain)
        ),
        method=choose_method(settings, host, target),
        engine_options=choose_engine_options(settings, variation.platforms, host, target),
        machines=choose_other_machines(flags, host, benchmarks, target),
    )
    request = replace(request, cases=list_cases(request, target))
    require_guests_fit(request.platforms, target)
    require_in_era(request, target.catalog)
    return request


def choose_seed(target: Target, host: str) -> int:
    # With a fixed seed, Nix can reuse an emulated run that it has already built.
    return secrets.randbelow(1_000_000) if target.is_host(host) else 1


def default_folder(requests: Sequence[Request]) -> Path:
    hosts = "-".join(dict.fromkeys(request.host for request in requests))
    return Path("results", f"{requests[0].study}-{hosts}-{time.strftime('%Y%m%d-%H%M%S')}")
