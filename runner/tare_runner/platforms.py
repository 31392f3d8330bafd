"""Starts a platform layer by layer, and stops it again."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from tare_runner.channel import Broken, Channel, Outcome
from tare_runner.lab import Lab
from tare_runner.manifest import Benchmark, Command, Engine, fill
from tare_runner.measure import time_limit

# The image is sparse. This is enough inodes for Bonnie++ at paper scale.
GUEST_DISK_MIB = 16384
# An image of the large benchmarks has gigabytes, and an SD card writes a few megabytes a second.
LOAD_LIMIT = 1800
# A guest's launcher ends with this when the machine lacks something.
CANNOT_RUN_HERE = 77


def require(outcome: Outcome, what: str) -> str:
    if outcome.status:
        raise Broken(f"{what} ended with status {outcome.status}", outcome.output)
    return outcome.output


@dataclass
class Platform:
    lab: Lab
    channel: Channel
    engines: list[Engine]
    # What the user set for guests.
    settings: Mapping[str, object] = field(default_factory=dict)
    # The layer that was started last.
    reached: Engine | None = None

    @property
    def limit(self) -> float:
        return time_limit(sum(engine.seconds for engine in self.engines))

    def filled(self, engine: Engine, command: Command) -> Command:
        own = {"state": f"/state/{engine.state}", "cgroup": self.lab.workspace.path.name}
        unset = {"guest_cpus": "", "guest_memory": "", "guest_disk": GUEST_DISK_MIB}
        return fill(command, {**self.lab.manifest.data["paths"], **own, **unset, **self.settings})

    def start_peers(self, benchmarks: list[Benchmark]) -> None:
        peers = {tuple(one.peer["command"]): one.peer["ready"] for one in benchmarks if one.peer}
        for command, ready in peers.items():
            require(self.channel.serve(self.lab.at_peer(list(command)), ready, self.limit), f"the peer's {command[0]}")

    def prepare(self, engine: Engine) -> None:
        """Goes to where the engine's commands work, with its services up and the image loaded."""
        self.channel.enter([*self.filled(engine, engine.enter), *self.lab.manifest.agent], self.limit)
        for service in engine.services:
            served = self.channel.serve(self.filled(engine, service["command"]), service["ready"], self.limit)
            require(served, f"{engine.name}'s service")
        for number, step in enumerate(engine.load):
            once = self.filled(engine, ["once", f"$state/loaded-{number}", *step])
            require(self.channel.job(once, self.limit + LOAD_LIMIT), f"loading the image into {engine.name}")

    def start(self) -> None:
        agent = self.lab.manifest.agent
        for engine in self.engines:
            self.reached = engine
            self.prepare(engine)
            self.channel.enter([*self.filled(engine, engine.run), *agent], self.limit)
        if not self.engines:
            self.channel.enter(agent, self.limit)

    def facts(self) -> dict[str, str]:
        folder = self.lab.working_path
        require(self.channel.job(["renew", folder], self.limit), "making the working folder")
        text = require(self.channel.job(["within", folder, "tare-facts"], self.limit), "reading the facts")
        return dict(line.split("=", 1) for line in text.splitlines() if "=" in line)

    def step_outside(self) -> str:
        """Stops the innermost layer, and returns the command line that starts it to do nothing."""
        self.channel.leave(self.limit)
        launcher = self.filled(self.engines[-1], self.engines[-1].run) if self.engines else []
        return shlex.join([*launcher, self.lab.manifest.program("true")])

    def cannot_run_here(self, error: Broken) -> bool:
        """Whether a first failure to start is the machine's limit. A guest that panics or hangs is a fault."""
        return bool(self.reached and (not self.reached.guest or error.status == CANNOT_RUN_HERE))

    def console(self) -> str:
        """What the outermost guest has logged, for when it stops answering."""
        logs = (self.lab.workspace.state / engine.state / "console.log" for engine in self.engines[:1] if engine.guest)
        return "".join(f"\n--- the guest's console\n{log.read_text(errors='replace')}" for log in logs if log.exists())

    def stop(self) -> None:
        while self.channel.depth:
            self.channel.leave(self.limit)
