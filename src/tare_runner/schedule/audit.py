"""Holds a run's slices against whole runs on this very machine. Slices are only a quicker way to the same figure."""

import itertools
import math
import random
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import Audit, Launch, Sample, SlicePlan, Stop, TimedEntry
from tare_model.platform import CONTROL, Platform
from tare_runner.journal_writer import MemoryWriter
from tare_runner.progress import SilentProgress
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.agreement import LEAST_ROUNDS, find_cold_start, find_disagreement, find_drift, list_log_ratios
from tare_runner.schedule.group import GroupRunner
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.preparation import size_whole_run

# An audit is so many pairs of whole runs, and all audits together take at most this share of the run's time.
PAIRS, SHARE_OF_TIME = 4, 0.1
# The definitions' own seconds are only estimates.
ALLOWANCE = 1.25


@dataclass(frozen=True)
class Auditor:
    runner: GroupRunner
    # The platforms that take turns, each with its own sandbox.
    sandboxes: Mapping[Platform, Sandbox]
    benchmarks: Sequence[ScaledBenchmark]

    @property
    def ledger(self) -> Ledger:
        return self.runner.ledger

    @property
    def sliced(self) -> list[ScaledBenchmark]:
        # Under a quota there is one long turn, and a borrowed native cannot be started again.
        request = self.runner.launcher.request
        return [] if request.has_quota or request.baseline else [each for each in self.benchmarks if each.turns]

    def samples_of(self, benchmark: ScaledBenchmark) -> list[Sample]:
        return [sample for sample in self.ledger.writer.journal.select(Sample) if sample.benchmark == benchmark.name]

    def give_way(self, benchmark: ScaledBenchmark, finding: str) -> None:
        plan = SlicePlan(benchmark=benchmark.name, turns=0, alone=True)
        self.ledger.replan(plan, f"{finding} So its figures are from whole runs, with one platform up at a time.")

    def compare_with_first_runs(self) -> None:
        """A command's first run in each launch is a whole run in a fresh container, and costs nothing more."""
        for benchmark in self.sliced:
            if not benchmark.definition.is_users_command or benchmark.is_warm:
                continue
            samples, margin = self.samples_of(benchmark), self.runner.launcher.request.margin
            if cold := find_cold_start(samples, margin):
                self.give_way(benchmark, f"On {cold}, the command does more work in a fresh container than later.")
            elif drift := find_drift(samples, margin):
                platform, metric = drift
                self.give_way(benchmark, f"On {platform}, the command's {metric} changes when it runs again.")

    def compare_with_whole_runs(self) -> None:
        """Audit as many cells as the time so far pays for, in an order that differs from run to run."""
        request, journal = self.runner.launcher.request, self.ledger.writer.journal
        if request.reference_platform not in self.sandboxes:
            return
        platforms = [each for each in self.sandboxes if each not in (request.reference_platform, CONTROL)]
        cells = list(itertools.product((each for each in self.sliced if not each.alone), sorted(platforms)))
        random.Random(request.seed).shuffle(cells)
        for benchmark, platform in cells:
            done = {(audit.benchmark, audit.platform) for audit in journal.select(Audit)}
            if (benchmark.name, platform) in done or self.ledger.replanned:
                continue
            if ALLOWANCE * PAIRS * self.estimate_pair(benchmark, platform) <= self.seconds_left:
                self.audit(benchmark, platform, len(done) + 1)

    @property
    def seconds_left(self) -> float:
        journal = self.ledger.writer.journal
        spent = sum(entry.seconds for entry in journal.select(TimedEntry))
        audits = sum(audit.seconds for audit in journal.select(Audit))
        in_budget = (self.runner.launcher.request.budget or math.inf) - spent
        return min(in_budget, (SHARE_OF_TIME * spent - audits) / (1 - SHARE_OF_TIME))

    def whole_form(self, benchmark: ScaledBenchmark) -> ScaledBenchmark:
        if benchmark.definition.is_users_own:
            return replace(benchmark, turns=0)
        definitions = next(iter(self.sandboxes.values())).manifest.benchmarks
        scaled = self.runner.launcher.request.scale_benchmarks(definitions)
        return next(each for each in scaled if each.name == benchmark.name)

    def estimate_pair(self, benchmark: ScaledBenchmark, platform: Platform) -> float:
        journal, whole, seconds = self.ledger.writer.journal, self.whole_form(benchmark), 0.0
        for name in (platform, self.runner.launcher.request.reference_platform):
            samples = [sample for sample in self.samples_of(benchmark) if sample.platform == name]
            if len(samples) < LEAST_ROUNDS:
                return math.inf
            slowness = statistics.median(each.seconds / max(1, each.slices) for each in samples) / benchmark.seconds
            # A first run that is not scored, or a calibration, takes about as long again.
            runs = 2 if whole.is_warm or "grow" in whole.parameters else 1
            starts = [
                each.seconds for each in journal.entries if isinstance(each, Launch | Stop) and each.platform == name
            ]
            seconds += runs * whole.seconds * max(1, slowness) + 2 * statistics.fmean(starts)
        return seconds

    def audit(self, benchmark: ScaledBenchmark, platform: Platform, number: int) -> None:
        request, clock = self.runner.launcher.request, self.sandboxes[platform].now
        reference, started = request.reference_platform, clock()
        self.runner.progress.begin(f"auditing {benchmark.name} on {platform}")
        ledger = Ledger(MemoryWriter(self.ledger.writer), lambda _: None)
        launcher = replace(self.runner.launcher, ledger=ledger)
        runner = GroupRunner(launcher, ledger, self.runner.conditions, SilentProgress())
        whole = size_whole_run(self.whole_form(benchmark), request, self.sandboxes[reference], ledger)
        for pair in range(1, PAIRS + 1):
            for name in (platform, reference) if pair % 2 else (reference, platform):
                runner.run(pair, {name: self.sandboxes[name]}, [whole])
            if (clock() - started) * (pair + 1) / pair > self.seconds_left:
                break

        logs = list_log_ratios(list(ledger.writer.journal.select(Sample)), platform, reference)
        logs = {metric: values for metric, values in logs.items() if len(values) >= LEAST_ROUNDS}
        sliced = list_log_ratios(self.samples_of(benchmark), platform, reference)
        metric = find_disagreement(sliced, logs, request.margin, number)
        ratios = {name: list(map(math.exp, values)) for name, values in logs.items()}
        self.ledger.writer.append(
            Audit(
                benchmark=benchmark.name, platform=platform, ratios=ratios, agrees=not metric, seconds=clock() - started
            )
        )
        if metric:
            finding = f"On {platform}, slices of {benchmark.name} disagreed with whole runs in {metric}."
            self.give_way(benchmark, finding)
