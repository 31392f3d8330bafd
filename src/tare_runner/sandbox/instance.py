"""One launch of a platform: starts it layer by layer, and stops it again."""

import json
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tare_model.benchmark import Benchmark
from tare_model.commands import Command, expand, fill
from tare_model.engine import GUEST_MEMORY_PERCENT, Engine, Kind
from tare_model.request import Options
from tare_model.serialization import encode_fields
from tare_runner.sandbox.channel import Channel, PlatformBroken
from tare_runner.sandbox.keeper import start_keeper
from tare_runner.sandbox.sandbox import Sandbox

# The disk image is sparse. This size has enough inodes for Bonnie++ at paper scale.
GUEST_DISK_MIB = 16384
# An image of the large benchmarks has gigabytes, and an SD card writes a few megabytes a second.
LOAD_LIMIT = 1800
# A guest's or a pod's launcher ends with this status when the machine lacks something.
CANNOT_RUN_HERE = 77


def time_limit(expected_seconds: float) -> float:
    """Return when a step counts as hung. It is generous, since a Pi on an SD card is far slower than the estimates."""
    return 120 + 20 * expected_seconds


def engine_values(options: Options) -> dict[str, object]:
    """Return what an engine's commands may name: every option of the run, which is empty if it was not given."""
    plain = Options(**{name: getattr(options, name) for name in encode_fields(Options())})
    values = {name: "" if value is None else value for name, value in encode_fields(plain).items()}
    return values | {"guest_disk": GUEST_DISK_MIB, "guest_memory_percent": GUEST_MEMORY_PERCENT}


