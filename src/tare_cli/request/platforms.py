"""Chooses a run's platforms, and refuses a flag that none of them uses or that one of them lacks."""

import os
from collections.abc import Sequence

from tare_cli.request.target import Target
from tare_model.engine import Engine, Kind
from tare_model.errors import UsageError, concerning
from tare_model.flags import Flags
from tare_model.machine import Machine
from tare_model.plan import list_guest_sizes
from tare_model.platform import CONTROL, NATIVE, Platform
from tare_model.requirement import Need
from tare_model.study import Study

LEAST_GUEST_MIB = 256


def list_platforms(flags: Flags, study: Study, target: Target, labels: Sequence[str] = ()) -> list[Platform]:
    """Return the valid platforms of the run, each once. Native is among them, unless workloads are compared."""
    names = [*([] if labels[1:] or flags.targets else [NATIVE]), *(flags.platforms or study.platforms)]
    platforms = list(map(Platform, dict.fromkeys(names)))
    for platform in platforms:
        platform.validate(target.catalog.engines)
    if flags.reference is not None and flags.reference not in platforms:
        try:
            Platform(flags.reference).validate(target.catalog.engines)
        except UsageError:
            # It may be a label or another part of a case's name, which is known once the cases are.
            if not (any(labels) or flags.sweep or flags.has_neighbours):
                raise
        else:
            platforms += [] if flags.reference in labels else [Platform(flags.reference)]
    return platforms


@concerning("platforms", "reference")
def choose_platforms(flags: Flags, study: Study, target: Target, labels: Sequence[str] = ()) -> list[Platform]:
    platforms = list_platforms(flags, study, target, labels)
    # An explanation's variants that change nothing show the noise, so a study's control would only take time.
    if flags.explain and not flags.platforms and flags.reference != CONTROL:
        platforms = [platform for platform in platforms if platform != CONTROL]
    if flags.vm and not any(engine.kind == Kind.MANAGED for engine in target.engines_of(platforms)):
        managed = next(Platform(name) for name, engine in target.catalog.engines.items() if engine.kind == Kind.MANAGED)
        if flags.platforms:
            raise UsageError(f"no platform of this run uses --vm. Add {managed}, or a stack such as {managed}+docker.")
        platforms.append(managed)
    # A platform that the user named must get what it needs. A study's own is skipped instead, so the rest can run.
    named = [platform for platform in platforms if flags.platforms or platform == flags.reference]
    engines, named_engines = target.engines_of(platforms), target.engines_of(named)
    check_partition(flags, engines, named_engines)
    check_guest_sizes(flags, engines, target.machine)
    check_cluster(flags, engines, named_engines)
    for platform in named:
        if not flags.vm and any(engine.kind == Kind.MANAGED for engine in target.engines_of([platform])):
            raise UsageError(f"{platform} needs --vm HOST")
    return platforms


def check_partition(flags: Flags, engines: list[Engine], named_engines: list[Engine]) -> None:
    if flags.partition and not any(engine.needs(Need.SETTING, "partition") for engine in engines):
        raise UsageError("no platform of this run uses --partition")
    for engine in named_engines:
        if engine.needs(Need.SETTING, "partition") and not flags.partition:
            raise UsageError(f"{engine.name} needs --partition DEVICE, which it will overwrite")


@concerning("guest_memory", "guest_cpus")
def check_guest_sizes(flags: Flags, engines: list[Engine], machine: Machine) -> None:
    if (flags.guest_cpus or flags.guest_memory) and not any(engine.kind == Kind.GUEST for engine in engines):
        raise UsageError("no platform of this run is a guest, so --guest-cpus and --guest-memory would do nothing")
    if flags.dom0_cpus and not any(engine.needs_own_boot for engine in engines):
        raise UsageError("no platform of this run is a Xen guest, so --dom0-cpus would do nothing")
    if flags.guest_memory:
        require_guest_fits("--guest-memory", flags.guest_memory, machine)


def require_guests_fit(platforms: Sequence[Platform], target: Target) -> None:
    for platform in platforms:
        for mib in filter(None, list_guest_sizes(platform, target.catalog.engines)):
            with concerning(f"platform.{platform}"):
                require_guest_fits(f"the memory of {platform}", mib, target.machine)


def require_guest_fits(what: str, mib: int, machine: Machine) -> None:
    # A control domain sees only its own share, so there the engine asks the hypervisor.
    is_too_much = mib > machine.capabilities.memory_mib and not machine.capabilities.hypervisor
    if mib < LEAST_GUEST_MIB or is_too_much:
        raise UsageError(f"{what} must be from {LEAST_GUEST_MIB} to {machine.capabilities.memory_mib} MiB here")


def check_cluster(flags: Flags, engines: list[Engine], named_engines: list[Engine]) -> None:
    """Accept only a cluster that was named in full, so that a run never lands on someone's default one."""
    has_flags = flags.kubeconfig is not None or flags.context is not None
    if not has_flags and not any(engine.is_users_cluster for engine in named_engines):
        return
    if not (clusters := [engine.name for engine in engines if engine.is_users_cluster]):
        has_own_node = any(engine.kind == Kind.CLUSTER for engine in engines)
        why = ". Its pods are on Tare's own node, as they always are inside a guest" if has_own_node else ""
        raise UsageError(f"no platform of this run uses --kubeconfig or --context{why}")
    if not (flags.kubeconfig and flags.context):
        raise UsageError(
            f"{clusters[0]} needs both --kubeconfig FILE and --context NAME, and never uses a default. "
            "`sudo ./tare node --kubeconfig FILE` starts a cluster."
        )
    if not os.path.isfile(flags.kubeconfig) or not os.access(flags.kubeconfig, os.R_OK):
        raise UsageError(f"{flags.kubeconfig} is not a file that can be read")
