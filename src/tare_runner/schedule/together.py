"""Chooses the platforms that are up together in a round. Each of the others runs alone, after them."""

from collections.abc import Sequence
from dataclasses import replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.engine import Engine, Kind
from tare_model.machine import Machine
from tare_model.plan import list_guest_sizes, outermost_guest_mib
from tare_model.platform import Platform
from tare_model.request import Request
from tare_model.requirement import Need
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.pausing import count_held_mib

# The rest is left to the machine's own system and its page cache.
USABLE_SHARE = 0.9
# An idle container holds about this much, with its engine's daemons, where it has any.
CONTAINER_MIB = 64


def find_reason_to_run_alone(stack: Sequence[Engine]) -> str:
    for engine in stack:
        if engine.is_users_cluster or engine.kind == Kind.MANAGED or engine.needs_own_boot:
            return "it does not run inside a sandbox of its own"
        if engine.kind == Kind.CLUSTER:
            return "its node is never idle, and would disturb the others"
        if engine.needs(Need.SETTING, "partition"):
            return "it needs the whole partition"
    return ""


def choose_together(
    request: Request, machine: Machine, benchmarks: Sequence[ScaledBenchmark], sandbox: Sandbox, ledger: Ledger
) -> set[Platform]:
    if not request.takes_turns:
        return set()
    engines = sandbox.manifest.engines
    platforms = [
        each for each in request.launched_platforms if any(ledger.can_run(each, one.name) for one in benchmarks)
    ]
    default_mib = outermost_guest_mib(request, machine)
    guests = {each: sizes[0] or default_mib for each in platforms if (sizes := list_guest_sizes(each, engines))}
    free_mib = machine.capabilities.memory_mib * USABLE_SHARE
    free_mib = min(free_mib, machine.capabilities.free_memory_mib or free_mib)
    free_mib -= max(count_held_mib(benchmark, len(platforms), sandbox.sizes) for benchmark in benchmarks)
    together = set()
    # Containers are small, so they all take part, and guests have what is left.
    for platform in sorted(platforms, key=lambda platform: platform in guests):
        reason = find_reason_to_run_alone(platform.stack(engines))
        if not reason and guests.get(platform, 0) > max(0, free_mib):
            reason = (
                f"its {guests[platform]} MiB do not fit beside the others. "
                "With a smaller --guest-memory it can take turns too"
            )
        if not reason:
            together.add(platform)
            free_mib -= guests.get(platform, CONTAINER_MIB if platform.layers else 0)
        elif len(platforms) > 1:
            ledger.note(f"{platform} runs alone after the others in each round, so its intervals are wider: {reason}.")
    return together


def own_sandbox(sandbox: Sandbox, request: Request, platform: Platform) -> Sandbox:
    """Return a sandbox whose scratch folder and engine state no other platform shares."""
    return replace(sandbox, workspace=sandbox.workspace.nested(f"p{request.platforms.index(platform)}"))
