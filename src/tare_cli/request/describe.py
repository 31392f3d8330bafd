"""Says what a run will do, and how long it will take."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from tare_cli.request.duration import describe_time
from tare_cli.request.explanation import describe_candidates, with_candidates
from tare_cli.request.neighbours import describe_neighbours
from tare_cli.request.target import Target
from tare_model.compose import describe_differences
from tare_model.obstacles import Obstacle, benchmark_obstacle, pair_obstacle
from tare_model.plan import launch_orders
from tare_model.request import Request
from tare_model.sizing import LAUNCHES_OF_SEARCH
from tare_runner.machine.thermometers import hottest
from tare_runner.status import DryRun, post


def find_skipped(target: Target, request: Request) -> dict[str, Obstacle]:
    """Return the cases and the benchmarks that will be skipped, by name."""
    definitions, machine = target.catalog.benchmarks[request.host], target.machine_for(request)
    obstacles = [(case.name, target.find_obstacle(case, request)) for case in request.select_launched(request.cases)]
    obstacles += [(name, benchmark_obstacle(definitions[name], machine)) for name in request.benchmarks]
    return {name: obstacle for name, obstacle in obstacles if obstacle and obstacle.skips}


def describe_skipped_pairs(target: Target, request: Request, skipped: Collection[str]) -> list[str]:
    """Return a line for each reason that platforms leave out some benchmarks, though both can run."""
    definitions = target.catalog.benchmarks[request.host]
    platforms_by_loss: dict[tuple[str, Obstacle], list[str]] = defaultdict(list)
    for case in (each for each in request.select_launched(request.cases) if each.name not in skipped):
        stack, lost = case.platform.stack(target.catalog.engines), defaultdict(list)
        for name in (each for each in request.benchmarks if each not in skipped and case.runs(each)):
            if obstacle := pair_obstacle(case.platform, stack, definitions[name], request):
                lost[obstacle].append(name)
        for obstacle, names in lost.items():
            platforms_by_loss[", ".join(names), obstacle].append(case.name)
    return [
        f"{', '.join(platforms)} will leave out {names}: {obstacle.cause}. {obstacle.remedy}".strip()
        for (names, obstacle), platforms in platforms_by_loss.items()
    ]


def summarize_plan(target: Target, request: Request) -> str:
    """Return one line. Its counts and its duration leave out what will be skipped."""
    skipped = find_skipped(target, request)
    cases = [case for case in request.select_launched(request.cases) if case.name not in skipped]
    # Only a start shows which of an explanation's variants are needed.
    cases, at_most = (with_candidates(cases, request, target), "up to ") if request.explain else (cases, "")
    benchmarks = [name for name in request.benchmarks if name not in skipped]
    rounds, duration = describe_time(request, cases, benchmarks, target)
    what = "platforms" if all(case.name == case.platform for case in cases) else "cases"
    is_cold = benchmarks == ["command"] and request.find_cold_kernel(target.catalog.engines)
    takes_turns = request.takes_turns and not is_cold
    sentences = [
        f"{request.study} on {request.host} at {request.scale} scale, seed {request.seed}.",
        f"Benchmarks: {len(benchmarks)}, {what}: {at_most}{len(cases)}, rounds: {rounds}.",
        f"Duration: {duration}.",
        f"The {what} take turns at slices." if takes_turns else f"The {what} run one at a time.",
    ]
    if request.paper and request.agenda and request.agenda.is_narrowed:
        counts = f"{len(request.agenda.claims) or 'none'} of the paper's {len(request.paper.claims)} claims"
        sentences.append(f"It can judge {counts} here.")
    if request.explain:
        sentences.append("That includes the remedies' fresh rounds and the counting.")
    if request.sizing:
        sentences.append(
            f"That includes the search, which takes about {LAUNCHES_OF_SEARCH} launches for each platform."
        )
    if any(each.setup or each.has_packages for each in request.workloads.values()):
        sentences.append("Installing the packages and any --setup take extra time, in the first run that needs them.")
    if request.variation.reference:
        sentences.append(f"Ratios are taken against {request.variation.reference}.")
    sentences += describe_neighbours(request)
    if request.workload and request.workload.compose:
        platforms = {case.name: case.platform for case in cases if case in request.cases}
        sentences += describe_differences(request.workload.compose, platforms, target.catalog.engines)
    return " ".join(sentences)


def describe_needs(target: Target, request: Request) -> str:
    benchmarks = request.scale_benchmarks(target.catalog.benchmarks[request.host])
    sizes = target.machine.capabilities.sizes
    disk_mib = max(benchmark.disk_mib(sizes) for benchmark in benchmarks)
    memory_mib = max(benchmark.memory_mib(sizes) for benchmark in benchmarks)
    return f"the most that one benchmark needs: {disk_mib} MiB of scratch space, {memory_mib} MiB of memory"


def describe_left_out(request: Request) -> list[str]:
    """Return a line for each reason that claims are left out."""
    counts = Counter(request.agenda.left_out.values() if request.agenda else [])
    if request.agenda and request.agenda.is_narrowed and request.paper:
        counts.update("Tare's set-up differs from the paper's" for claim in request.paper.claims if claim.differs)
    return [f"{count} of the claims will stay open: {reason}" for reason, count in counts.items()]


def describe_dry_run(target: Target, request: Request) -> DryRun:
    skipped = find_skipped(target, request)
    orders = launch_orders(request.seed, request.select_launched(request.cases))
    details = [
        f"benchmarks: {', '.join(request.benchmarks)}",
        describe_needs(target, request),
        *(describe_candidates(request, target) if request.explain else []),
        *(f"round {n}: {', '.join(case.name for case in next(orders))}" for n in range(1, request.stop.rounds + 1)),
    ]
    warnings = [
        *(f"{name} will be skipped: {obstacle.cause}. {obstacle.remedy}".strip() for name, obstacle in skipped.items()),
        *describe_skipped_pairs(target, request, skipped),
        *describe_left_out(request),
    ]
    if request.method.cool_down and not target.machine.destination and not hottest(Path("/")):
        warnings.append("--cool-down will be refused: this machine shows no thermometer for its CPUs")
    return DryRun(summary=summarize_plan(target, request), details=details, warnings=warnings)


def print_dry_run(target: Target, request: Request) -> None:
    print(plan := describe_dry_run(target, request))
    post(plan=plan)
