"""Starts a platform for one round, and journals its start, its stop, or why it has no values."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import Launch, NeighbourLaunch, Stop
from tare_model.neighbour import NeighbourLoad
from tare_model.obstacles import Obstacle
from tare_model.platform import Platform
from tare_model.request import Request
from tare_runner.conditions.neighbour import Neighbour, start_neighbour
from tare_runner.measure import Measurement
from tare_runner.sandbox.channel import PlatformBroken, last_lines
from tare_runner.sandbox.instance import GUEST_DISK_MIB, Instance, engine_values
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.placement import place_launch
from tare_runner.schedule.verification import skip_other_disk, verify_settings


@dataclass
class RunningPlatform:
    round: int
    platform: Platform
    instance: Instance
    # Closing this kills the sandbox, and the neighbour's.
    resources: contextlib.ExitStack
    facts: dict[str, str]
    neighbour: Neighbour | None = None


@dataclass(frozen=True)
class Launcher:
    request: Request
    ledger: Ledger
    neighbour_load: NeighbourLoad | None = None
    # What each platform's engine said of its set-up, which is the same in every round.
    inspections: dict[Platform, dict[str, str]] = field(default_factory=dict)

    def settings_for(self, sandbox: Sandbox, benchmarks: Sequence[ScaledBenchmark]) -> dict[str, object]:
        largest_mib = max(benchmark.disk_mib(sandbox.sizes) for benchmark in benchmarks)
        # An engine holds the image twice while it loads it.
        disk_mib = GUEST_DISK_MIB + largest_mib * 11 // 10 + 2 * sandbox.image_mib
        return engine_values(self.request) | {"guest_disk": disk_mib}

    def start(
        self, sandbox: Sandbox, round_number: int, platform: Platform, benchmarks: Sequence[ScaledBenchmark]
    ) -> RunningPlatform | None:
        """Start the platform afresh. If that fails, give each of the benchmarks a row and return None."""
        stack = sandbox.manifest.stack(platform)
        sandbox = place_launch(self.request, sandbox, stack, benchmarks)
        instance, started = None, sandbox.now()
        with contextlib.ExitStack() as resources:
            try:
                channel = resources.enter_context(sandbox.open(f"round {round_number} {platform}"))
                instance = Instance(sandbox, channel, stack, self.settings_for(sandbox, benchmarks))
                instance.inspection = self.inspections.get(platform)
                instance.start([benchmark.definition for benchmark in benchmarks])
                self.inspections[platform] = instance.inspection or {}
                facts = instance.read_facts() | self.inspections[platform]
                if verify_settings(self.ledger, platform, instance, facts):
                    seconds = sandbox.now() - started
                    missing = stack[-1].find_missing_mechanisms(facts) if stack else []
                    launch = Launch(
                        round=round_number, platform=platform, facts=facts, without=missing, seconds=seconds
                    )
                    self.ledger.record_launch(launch)
                    skip_other_disk(self.ledger, launch, stack, benchmarks)
                    neighbour = self.start_neighbour(launch, instance, resources)
                    return RunningPlatform(round_number, platform, instance, resources.pop_all(), facts, neighbour)
            except PlatformBroken as error:
                self.give_up(sandbox, round_number, platform, benchmarks, instance, error)
        sandbox.workspace.reset()
        return None

    def start_neighbour(self, launch: Launch, instance: Instance, resources: contextlib.ExitStack) -> Neighbour | None:
        if not self.neighbour_load:
            return None
        started = instance.sandbox.now()
        # Its own link would have the platform's address.
        sandbox = replace(instance.sandbox, link=None)
        neighbour = resources.enter_context(start_neighbour(sandbox, instance.engines, self.neighbour_load))
        seconds = instance.sandbox.now() - started
        self.ledger.writer.append(
            NeighbourLaunch(round=launch.round, platform=launch.platform, inside=neighbour.facts, seconds=seconds)
        )
        return neighbour

    def stop(self, running: RunningPlatform) -> None:
        instance = running.instance
        try:
            with running.resources:
                if running.neighbour:
                    running.neighbour.instance.stop()
                started = instance.sandbox.now() - instance.stopping_seconds
                instance.stop(at_once=self.request.is_sliced)
        except PlatformBroken as error:
            instance.sandbox.workspace.stop_if_full(error.output)
            instance.sandbox.workspace.reset()
            return
        seconds = instance.sandbox.now() - started
        self.ledger.writer.append(Stop(round=running.round, platform=running.platform, seconds=seconds))

    def abandon(self, running: RunningPlatform) -> None:
        """Kill a platform that no longer answers, and forget its engine's state, which may be half written."""
        running.resources.close()
        running.instance.sandbox.workspace.reset()

    def give_up(
        self,
        sandbox: Sandbox,
        round_number: int,
        platform: Platform,
        benchmarks: Sequence[ScaledBenchmark],
        instance: Instance | None,
        error: PlatformBroken,
    ) -> None:
        """Skip a platform that this machine cannot start. Otherwise, fail what it was to measure in this round."""
        output = error.output + (instance.read_console() if instance else "")
        sandbox.workspace.stop_if_full(output)
        cause = f"{error.cause}: {last_lines(error.output) or 'no output'}"
        is_first_start = platform not in self.ledger.started_before
        if instance and instance.reached and is_first_start and instance.is_machine_at_fault(error):
            remedy = instance.reached.remedy
            if any(layer.settings or layer.engine in self.request.named_platforms for layer in platform.layers):
                remedy = "Check its settings, or try it without them."
            self.ledger.skip(Obstacle(f"it did not start: {cause.rstrip('.')}", remedy), platform, output=output)
            return
        for benchmark in benchmarks:
            result = Measurement(output, 0, cause=f"the platform did not start or stop: {cause}")
            self.ledger.record(round_number, benchmark, {platform: result})