@dataclass
class Instance:
    sandbox: Sandbox
    channel: Channel
    # Outermost first.
    engines: list[Engine]
    # What the engines' commands may name.
    settings: Mapping[str, object] = field(default_factory=lambda: engine_values(Options()))
    # The layer that was started last.
    reached: Engine | None = None
    is_inside: bool = True
    # The seconds that stopping the innermost layer took.
    stopping_seconds: float = 0
    # What a benchmark's command may name.
    values: dict[str, object] = field(default_factory=dict)

    @property
    def limit(self) -> float:
        # An emulated machine starts a guest of its own many times slower.
        return time_limit(sum(engine.seconds for engine in self.engines)) * (5 if self.sandbox.emulated else 1)

    def fill_in(self, engine: Engine, command: Command, instance: str = "") -> Command:
        places = {"state": f"{self.sandbox.state_path}/{engine.state}", "run": self.sandbox.workspace.path.name}
        words = fill(command, {**self.settings, **self.sandbox.manifest.paths, **places})
        return [word.replace("$instance", instance) for word in words]

    def run_command(self, engine: Engine, instance: str = "", devices: Sequence[str] = ()) -> Command:
        """Return the start of a command line that runs the rest inside the engine."""
        options = [engine.device.replace("$path", path) for path in devices if engine.device]
        return self.fill_in(engine, expand(engine.run_command, "$devices", options), instance)

    def start_peers(self, benchmarks: Sequence[Benchmark], at_peer: Callable[[Command], Command]) -> None:
        servers = {tuple(peer.command): peer.ready for each in benchmarks if (peer := each.peer) and peer.command}
        for (program, *arguments), ready in servers.items():
            command = at_peer([self.sandbox.manifest.program(program), *arguments])
            self.channel.serve(command, ready, self.limit).require_success(f"the peer's {program}")

    def prepare(self, engine: Engine) -> None:
        """Go to where the engine's commands work, with its services up and the image loaded."""
        if keeper := engine.keeper:
            start, undo = self.fill_in(engine, keeper.start), self.fill_in(engine, keeper.undo)
            start_keeper(self.sandbox, self.channel, start, undo)
        self.channel.enter([*self.fill_in(engine, engine.enter), *self.sandbox.manifest.agent], self.limit)
        for service in engine.services:
            served = self.channel.serve(self.fill_in(engine, service.command), service.ready, self.limit)
            served.require_success(f"{engine.name}'s service")
        if engine.cluster:
            self.sandbox.workspace.undo_with(self.fill_in(engine, engine.cluster.undo))
        # The user's workload may write anywhere, and the next round must not find what it wrote.
        loads_afresh = engine.keeps_writes and self.sandbox.manifest.root
        for number, step in enumerate(engine.load):
            command = self.fill_in(engine, step if loads_afresh else ["once", f"$state/loaded-{number}", *step])
            self.channel.job(command, self.limit + LOAD_LIMIT).require_success(f"preparing {engine.name}")

    def start(self, benchmarks: Sequence[Benchmark] = ()) -> None:
        agent, self.values = self.sandbox.manifest.agent, self.sandbox.values
        if not self.sandbox.for_cluster and not self.sandbox.link:
            self.start_peers(benchmarks, self.sandbox.at_peer)
        for engine in self.engines:
            self.reached = engine
            self.prepare(engine)
            if engine.cluster:
                address = self.channel.job(self.fill_in(engine, engine.cluster.address), self.limit)
                self.values["peer"] = address.require_success("finding the peer").strip()
                self.start_peers(benchmarks, self.fill_in(engine, engine.cluster.peer).__add__)
            self.channel.enter([*self.run_command(engine), *agent], self.limit)
        if not self.engines:
            self.channel.enter(agent, self.limit)

    def read_facts(self) -> dict[str, str]:
        """Return what the platform looks like from inside."""
        folder = self.sandbox.working_path
        self.channel.job(["renew", folder], self.limit).require_success("making the working folder")
        text = self.channel.job(["within", folder, "tare-facts"], self.limit).require_success("reading the facts")
        return dict(line.split("=", 1) for line in text.splitlines() if "=" in line)

    def find_ineffective_setting(self, facts: Mapping[str, str]) -> tuple[Engine, str] | None:
        """Return an engine with a setting that the facts contradict, and what they show instead."""
        # The facts are read in the innermost layer, so its settings outrank those around it.
        expected = {
            fact: (engine, name, pattern)
            for engine in self.engines
            for name, effect in engine.effects.items()
            if name in engine.settings
            for fact, pattern in effect.facts.items()
        }
        for fact, (engine, name, pattern) in expected.items():
            if not re.fullmatch(pattern, seen := facts.get(fact, "unknown")):
                setting = f"{name}={engine.settings[name]}"
                return engine, f"{setting} did not take effect: from inside, {fact.replace('_', ' ')} is {seen}"
        return None

    def step_outside(self) -> None:
        """Stop the innermost layer, if it still runs."""
        if self.is_inside:
            started = self.sandbox.now()
            self.channel.leave(self.limit)
            self.is_inside, self.stopping_seconds = False, self.sandbox.now() - started

    def position_for(self, benchmark: Benchmark, split: str) -> str | None:
        """Go to where a benchmark runs, and return its folder there. It has none if it starts the engine itself."""
        innermost = self.engines[-1] if self.engines else None
        if benchmark.application:
            launcher = []
            if innermost and not innermost.is_virtual_machine:
                self.step_outside()
                launcher = self.run_command(innermost, "$instance", benchmark.application.devices)
            self.values |= {"launcher": json.dumps(launcher), "split": split}
            return None
        if benchmark.outside:
            self.step_outside()
            launcher = self.run_command(innermost) if innermost else []
            self.values["launch"] = shlex.join([*launcher, self.sandbox.manifest.program("true")])
            return None
        return self.sandbox.working_path

    def is_machine_at_fault(self, error: PlatformBroken) -> bool:
        """Return whether a first failure to start shows a limit of the machine, and not a fault of the platform."""
        if not self.reached:
            return False
        # The launcher of a guest or a pod can tell the two apart. A container engine cannot.
        return self.reached.kind == Kind.CONTAINER or error.status == CANNOT_RUN_HERE

    def read_console(self) -> str:
        """Return what the outermost guest has logged, for when it stops answering."""
        if not self.engines or not self.engines[0].is_virtual_machine:
            return ""
        log = self.sandbox.workspace.state / self.engines[0].state / "console.log"
        return f"\n--- the guest's console\n{log.read_text(errors='replace')}" if log.exists() else ""

    def stop(self, at_once: bool = False) -> None:
        """With `at_once`, a container engine's idle daemon is left to end with the sandbox. Docker's takes a second."""
        if at_once and self.sandbox.isolated and [engine.kind for engine in self.engines] == [Kind.CONTAINER]:
            self.step_outside()
            return
        while self.channel.depth:
            self.channel.leave(self.limit)
