"""The order and the expected length of a run. Both are pure functions of the request and its seed."""

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence

from tare_model.benchmark import Benchmark
from tare_model.engine import GUEST_MEMORY_PERCENT, Engine, Kind
from tare_model.machine import Machine
from tare_model.parameter import Format, normalize
from tare_model.platform import Platform
from tare_model.request import Request


def launch_orders(request: Request) -> Iterator[list[Platform]]:
    """Yield, without end, the order in which each round starts the platforms."""
    shuffler, platforms = random.Random(request.seed), request.launched_platforms
    while True:
        yield shuffler.sample(platforms, len(platforms))


def planned_orders(request: Request) -> list[list[Platform]]:
    return list(itertools.islice(launch_orders(request), request.rounds))


def turn_orders(request: Request, round_number: int, benchmark: str, count: int) -> Iterator[list[int]]:
    """Yield, without end, the order in which so many platforms take their next slice each."""
    shuffler = random.Random(f"{request.seed} {round_number} {benchmark}")
    while True:
        yield sorted(range(count), key=lambda _: shuffler.random())


def starting_seconds(platform: Platform, engines: Mapping[str, Engine]) -> float:
    return sum(engines[name].seconds for name in platform.launched_names(engines) if name in engines)


def round_seconds(
    request: Request, platforms: Sequence[Platform], benchmarks: Mapping[str, Benchmark], engines: Mapping[str, Engine]
) -> float:
    """Return how long one round of these platforms should take, by the definitions' own estimates."""
    scaled = [each.as_slice() if request.can_slice(each) else each for each in request.scale_benchmarks(benchmarks)]
    return sum(
        starting_seconds(platform, engines)
        + sum(each.round_seconds for each in scaled if each.definition.has_split(platform.container_split))
        for platform in platforms
    )


def outermost_guest_mib(request: Request, machine: Machine) -> int:
    """Return the memory that a guest takes from the machine."""
    whole_mib = float(machine.capabilities.memory_mib)
    # A control domain sees only its own share of the machine.
    if machine.capabilities.hypervisor and request.baseline:
        whole_mib = request.baseline.machine.memory_gib * 1024
    return request.guest_memory or int(whole_mib * GUEST_MEMORY_PERCENT / 100)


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
