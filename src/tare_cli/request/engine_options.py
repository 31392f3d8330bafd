"""Chooses what guests and clusters are given. Guests get smaller where other programs hold their default memory."""

import os
from collections.abc import Sequence

from tare_cli.request.platforms import LEAST_GUEST_MIB
from tare_cli.request.target import Target
from tare_model.engine import GUEST_MEMORY_PERCENT, Kind
from tare_model.flags import Flags
from tare_model.machine import Capabilities
from tare_model.platform import Platform
from tare_model.request import EngineOptions

# The rest of what is free is left to QEMU itself, to the other platforms and to the page cache.
SHARE_OF_FREE = 0.85
# Free memory always moves a little, and two runs on one machine should get the same size.
STEP_MIB = 256


def choose_smaller_guest_mib(capabilities: Capabilities) -> int | None:
    """Return the most memory that a guest can have, or None if the default fits or nothing is known."""
    fitting_mib = capabilities.free_memory_mib * SHARE_OF_FREE
    if not fitting_mib or fitting_mib >= capabilities.memory_mib * GUEST_MEMORY_PERCENT / 100:
        return None
    return max(LEAST_GUEST_MIB, int(fitting_mib // STEP_MIB) * STEP_MIB)


def choose_engine_options(flags: Flags, platforms: Sequence[Platform], host: str, target: Target) -> EngineOptions:
    """They go into the request, so that they hold for every round, for a resume and for --like, from any folder."""
    guests = [engine for engine in target.engines_of(platforms) if engine.kind == Kind.GUEST]
    # A Xen guest's memory comes from the hypervisor, and not from this system.
    takes_memory = guests and target.is_host(host) and not any(engine.needs_own_boot for engine in guests)
    is_elsewhere = bool(target.machine.destination)
    return EngineOptions(
        guest_cpus=flags.guest_cpus,
        guest_memory=flags.guest_memory
        or (choose_smaller_guest_mib(target.machine.capabilities) if takes_memory else None),
        dom0_cpus=flags.dom0_cpus,
        partition=os.path.realpath(flags.partition) if flags.partition and not is_elsewhere else flags.partition,
        kubeconfig=os.path.abspath(flags.kubeconfig) if flags.kubeconfig else None,
        context=flags.context,
    )
