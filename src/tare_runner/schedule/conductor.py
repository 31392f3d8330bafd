"""Takes a run from its preparation through its last round."""

import itertools
from collections.abc import Mapping, Sequence

from tare_model.benchmark import ScaledBenchmark
from tare_model.engine import Engine
from tare_model.machine import Machine
from tare_model.plan import starting_seconds
from tare_model.request import Request
from tare_runner.conditions.conditions import Conditions
from tare_runner.journal_writer import JournalWriter
from tare_runner.machine.sensors import Sensors
from tare_runner.progress import Progress
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.group import GroupRunner
from tare_runner.schedule.launcher import Launcher
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.preparation import size_benchmarks, skip_what_cannot_run
from tare_runner.schedule.rounds import schedule_rounds
from tare_runner.schedule.together import choose_together, own_sandbox


def run_rounds(
    request: Request,
    engines: Mapping[str, Engine],
    machine: Machine,
    sandbox: Sandbox,
    writer: JournalWriter,
    conditions: Conditions,
    progress: Progress,
) -> None:
    """Measure whatever the journal lacks. `engines` also holds those that the manifest does not, to say why."""
    ledger = Ledger(writer, progress.say)
    skip_what_cannot_run(request, engines, machine, sandbox, ledger)
    benchmarks = size_benchmarks(request, sandbox, ledger)
    # Smoke scale is too short to watch, and in an emulated machine the readings would move the figures.
    sensors = Sensors.if_readable() if request.scale != "smoke" and not machine.emulated else None
    runner = GroupRunner(Launcher(request, ledger, conditions.neighbour), ledger, conditions, progress, sensors)

    def expected_seconds(round_number: int, chosen: Sequence[ScaledBenchmark]) -> float:
        pending = {each: runner.pending(round_number, each, chosen) for each in request.launched_platforms}
        starts = sum(starting_seconds(platform, engines) for platform in pending if pending[platform])
        return starts + sum(benchmark.round_seconds for some in pending.values() for benchmark in some)

    progress.total = sum(expected_seconds(number, benchmarks) for number in range(1, request.rounds + 1))
    together = choose_together(request, machine, benchmarks, sandbox, ledger)
    for round_ in schedule_rounds(request, writer.journal, writer.append, progress.say, sandbox.now):
        chosen = [benchmark for benchmark in benchmarks if benchmark.name in round_.benchmarks]
        for platform, name in itertools.product(round_.platforms, round_.benchmarks):
            if not round_.plan.includes(platform, name):
                ledger.leave_out(round_.number, platform, name)
        if round_.number > request.rounds:
            progress.total = progress.done + expected_seconds(round_.number, chosen)
        if group := [platform for platform in round_.platforms if platform in together]:
            runner.run(round_.number, {each: own_sandbox(sandbox, request, each) for each in group}, chosen)
        for platform in round_.platforms:
            if platform not in together:
                runner.run(round_.number, {platform: sandbox}, chosen)
