"""Chooses the cases that are up together in a round. Each of the others runs alone, after them."""

from collections.abc import Sequence

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.engine import Engine, Kind
from tare_model.machine import Machine
from tare_model.plan import list_guest_sizes, outermost_guest_mib
from tare_model.request import Request
from tare_model.requirement import Need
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
        if engine.is_virtual_machine and engine.has_gpus:
            return "only one guest at a time can have a GPU"
    return ""


def choose_together(
    request: Request, cases: Sequence[Case], machine: Machine, benchmarks: Sequence[ScaledBenchmark], ledger: Ledger
) -> set[str]:
    if not request.takes_turns:
        return set()
    engines, sizes = ledger.journal.header.manifest.engines, ledger.journal.header.sizes
    cases = [case for case in cases if any(ledger.can_run(case.name, one.name) for one in benchmarks)]
    default_mib = outermost_guest_mib(request, machine)
    guests = {case.name: mib[0] or default_mib for case in cases if (mib := list_guest_sizes(case.platform, engines))}
    free_mib = machine.capabilities.memory_mib * USABLE_SHARE
    free_mib = min(free_mib, machine.capabilities.free_memory_mib or free_mib)
    free_mib -= max(count_held_mib(benchmark, len(cases), sizes) for benchmark in benchmarks)
    together = set()
    # Containers are small, so they all take part, and guests have what is left.
    # A neighbour competes with its own case alone, so that case is never up with others.
    for case in sorted((case for case in cases if not case.neighbour), key=lambda case: case.name in guests):
        reason = find_reason_to_run_alone(case.platform.stack(engines))
        if not reason and guests.get(case.name, 0) > max(0, free_mib):
            reason = (
                f"its {guests[case.name]} MiB do not fit beside the others. "
                "With a smaller --guest-memory it can take turns too"
            )
        if not reason:
            together.add(case.name)
            free_mib -= guests.get(case.name, CONTAINER_MIB if case.platform.layers else 0)
        elif len(cases) > 1:
            ledger.note(f"{case.name} runs alone after the others in each round, so its intervals are wider: {reason}.")
    return together
