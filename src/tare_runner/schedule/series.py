"""Carries out the rounds of one request. An ordinary run has one such series, and an explanation has two."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from tare_model.benchmark import ScaledBenchmark
from tare_model.machine import Machine
from tare_model.plan import starting_seconds
from tare_model.request import Request
from tare_runner.conditions.conditions import Conditions
from tare_runner.machine.sensors import Sensors
from tare_runner.progress import Progress
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.group import GroupRunner
from tare_runner.schedule.launcher import Launcher
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.rounds import schedule_rounds
from tare_runner.schedule.together import choose_together, own_sandbox


@dataclass(frozen=True)
class Series:
    request: Request
    # In the order of running, each with the work that it does on every platform.
    benchmarks: Sequence[ScaledBenchmark]
    machine: Machine
    sandbox: Sandbox
    ledger: Ledger
    conditions: Conditions
    progress: Progress

    def make_runner(self) -> GroupRunner:
        # Smoke scale is too short to watch, and in an emulated machine the readings would move the figures.
        sensors = Sensors.if_readable() if self.request.scale != "smoke" and not self.machine.emulated else None
        launcher = Launcher(self.request, self.ledger, self.conditions.neighbour)
        return GroupRunner(launcher, self.ledger, self.conditions, self.progress, sensors)

    def expected_seconds(self, runner: GroupRunner, round_number: int, chosen: Sequence[ScaledBenchmark]) -> float:
        pending = {each: runner.pending(round_number, each, chosen) for each in self.request.launched_platforms}
        starts = sum(starting_seconds(each, self.sandbox.manifest.engines) for each in pending if pending[each])
        return starts + sum(benchmark.round_seconds for some in pending.values() for benchmark in some)

    def run(self) -> None:
        """Measure whatever the journal lacks."""
        request, sandbox, ledger, progress = self.request, self.sandbox, self.ledger, self.progress
        runner, writer = self.make_runner(), ledger.writer
        planned = (self.expected_seconds(runner, number, self.benchmarks) for number in range(1, request.rounds + 1))
        progress.total = progress.done + sum(planned)
        together = choose_together(request, self.machine, self.benchmarks, sandbox, ledger)
        for round_ in schedule_rounds(request, writer.journal, writer.append, progress.say, sandbox.now):
            chosen = [benchmark for benchmark in self.benchmarks if benchmark.name in round_.benchmarks]
            for platform, name in itertools.product(round_.platforms, round_.benchmarks):
                if not round_.plan.includes(platform, name):
                    ledger.leave_out(round_.number, platform, name)
            if round_.number > request.rounds:
                progress.total = progress.done + self.expected_seconds(runner, round_.number, chosen)
            if request.budget and round_.seconds_left:
                progress.count_down(request.budget, round_.seconds_left)
            if group := [platform for platform in round_.platforms if platform in together]:
                runner.run(round_.number, {each: own_sandbox(sandbox, request, each) for each in group}, chosen)
            for platform in round_.platforms:
                if platform not in together:
                    runner.run(round_.number, {platform: sandbox}, chosen)
        progress.countdown = None
