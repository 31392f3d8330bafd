"""Carries out the rounds of one request. An ordinary run has one such series, and an explanation has two."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.machine import Machine
from tare_model.plan import starting_seconds
from tare_model.platform import Platform
from tare_model.request import Request
from tare_runner.conditions.conditions import Conditions
from tare_runner.machine.sensors import Sensors
from tare_runner.progress import Progress
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.audit import Auditor
from tare_runner.schedule.group import GroupRunner
from tare_runner.schedule.launcher import Launcher
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.preparation import size_benchmark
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

    def run(self) -> "Series":
        """Measure whatever the journal lacks, and return the series with the plans that it ended with."""
        self.run_until_replanned()
        if not (replanned := self.ledger.replanned):
            return self
        request, sandbox, ledger = self.request, self.sandbox, self.ledger
        whole = [each for each in request.scale_benchmarks(sandbox.manifest.benchmarks) if each.name in replanned]
        sized = {each.name: size_benchmark(each, request, sandbox, ledger) for each in whole}
        replanned.clear()
        return replace(self, benchmarks=[sized.get(each.name, each) for each in self.benchmarks]).run()

    def run_until_replanned(self) -> None:
        request, sandbox, ledger, progress = self.request, self.sandbox, self.ledger, self.progress
        runner, writer = self.make_runner(), ledger.writer
        planned = (self.expected_seconds(runner, number, self.benchmarks) for number in range(1, request.rounds + 1))
        progress.total, progress.countdown = progress.done + sum(planned), None
        together = choose_together(request, self.machine, self.benchmarks, sandbox, ledger)
        sandboxes = {each: own_sandbox(sandbox, request, each) for each in together}
        auditor = Auditor(runner, sandboxes, self.benchmarks)
        for round_ in schedule_rounds(request, writer.journal, writer.append, progress.say, sandbox.now):
            chosen = [benchmark for benchmark in self.benchmarks if benchmark.name in round_.benchmarks]
            for platform, name in itertools.product(round_.platforms, round_.benchmarks):
                if not round_.plan.includes(platform, name):
                    ledger.leave_out(round_.number, platform, name)
            if round_.number > request.rounds:
                progress.total = progress.done + self.expected_seconds(runner, round_.number, chosen)
            if request.budget and round_.seconds_left:
                progress.count_down(request.budget, round_.seconds_left)
            for group, benchmarks in self.list_groups(round_.platforms, sandboxes, chosen):
                runner.run(round_.number, group, benchmarks)
                if ledger.replanned:
                    return
            auditor.compare_with_first_runs()
            # This is at the end of the pilot, and whenever the rounds have doubled since.
            if math.log2(round_.number / request.rounds).is_integer() and round_.number >= request.rounds:
                auditor.compare_with_whole_runs()
            if ledger.replanned:
                return
        progress.countdown = None
        auditor.compare_with_whole_runs()

    def list_groups(
        self, platforms: Sequence[Platform], together: Mapping[Platform, Sandbox], chosen: Sequence[ScaledBenchmark]
    ) -> Iterator[tuple[Mapping[Platform, Sandbox], Sequence[ScaledBenchmark]]]:
        """Yield the platforms that are up at one time, with the benchmarks that they then run."""
        alone = [benchmark for benchmark in chosen if benchmark.alone]
        group = {platform: together[platform] for platform in platforms if platform in together}
        yield group, [benchmark for benchmark in chosen if not benchmark.alone]
        for platform in platforms:
            yield ({platform: group[platform]}, alone) if platform in group else ({platform: self.sandbox}, chosen)
