"""Starts a case for one round, and journals its start, its stop, or why it has no values."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.entries import Launch, NeighbourLaunch, Stop
from tare_model.neighbour import Neighbour, NeighbourLoad
from tare_model.obstacles import Obstacle
from tare_model.request import Request
from tare_model.settings import SETTINGS
from tare_runner.conditions.neighbour import RunningNeighbour, place_neighbour, start_neighbour
from tare_runner.measure import Trial
from tare_runner.sandbox.cgroup import Cgroup
from tare_runner.sandbox.channel import PlatformBroken, last_lines
from tare_runner.sandbox.instance import GUEST_DISK_MIB, Instance, engine_values, time_limit
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.placement import place_launch
from tare_runner.schedule.verification import skip_other_disk, verify_settings
from tare_runner.scoring import Measurement


@dataclass(frozen=True)
class ReadyCase:
    """A case with its sandbox, and with its benchmarks in the order of running."""

    case: Case
    sandbox: Sandbox
    benchmarks: Sequence[ScaledBenchmark]
    # It is up together with others.
    is_together: bool = False

    def only(self, names: Collection[str]) -> "ReadyCase":
        return replace(self, benchmarks=[each for each in self.benchmarks if each.name in names])

    def pending(self, ledger: Ledger, round_number: int) -> "ReadyCase":
        names = (each.name for each in self.benchmarks)
        return self.only([name for name in names if ledger.is_pending(round_number, self.case.name, name)])

    def benchmark(self, name: str) -> ScaledBenchmark:
        return self.only([name]).benchmarks[0]


@dataclass(eq=False)
class RunningCase:
    round: int
    ready: ReadyCase
    instance: Instance
    # Closing this kills the sandbox, and the neighbour's.
    resources: contextlib.ExitStack
    facts: dict[str, str]
    neighbour: RunningNeighbour | None = None
    # It cannot take another benchmark.
    is_broken: bool = False

    @property
    def case(self) -> Case:
        return self.ready.case

    def is_due(self, ledger: Ledger, benchmark: str) -> bool:
        return bool(self.ready.only([benchmark]).pending(ledger, self.round).benchmarks)

    def make_trial(self, name: str, timeout: float | None) -> Trial:
        """Go to where the benchmark runs, and return its trial there."""
        instance, benchmark = self.instance, self.ready.benchmark(name)
        folder = instance.position_for(benchmark.definition, self.case.platform.container_split)
        # From outside, the work includes launching the engine.
        slowness = 1 + (instance.engines[-1].seconds if folder is None and instance.engines else 0)
        limit = timeout or time_limit(benchmark.whole_seconds) * slowness
        adapted = replace(benchmark, definition=instance.adapt(benchmark.definition))
        # From outside, the agent is in neither the platform's cgroup nor its quota.
        cgroup = Cgroup(instance.channel, limit, self.facts if folder and instance.sandbox.IS_INTERACTIVE else {})
        sandbox = instance.sandbox
        outside = sandbox.workspace.scratch / "work"
        return Trial(instance.channel, adapted, instance.values, folder, limit, sandbox.now, cgroup, outside)


@dataclass(frozen=True)
class Launcher:
    request: Request
    ledger: Ledger
    # By kind.
    neighbours: Mapping[str, NeighbourLoad] = field(default_factory=dict)
    # What each platform's engine said of its set-up, which is the same in every round.
    inspections: dict[str, dict[str, str]] = field(default_factory=dict)
    native_facts: dict[str, str] = field(default_factory=dict)

    def settings_for(self, sandbox: Sandbox, benchmarks: Sequence[ScaledBenchmark]) -> dict[str, object]:
        largest_mib = max(benchmark.disk_mib(sandbox.sizes) for benchmark in benchmarks)
        # An engine holds the image twice while it loads it.
        disk_mib = GUEST_DISK_MIB + largest_mib * 11 // 10 + 2 * sandbox.image_mib
        options = {each.name: each.value_in(self.request) or "" for each in SETTINGS if each.is_recorded}
        return options | engine_values(self.request.engine_options) | {"guest_disk": disk_mib}

    def start(self, ready: ReadyCase, round_number: int) -> RunningCase | None:
        """Start the case afresh. If that fails, give each of its benchmarks a row and return None."""
        case, benchmarks, stack = ready.case, ready.benchmarks, ready.sandbox.manifest.stack(ready.case.platform)
        sandbox = place_launch(self.request, ready.sandbox, stack, benchmarks)
        instance, started = None, sandbox.now()
        with contextlib.ExitStack() as resources:
            try:
                channel = resources.enter_context(sandbox.open(f"round {round_number} {case.name}"))
                instance = Instance(sandbox, channel, stack, self.settings_for(sandbox, benchmarks))
                instance.platform, instance.named_platforms = case.platform, self.request.variation.named_platforms
                instance.inspection = self.inspections.get(case.platform)
                instance.has_urgent_load = bool(self.neighbours)
                instance.start([benchmark.definition for benchmark in benchmarks])
                self.inspections[case.platform] = instance.inspection or {}
                facts = self.read_facts(case, instance) | self.inspections[case.platform]
                if verify_settings(self.ledger, case.name, instance, facts):
                    seconds = sandbox.now() - started
                    missing = stack[-1].find_missing_mechanisms(facts) if stack else []
                    launch = Launch(round=round_number, case=case.name, facts=facts, without=missing, seconds=seconds)
                    self.ledger.record_launch(launch)
                    skip_other_disk(self.ledger, launch, stack, benchmarks)
                    neighbour = self.start_neighbour(launch, instance, resources) if case.neighbour else None
                    return RunningCase(round_number, ready, instance, resources.pop_all(), facts, neighbour)
            except PlatformBroken as error:
                self.give_up(ready, round_number, instance, error)
        sandbox.workspace.reset()
        return None

    def read_facts(self, case: Case, instance: Instance) -> dict[str, str]:
        """Native has no engine that could set it up in another way, and a user's command has many short rounds."""
        if not (case.platform.is_native and self.request.benchmarks == ["command"]):
            return instance.read_facts()
        if self.native_facts:
            # If it appeared later, it would count as the command's change.
            instance.make_working_folder()
        else:
            self.native_facts.update(instance.read_facts())
        return self.native_facts

    def start_neighbour(self, launch: Launch, instance: Instance, resources: contextlib.ExitStack) -> RunningNeighbour:
        started, wanted = instance.sandbox.now(), Neighbour.parse(self.ledger.journal.cases[launch.case].neighbour)
        sandbox = place_neighbour(instance.sandbox, self.request, wanted.kind)
        stack = sandbox.manifest.stack(instance.platform)
        neighbour = resources.enter_context(start_neighbour(sandbox, stack, wanted, self.neighbours[wanted.kind]))
        seconds = instance.sandbox.now() - started
        self.ledger.writer.append(
            NeighbourLaunch(round=launch.round, case=launch.case, inside=neighbour.facts, seconds=seconds)
        )
        return neighbour

    def stop(self, running: RunningCase) -> None:
        instance = running.instance
        try:
            with running.resources:
                if running.neighbour:
                    running.neighbour.instance.stop()
                started = instance.sandbox.now() - instance.stopping_seconds
                instance.stop(at_once=self.request.is_sliced)
        except PlatformBroken:
            instance.sandbox.workspace.stop_if_full()
            instance.sandbox.workspace.reset()
            return
        seconds = instance.sandbox.now() - started
        self.ledger.writer.append(Stop(round=running.round, case=running.case.name, seconds=seconds))

    def abandon(self, running: RunningCase) -> None:
        """Kill a platform that no longer answers, and forget its engine's state, which may be half written."""
        running.resources.close()
        running.instance.sandbox.workspace.reset()

    def give_up(self, ready: ReadyCase, round_number: int, instance: Instance | None, error: PlatformBroken) -> None:
        """Skip a case that this machine cannot start. Otherwise, fail what it was to measure in this round."""
        case, output = ready.case, error.output + (instance.read_console() if instance else "")
        ready.sandbox.workspace.stop_if_full()
        cause = f"{error.cause}: {last_lines(error.output) or 'no output'}"
        is_first_start = case.name not in self.ledger.started_before
        if instance and instance.reached and is_first_start and instance.is_machine_at_fault(error):
            remedy, named = instance.reached.remedy, self.request.variation.named_platforms
            if any(layer.settings or layer.engine in named for layer in case.platform.layers):
                remedy = "Check its settings, or try it without them."
            self.ledger.skip(Obstacle(f"it did not start: {cause.rstrip('.')}", remedy), case.name, output=output)
            return
        for benchmark in ready.benchmarks:
            result = Measurement(output, 0, cause=f"the platform did not start or stop: {cause}")
            self.ledger.record(round_number, benchmark, {case.name: result})
