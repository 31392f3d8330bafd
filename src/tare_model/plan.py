"""The order and the expected length of a run. Both are pure functions of the request and its seed."""

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence

from tare_model.benchmark import Benchmark
from tare_model.case import Case
from tare_model.engine import GUEST_MEMORY_PERCENT, Engine, Kind
from tare_model.machine import Machine
from tare_model.parameter import Format, normalize
from tare_model.platform import Platform
from tare_model.request import Request

# What each further container adds to an application's round, in which it is started and stopped twice.
CONTAINER_SECONDS = 0.4


def launch_orders(seed: int, cases: Sequence[Case]) -> Iterator[list[Case]]:
    """Yield, without end, the order in which each round starts the cases."""
    shuffler = random.Random(seed)
    while True:
        yield shuffler.sample(cases, len(cases))


def turn_orders(seed: int, round_number: int, benchmark: str, count: int) -> Iterator[list[int]]:
    """Yield, without end, the order in which so many cases take their next slice each."""
    shuffler = random.Random(f"{seed} {round_number} {benchmark}")
    while True:
        yield sorted(range(count), key=lambda _: shuffler.random())


def starting_seconds(platform: Platform, engines: Mapping[str, Engine]) -> float:
    return sum(engines[name].seconds for name in platform.launched_names(engines) if name in engines)


def splitting_seconds(platform: Platform) -> float:
    """Return how much longer an application takes as `@N`. Only its definition knows how many `@many` is."""
    split = platform.container_split
    return CONTAINER_SECONDS * (int(split) - 1) if platform.layers and split.isdigit() else 0


def cell_seconds(
    request: Request, case: Case, name: str, benchmarks: Mapping[str, Benchmark], engines: Mapping[str, Engine]
) -> float:
    """Return how long a case should take over one benchmark in a round."""
    if not (case.runs(name) and benchmarks[name].has_split(case.platform.container_split)):
        return 0
    whole = request.scale_benchmark(name, benchmarks[name], case)
    paced = whole.as_slice() if request.can_slice(whole, engines) else whole
    return paced.round_seconds + splitting_seconds(case.platform)


def round_seconds(
    request: Request, cases: Sequence[Case], benchmarks: Mapping[str, Benchmark], engines: Mapping[str, Engine]
) -> float:
    """Return how long one round of these cases should take, by the definitions' own estimates."""
    seconds = sum(starting_seconds(case.platform, engines) for case in cases)
    cells = itertools.product(cases, request.benchmarks)
    return seconds + sum(cell_seconds(request, case, name, benchmarks, engines) for case, name in cells)


def outermost_guest_mib(request: Request, machine: Machine) -> int:
    """Return the memory that a guest takes from the machine."""
    whole_mib = float(machine.capabilities.memory_mib)
    # A control domain sees only its own share of the machine.
    if machine.capabilities.hypervisor and request.machines.baseline:
        whole_mib = request.machines.baseline.machine.memory_gib * 1024
    return request.engine_options.guest_memory or int(whole_mib * GUEST_MEMORY_PERCENT / 100)


def list_guest_sizes(platform: Platform, engines: Mapping[str, Engine]) -> list[int | None]:
    """Return the memory that each guest of a platform is set to have, outermost first. None is the default."""
    stack = platform.stack(engines) if platform.is_known(engines) else []
    sizes = [engine.settings.get("memory") for engine in stack if engine.kind == Kind.GUEST]
    return [int(normalize(size, Format.MEBIBYTES)) if size else None for size in sizes]


def guest_memory_mib(request: Request, engines: Mapping[str, Engine], machine: Machine) -> dict[str, int]:
    """Return the memory of the innermost guest of each platform that Tare boots."""
    share, outermost_mib = GUEST_MEMORY_PERCENT / 100, outermost_guest_mib(request, machine)
    sizes: dict[str, int] = {}
    for platform in request.platforms:
        mib = outermost_mib / share
        for own_mib in list_guest_sizes(platform, engines):
            mib = own_mib or mib * share
            sizes[platform] = round(mib)
    return sizes
