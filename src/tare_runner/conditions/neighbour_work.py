"""Starts and stops a neighbour's work in its platform, and proves that it went on in between."""

import os
import time
from dataclasses import dataclass, field

from tare_model.benchmark import Benchmark, PeerServer
from tare_model.commands import Command
from tare_model.entries import NeighbourWork
from tare_model.neighbour import NeighbourLoad
from tare_runner.sandbox.channel import PlatformBroken, Reply, last_lines
from tare_runner.sandbox.instance import Instance

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
MEBIBYTES = ("MiB/s", 1 << 20)
# For each kind, the unit of its rate, and how many of the kernel's counts make one.
UNITS = {"cpu": ("CPUs", TICKS_PER_SECOND), "memory": MEBIBYTES, "disk": MEBIBYTES, "network": MEBIBYTES}
# The seconds in which each worker must finish one piece of work. On a busy SD card a piece takes several.
FIRST_PIECE_LIMIT, NEXT_PIECE_LIMIT = 120.0, 30.0
# Nothing shows when a user's command is under way, so it has this many seconds before the measurement.
HEAD_START = 1.0
# The network neighbour's streams go to the peer of its own sandbox, which is a namespace.
PORT = 5320
RECEIVE = f"nc -ll -p {PORT} -e dd of=/dev/null bs=128k & until netstat -ltn | grep -q :{PORT}; do sleep 0.02; done"
# A server that has ended counts as failed, so its shell stays.
RECEIVER = Benchmark(metrics={}, scales={}, peer=PeerServer(["sh", "-c", f"{RECEIVE}; echo ready; wait"], "ready"))
# It lists the workers as `tare-neighbour start` does.
SEND = f'for _ in $(seq "$1"); do nc "$0" {PORT} -e dd if=/dev/zero bs=128k >>log 2>&1 & echo $!; done >workers'


def call(instance: Instance, command: Command) -> Reply:
    return instance.channel.job(["within", instance.sandbox.working_path, *command], instance.limit)


def require_success(reply: Reply) -> str:
    if reply.status:
        raise PlatformBroken(last_lines(reply.output, 1) or f"it ended with status {reply.status}", reply.output)
    return reply.output


@dataclass
class Workers:
    """One of Tare's own kinds, which nix/sandbox/neighbour.sh counts."""

    instance: Instance
    load: NeighbourLoad
    counts: list[int] = field(default_factory=list)
    started: float = 0

    def count_work(self) -> list[int]:
        output = require_success(call(self.instance, ["tare-neighbour", "count", self.load.kind]))
        if len(words := output.split()) != self.load.workers or not all(map(str.isdigit, words)):
            raise PlatformBroken("its work could not be counted", output)
        return list(map(int, words))

    def wait_for_progress(self, before: list[int], deadline: float) -> list[int]:
        """Return the counts, once every worker's has risen."""
        while not all(map(int.__gt__, counts := self.count_work(), before)):
            if time.monotonic() > deadline:
                raise PlatformBroken("a worker did no work", "")
            time.sleep(0.02)
        return counts

    def start(self) -> None:
        kind, workers = self.load.kind, str(self.load.workers)
        send = ["sh", "-c", SEND, str(self.instance.values["peer"]), workers]
        work = ["tare-neighbour", "start", kind, workers, str(self.load.mib)]
        require_success(call(self.instance, send if kind == "network" else work))
        self.counts = self.wait_for_progress([0] * self.load.workers, time.monotonic() + FIRST_PIECE_LIMIT)
        self.started = time.monotonic()

    def stop(self, cpus: float) -> NeighbourWork:
        after = self.wait_for_progress(self.counts, self.started + NEXT_PIECE_LIMIT)
        unit, counts_per_unit = UNITS[self.load.kind]
        rate = (sum(after) - sum(self.counts)) / counts_per_unit / (time.monotonic() - self.started)
        require_success(call(self.instance, ["tare-neighbour", "stop"]))
        return NeighbourWork(rate=round(rate, 3), unit=unit, cpus=cpus)


@dataclass
class OwnCommand:
    """The user's command or image, which instruments/neighbour/repeat.c keeps running."""

    instance: Instance
    repeats: int = 0

    def count_repeats(self) -> int:
        if (reply := call(self.instance, ["tare-repeat", "check"])).status:
            cause, _, output = reply.output.partition("\n")
            raise PlatformBroken(f"{cause}: {last_lines(output) or 'no output'}", reply.output)
        return int(reply.output)

    def start(self) -> None:
        (benchmark,) = self.instance.sandbox.manifest.benchmarks.values()
        require_success(call(self.instance, benchmark.command))
        time.sleep(HEAD_START)
        self.repeats = self.count_repeats()

    def stop(self, cpus: float) -> NeighbourWork:
        repeats = self.count_repeats() - self.repeats
        require_success(call(self.instance, ["tare-repeat", "stop"]))
        return NeighbourWork(rate=cpus, unit="CPUs", cpus=cpus, repeats=repeats)
