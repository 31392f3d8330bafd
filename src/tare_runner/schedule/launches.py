"""Works through a plan, and journals each sample, failure and skip."""

import contextlib
import functools
import itertools
import time
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from tare_runner import machine, needs, obstacles
from tare_runner.channel import Broken, gist
from tare_runner.conditions import Conditions
from tare_runner.journal import Journal
from tare_runner.lab import Lab
from tare_runner.manifest import Benchmark
from tare_runner.measure import Measurement, calibrate, measure, time_limit
from tare_runner.neighbour import Neighbour
from tare_runner.obstacles import Obstacle
from tare_runner.placement import lab_for
from tare_runner.plan import Launch, Request, layers, plan, split_of, starting_seconds
from tare_runner.platforms import GUEST_DISK_MIB, Platform
from tare_runner.progress import Progress, showing
from tare_runner.sampler import watching
from tare_runner.schedule import schedule
from tare_runner.sensors import Sensors


@dataclass
class Rounds:
    lab: Lab
    request: Request
    journal: Journal
    conditions: Conditions
    # What is still to be measured. A launch's benchmarks are removed as they get a row.
    pending: dict[Launch, list[Benchmark]] = field(default_factory=dict)
    progress: Progress = field(default_factory=Progress)
    # Platforms and benchmarks. None stands for all.
    skipped: set[tuple[str | None, str | None]] = field(default_factory=set)
    sensors: Sensors | None = None

    def run(self) -> None:
        benchmarks = [
            self.sized(self.lab.manifest.benchmark(name, self.request.scale)) for name in self.request.benchmarks
        ]
        # Each kind runs further out than the one before.
        benchmarks.sort(key=lambda one: (one.outside, bool(one.application)))
        done = {(e["round"], e["platform"], e["benchmark"]) for e in self.journal.entries if e["type"] == "sample"}

        def lacking(launch: Launch, names: list[str]) -> list[Benchmark]:
            return [
                one
                for one in benchmarks
                if one.name in names
                and (launch.round, launch.platform, one.name) not in done
                and self.can_run(launch.platform, one.name)
            ]

        # Smoke scale is too short to watch, and in an emulated machine the readings would move the figures.
        if self.request.scale != "smoke" and not machine.is_emulated():
            self.sensors = Sensors.if_readable()
        self.pending = {launch: lacking(launch, self.request.benchmarks) for launch in plan(self.request)}
        with showing() as self.progress:
            for platform in self.request.launched:
                obstacle = obstacles.of_platform(self.lab, platform, self.request, self.progress.say)
                if obstacle := obstacle or self.conditions.obstacle(platform):
                    self.skip(obstacle, platform=platform)
            for one in benchmarks:
                if obstacle := obstacles.of_benchmark(self.lab, one):
                    self.skip(obstacle, benchmark=one.name)
            for platform, one in itertools.product(self.request.launched, benchmarks):
                if self.can_run(platform, one.name) and (
                    obstacle := obstacles.of_pair(self.lab, platform, one, self.request)
                ):
                    self.skip(obstacle, platform, one.name)
            for launches, names in schedule(self.request, self.journal, self.progress.say):
                for launch in launches:
                    if launch not in self.pending:
                        self.pending[launch] = lacking(launch, names)
                for launch in launches:
                    while todo := self.pending[launch]:
                        self.launch(launch, todo)

    def can_run(self, platform: str, benchmark: str) -> bool:
        return self.skipped.isdisjoint([(platform, None), (None, benchmark), (platform, benchmark)])

    def limit(self, benchmark: Benchmark, slowness: float = 1) -> float:
        return self.request.timeout or time_limit(benchmark.seconds) * slowness

    def sized(self, benchmark: Benchmark) -> Benchmark:
        """Calibrates once for the whole run, natively, so that every platform does the same work."""
        if self.request.baseline:
            return replace(benchmark, parameters=self.request.baseline["parameters"][benchmark.name])
        if "grow" not in benchmark.parameters or obstacles.of_benchmark(self.lab, benchmark):
            return benchmark
        for entry in self.journal.entries:
            if entry["type"] == "calibration" and entry["benchmark"] == benchmark.name:
                return replace(benchmark, parameters=entry["parameters"])
        self.progress.say(f"sizing {benchmark.name} for this machine")
        started = time.monotonic()
        with self.lab.open() as channel:
            benchmark = calibrate(channel, benchmark, self.lab.values, self.lab.working_path, self.limit(benchmark))
        self.lab.workspace.stop_if_full("")
        self.journal.append(
            "calibration", benchmark=benchmark.name, parameters=benchmark.parameters, seconds=time.monotonic() - started
        )
        return benchmark

    def skip(
        self, obstacle: Obstacle, platform: str | None = None, benchmark: str | None = None, raw: str | None = None
    ) -> None:
        self.journal.append("skip", platform=platform, benchmark=benchmark, **asdict(obstacle), raw=raw)
        self.skipped.add((platform, benchmark))
        if not (platform and benchmark):
            self.progress.say(f"skipped {platform or benchmark}: {obstacle.cause}. {obstacle.remedy}")
        for launch, todo in self.pending.items():
            todo[:] = [one for one in todo if self.can_run(launch.platform, one.name)]

    def starting(self, launch: Launch) -> float:
        return starting_seconds(launch.platform, self.lab.manifest.data["engines"])

    def to_do(self, running: Launch) -> float:
        """Expected seconds, with the start of every other platform."""
        waiting = ((launch, todo) for launch, todo in self.pending.items() if todo)
        whole = sum(self.starting(launch) + sum(one.seconds for one in todo) for launch, todo in waiting)
        return whole - self.starting(running)

    def settings(self, todo: list[Benchmark]) -> dict[str, object]:
        names = ("guest_cpus", "guest_memory", "dom0_cpus", "partition", "kubeconfig", "context")
        given = {name: getattr(self.request, name) for name in names}
        # An engine holds the image twice while it loads it.
        disk = GUEST_DISK_MIB + max(needs.disk_mib(one) for one in todo) * 11 // 10 + 2 * self.lab.manifest.image_mib
        return {name: value for name, value in given.items() if value} | {"guest_disk": disk}

    def launch(self, launch: Launch, todo: list[Benchmark]) -> None:
        """Starts the platform afresh, and measures until all is done or the platform breaks."""
        engines = self.lab.manifest.stack(layers(launch.platform))
        lab = lab_for(self.lab, self.request, launch.platform, todo)
        platform, started = None, time.monotonic()
        try:
            with lab.open() as channel:
                platform = Platform(lab, channel, engines, self.settings(todo))
                platform.start(todo)
                facts = platform.facts()
                self.progress.done += self.starting(launch)
                self.journal.append("launch", **asdict(launch), facts=facts, seconds=time.monotonic() - started)
                with self.conditions.neighbour(launch, self.journal) as neighbour:
                    if (sound := self.measure_all(launch, platform, todo, neighbour)) and neighbour:
                        neighbour.platform.stop()
                if sound:
                    stopping = time.monotonic() - platform.stopping
                    platform.stop()
                    self.journal.append("stop", **asdict(launch), seconds=time.monotonic() - stopping)
                    return
        except Broken as error:
            self.give_up(launch, platform, error)
        self.lab.workspace.reset()

    def give_up(self, launch: Launch, platform: Platform | None, error: Broken) -> None:
        output = error.output + (platform.console() if platform else "")
        self.lab.workspace.stop_if_full(output)
        cause = f"{error.cause}: {gist(error.output) or 'no output'}"
        known_good = any(e["type"] == "launch" and e["platform"] == launch.platform for e in self.journal.entries)
        if platform and platform.reached and not known_good and platform.cannot_run_here(error):
            raw = self.journal.keep_raw(f"{launch.platform}.start", output)
            self.skip(Obstacle(f"it did not start: {cause}", platform.reached.remedy), launch.platform, raw=raw)
        while todo := self.pending[launch]:
            self.record(launch, todo, Measurement(output, 0, cause=f"the platform did not start or stop: {cause}"))

    def measure_all(
        self, launch: Launch, platform: Platform, todo: list[Benchmark], neighbour: Neighbour | None
    ) -> bool:
        """Returns whether the platform is still sound."""
        while todo:
            benchmark = todo[0]
            of = f"/{self.request.rounds}" * (launch.round <= self.request.rounds)
            self.progress.begin(f"round {launch.round}{of} {launch.platform} {benchmark.name}", self.to_do(launch))
            folder = platform.position_for(benchmark, split_of(launch.platform))
            self.conditions.cool(launch, benchmark.name, self.journal, self.progress.say)
            once = functools.partial(self.measure_one, platform, benchmark, folder)
            result = neighbour.beside(once) if neighbour else once()
            self.conditions.tuning.require_steady()
            if result.broken:
                result = replace(result, output=result.output + platform.console())
            self.record(launch, todo, result)
            if result.broken:
                return False
        return True

    def measure_one(self, platform: Platform, benchmark: Benchmark, folder: str | None) -> Measurement:
        # From outside, the work is launching the engine.
        slowness = 1 + sum(engine.seconds for engine in platform.engines[-1:]) * (folder is None)
        with self.watch(platform) as usage:
            result = measure(platform.channel, benchmark, platform.values, folder, self.limit(benchmark, slowness))
        return replace(result, extras=result.extras | {"usage": usage}) if usage else result

    def watch(self, platform: Platform) -> contextlib.AbstractContextManager[dict[str, Any]]:
        if self.sensors:
            return watching(self.sensors, platform.lab.proc(platform.channel))
        return contextlib.nullcontext({})

    def record(self, launch: Launch, todo: list[Benchmark], result: Measurement) -> None:
        benchmark = todo.pop(0)
        self.lab.workspace.stop_if_full(result.output)
        raw = self.journal.keep_raw(f"{launch.platform}.{benchmark.name}.{launch.round}", result.output)
        row = {**asdict(launch), "benchmark": benchmark.name, "raw": raw}
        # The failure goes first: a sample marks the work as done.
        if result.cause:
            missing = [name for name in benchmark.metrics if name not in result.values]
            self.journal.append(
                "failure", **row, metrics=missing, cause=result.cause, seconds=0 if result.values else result.seconds
            )
            self.progress.say(f"failed: {benchmark.name} on {launch.platform}, round {launch.round}: {result.cause}")
        if result.values:
            self.journal.append("sample", **row, values=result.values, seconds=result.seconds, **result.extras)
        self.progress.done += benchmark.seconds
