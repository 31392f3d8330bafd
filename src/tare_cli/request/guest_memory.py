"""Makes a run's guests smaller where other programs hold the memory that they would have by default."""

from dataclasses import replace

from tare_cli.request.platforms import LEAST_GUEST_MIB
from tare_cli.request.target import Target
from tare_model.engine import GUEST_MEMORY_PERCENT, Kind
from tare_model.machine import Capabilities
from tare_model.request import Request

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


def apply_free_memory(request: Request, target: Target) -> Request:
    """The size goes into the request, so that it holds for every round, for a resume and for --like."""
    guests = [engine for engine in target.engines_of(request.platforms) if engine.kind == Kind.GUEST]
    # A Xen guest's memory comes from the hypervisor, and not from this system.
    if request.guest_memory or not guests or any(engine.needs_own_boot for engine in guests):
        return request
    return replace(request, guest_memory=choose_smaller_guest_mib(target.machine_for(request).capabilities))
