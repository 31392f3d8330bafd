"""Starts a platform layer by layer, and stops it again."""

import json
import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tare_runner.channel import Broken, Channel, Outcome
from tare_runner.keeper import keep
from tare_runner.lab import Lab
from tare_runner.machine import is_emulated
from tare_runner.manifest import Benchmark, Command, Engine, fill
from tare_runner.measure import time_limit

# The image is sparse. This is enough inodes for Bonnie++ at paper scale.
GUEST_DISK_MIB = 16384
# An image of the large benchmarks has gigabytes, and an SD card writes a few megabytes a second.
LOAD_LIMIT = 1800
# A guest's or a pod's launcher ends with this when the machine lacks something.
CANNOT_RUN_HERE = 77


def require(outcome: Outcome, what: str) -> str:
    if outcome.status:
        raise Broken(f"{what} ended with status {outcome.status}", outcome.output, outcome.status)
    return outcome.output


@dataclass
class Platform:
    lab: Lab
    channel: Channel
    engines: list[Engine]
    # What the user set for guests and clusters.
    settings: Mapping[str, object] = field(default_factory=dict)
    # The layer that was started last.
    reached: Engine | None = None
    inside: bool = True
    # The seconds that stopping the innermost layer took.
    stopping: float = 0
    # What a benchmark's command may name.
    values: dict[str, object] = field(default_factory=dict)

    @property
    def limit(self) -> float:
        # An emulated machine starts a guest of its own many times slower.
        return time_limit(sum(engine.seconds for engine in self.engines)) * (5 if is_emulated() else 1)

    def filled(self, engine: Engine, command: Command, instance: str = "", devices: Sequence[str] = ()) -> Command:
        own = {"state": f"{self.lab.state_path}/{engine.state}", "run": self.lab.workspace.path.name}
        unset = {"guest_cpus": "", "guest_memory": "", "dom0_cpus": "", "guest_disk": GUEST_DISK_MIB}
        options = [engine.device.replace("$path", path) for path in devices if engine.device]
        words = [new for word in command for new in (options if word == "$devices" else [word])]
        values = {**self.lab.manifest.data["paths"], **own, **unset, **self.settings}
        return [word.replace("$instance", instance) for word in fill(words, values)]

    def start_peers(self, benchmarks: Sequence[Benchmark], at_peer: Callable[[Command], Command]) -> None:
        peers = {tuple(one.peer["command"]): one.peer["ready"] for one in benchmarks if one.peer}
        for (program, *arguments), ready in peers.items():
            command = at_peer([self.lab.manifest.program(program), *arguments])
            require(self.channel.serve(command, ready, self.limit), f"the peer's {program}")

    def prepare(self, engine: Engine) -> None:
        """Goes to where the engine's commands work, with its services up and the image loaded."""
        if engine.keeper:
            keep(self.lab, self.channel, *(self.filled(engine, engine.keeper[name]) for name in ("start", "undo")))
        self.channel.enter([*self.filled(engine, engine.enter), *self.lab.manifest.agent], self.limit)
        for service in engine.services:
            served = self.channel.serve(self.filled(engine, service["command"]), service["ready"], self.limit)
            require(served, f"{engine.name}'s service")
        if engine.cluster:
            self.lab.workspace.undo_with(self.filled(engine, engine.cluster["undo"]))
        # The user's workload may write anywhere, and the next round must not find that.
        afresh = engine.keeps_writes and self.lab.manifest.data["root"]
        for number, step in enumerate(engine.load):
            once = self.filled(engine, step if afresh else ["once", f"$state/loaded-{number}", *step])
            require(self.channel.job(once, self.limit + LOAD_LIMIT), f"preparing {engine.name}")

    def start(self, benchmarks: Sequence[Benchmark] = ()) -> None:
        agent, self.values = self.lab.manifest.agent, self.lab.values
        if not self.lab.for_cluster and not self.lab.cable:
            self.start_peers(benchmarks, self.lab.at_peer)
        for engine in self.engines:
            self.reached = engine
            self.prepare(engine)
            if engine.cluster:
                peer, address = (self.filled(engine, engine.cluster[name]) for name in ("peer", "address"))
                self.values["peer"] = require(self.channel.job(address, self.limit), "finding the peer").strip()
                self.start_peers(benchmarks, peer.__add__)
            self.channel.enter([*self.filled(engine, engine.run), *agent], self.limit)
        if not self.engines:
            self.channel.enter(agent, self.limit)

    def facts(self) -> dict[str, str]:
        folder = self.lab.working_path
        require(self.channel.job(["renew", folder], self.limit), "making the working folder")
        text = require(self.channel.job(["within", folder, "tare-facts"], self.limit), "reading the facts")
        return dict(line.split("=", 1) for line in text.splitlines() if "=" in line)

    def step_outside(self) -> None:
        """Stops the innermost layer, if it still runs."""
        if self.inside:
            started = time.monotonic()
            self.channel.leave(self.limit)
            self.inside, self.stopping = False, time.monotonic() - started

    def position_for(self, benchmark: Benchmark, split: str) -> str | None:
        """Goes to where a benchmark runs, and returns its folder there. It has none if it starts the engine itself."""
        innermost = self.engines[-1:]
        if benchmark.application:
            containers = [engine for engine in innermost if not engine.guest]
            if containers:
                self.step_outside()
            devices = benchmark.application["devices"]
            launcher = [word for one in containers for word in self.filled(one, one.run, "$instance", devices)]
            self.values |= {"launcher": json.dumps(launcher), "split": split}
            return None
        if benchmark.outside:
            self.step_outside()
            launcher = [word for one in innermost for word in self.filled(one, one.run)]
            self.values["launch"] = shlex.join([*launcher, self.lab.manifest.program("true")])
            return None
        return self.lab.working_path

    def cannot_run_here(self, error: Broken) -> bool:
        """Whether a first failure to start is the machine's limit. A guest or a pod that fails is a fault."""
        says_so = self.reached and (self.reached.guest or self.reached.cluster)
        return bool(self.reached and (not says_so or error.status == CANNOT_RUN_HERE))

    def console(self) -> str:
        """What the outermost guest has logged, for when it stops answering."""
        logs = (self.lab.workspace.state / engine.state / "console.log" for engine in self.engines[:1] if engine.guest)
        return "".join(f"\n--- the guest's console\n{log.read_text(errors='replace')}" for log in logs if log.exists())

    def stop(self) -> None:
        while self.channel.depth:
            self.channel.leave(self.limit)
