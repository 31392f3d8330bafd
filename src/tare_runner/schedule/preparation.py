"""What is settled before the first round: which platforms and benchmarks are skipped, and the size of the work."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.engine import Engine
from tare_model.entries import Calibration
from tare_model.machine import Machine, Privilege
from tare_model.obstacles import NEEDS_ROOT, Obstacle, benchmark_obstacle, pair_obstacle, platform_obstacle
from tare_model.plan import list_guest_sizes
from tare_model.platform import Platform
from tare_model.request import Request
from tare_model.requirement import Need
from tare_runner.measure import Measurement, Trial, calibrate
from tare_runner.sandbox.boot_test import run_boot_test
from tare_runner.sandbox.instance import time_limit
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.frequency import keep_frequencies_equal
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.pausing import count_held_mib, without_pauses
from tare_runner.schedule.slicing import find_plan, plan_slices

# Tools that pause may hold this share of the machine's memory between them. A guest takes three quarters by default.
MOST_HELD_SHARE, MOST_HELD_SHARE_BESIDE_GUESTS = 0.5, 0.1


def skip_what_cannot_run(
    request: Request, engines: Mapping[str, Engine], machine: Machine, sandbox: Sandbox, ledger: Ledger
) -> None:
    for platform in request.launched_platforms:
        obstacle = platform_obstacle(platform, engines, machine, request)
        if obstacle and not obstacle.skips:
            machine = run_boot_tests(platform.stack(engines)[0], machine, sandbox, ledger)
            obstacle = platform_obstacle(platform, engines, machine, request)
        if obstacle and obstacle.skips:
            ledger.skip(obstacle, platform=platform)
    definitions = sandbox.manifest.benchmarks
    for name in request.benchmarks:
        if obstacle := benchmark_obstacle(definitions[name], machine):
            ledger.skip(obstacle, benchmark=name)
    for platform, name in itertools.product(request.launched_platforms, request.benchmarks):
        if ledger.can_run(platform, name) and (obstacle := find_pair_obstacle(request, sandbox, platform, name)):
            ledger.skip(obstacle, platform, name)


def find_pair_obstacle(request: Request, sandbox: Sandbox, platform: Platform, benchmark: str) -> Obstacle | None:
    stack, definition = sandbox.manifest.stack(platform), sandbox.manifest.benchmarks[benchmark]
    # Only root can link the machine's own network to a peer.
    if definition.peer and sandbox.privilege != Privilege.ROOT and any(engine.on_machine for engine in stack):
        return NEEDS_ROOT
    return pair_obstacle(platform, stack, definition, request)


def run_boot_tests(engine: Engine, machine: Machine, sandbox: Sandbox, ledger: Ledger) -> Machine:
    """Run the boot tests that the engine requires and the machine has not had, and return it with their outcomes."""
    outcomes = dict(machine.capabilities.boot_tests)
    for requirement in engine.requirements:
        if requirement.need == Need.BOOT_TEST and requirement.name not in outcomes and sandbox.IS_INTERACTIVE:
            ledger.say(f"booting a test guest, to see whether {requirement.name} works here")
            outcomes[requirement.name] = run_boot_test(sandbox, engine, requirement.name)
    return replace(machine, capabilities=replace(machine.capabilities, boot_tests=outcomes))


def size_benchmarks(request: Request, sandbox: Sandbox, ledger: Ledger) -> Sequence[ScaledBenchmark]:
    """Return the benchmarks in the order of running, each with the work that it does on every platform."""
    scaled = request.scale_benchmarks(sandbox.manifest.benchmarks)
    sized = [size_benchmark(benchmark, request, sandbox, ledger) for benchmark in scaled]
    sized = [fit_in_memory(benchmark, request, sandbox, ledger) for benchmark in keep_frequencies_equal(sized, ledger)]
    whole = [each.name for each in sized if not (each.turns or each.alone or each.definition.is_users_own)]
    if request.is_sliced and request.scale == "quick" and whole:
        reason = ", since a CPU quota shows only in sustained work" if request.has_quota else ""
        ledger.note(f"Not sliced{reason}, so each turn is one whole run: {', '.join(whole)}.")
    if request.is_sliced:
        # Memory that is freed can stall a virtual machine's disk for seconds afterwards, and all platforms free it at
        # once. So the largest come last.
        sized.sort(key=lambda benchmark: benchmark.memory_mib(sandbox.sizes) + benchmark.disk_mib(sandbox.sizes))
    # An application stops the innermost container, and a benchmark from outside stops a guest too, so they come last.
    return sorted(sized, key=lambda benchmark: (benchmark.definition.outside, bool(benchmark.definition.application)))


def fit_in_memory(benchmark: ScaledBenchmark, request: Request, sandbox: Sandbox, ledger: Ledger) -> ScaledBenchmark:
    mib = count_held_mib(benchmark, len(request.platforms), sandbox.sizes)
    has_guests = any(list_guest_sizes(platform, sandbox.manifest.engines) for platform in request.platforms)
    share = MOST_HELD_SHARE_BESIDE_GUESTS if has_guests else MOST_HELD_SHARE
    # The journal's figure makes a resumed run decide as it did before.
    if not benchmark.pause or mib / 1024 <= share * ledger.writer.journal.header.machine.memory_gib:
        return benchmark
    ledger.note(f"{benchmark.name} does not pause, since that would take {mib} MiB. Its intervals are wider.")
    return without_pauses(benchmark)


def size_benchmark(benchmark: ScaledBenchmark, request: Request, sandbox: Sandbox, ledger: Ledger) -> ScaledBenchmark:
    sliced = plan_slices(benchmark, request, sandbox, ledger) if request.can_slice(benchmark) else None
    plan = find_plan(benchmark.name, request, ledger)
    # Nobody looks at what one whole run of a command leaves, such as a process that would slow the other platforms.
    alone = bool(plan and plan.alone) or (benchmark.definition.is_users_command and not sliced)
    return replace(sliced or size_whole_run(benchmark, request, sandbox, ledger), alone=alone)


def size_whole_run(benchmark: ScaledBenchmark, request: Request, sandbox: Sandbox, ledger: Ledger) -> ScaledBenchmark:
    """Calibrate a benchmark once for the whole run, natively, so that every platform does the same work."""
    if request.baseline:
        return benchmark.with_parameters(request.baseline.parameters[benchmark.name])
    if earlier := ledger.writer.journal.calibrated_parameters.get(benchmark.name):
        return benchmark.with_parameters(earlier)
    if "grow" not in benchmark.parameters or (None, benchmark.name) in ledger.skipped or not sandbox.IS_INTERACTIVE:
        return benchmark
    ledger.say(f"sizing {benchmark.name} for this machine")
    started, limit = sandbox.now(), request.timeout or time_limit(benchmark.seconds)
    with sandbox.open() as channel:

        def measure(candidate: ScaledBenchmark) -> Measurement:
            return Trial(channel, candidate, sandbox.values, sandbox.working_path, limit, sandbox.now).measure()

        benchmark = calibrate(benchmark, measure)
    sandbox.workspace.stop_if_full("")
    seconds = sandbox.now() - started
    ledger.writer.append(Calibration(benchmark=benchmark.name, parameters=benchmark.parameters, seconds=seconds))
    return benchmark
