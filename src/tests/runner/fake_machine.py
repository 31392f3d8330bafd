"""A machine for the runner's tests: its platforms answer at once, as a test says, and its clock is the test's."""

import contextlib
import json
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from tare_model.journal import Header, Journal
from tare_model.journal_file import read_journal
from tare_model.machine import Capabilities, Machine, Privilege
from tare_model.manifest import Manifest
from tare_model.request import Request
from tare_runner.conditions.conditions import Conditions
from tare_runner.explain.explanation import explain
from tare_runner.journal_writer import open_journal
from tare_runner.progress import Progress
from tare_runner.sandbox.channel import Channel
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import Workspace
from tare_runner.schedule.conductor import Conductor
from tare_runner.schedule.ledger import Ledger

PARSERS = str(Path(__file__).with_name("parsers"))
# It counts as emulated so that the real machine's sensors are left alone.
MACHINE = Machine(emulated=True, cpus=2, scratch_filesystem="ext4", capabilities=Capabilities(memory_mib=8000))
SECCOMP = {"description": "Its filter", "default": "on", "values": {"on": {}, "off": {"facts": {"seccomp": "off"}}}}
CPUSET = {"description": "Its CPUs", "pattern": "[0-9]", "facts": {"allowed_cpus": "$value"}}
QUOTA = {"description": "Its share of a CPU", "pattern": "[.0-9]+", "quota": True}
ENGINES = {
    "box": {"kind": "container", "run": ["box"], "remedy": "Mend the box.", "parameters": {"seccomp": SECCOMP}},
    "crate": {"kind": "container", "run": ["crate"], "requires": [{"need": "root"}]},
    "visor": {"kind": "container", "run": ["visor"], "ownKernel": True},
    "meter": {"kind": "container", "run": ["meter"], "parameters": {"cpus": QUOTA}},
    "pen": {"kind": "container", "run": ["pen"], "parameters": {"cpuset": CPUSET}},
    "guest": {"kind": "guest", "run": ["guest"], "nests": True},
    "guest:second": {"kind": "guest", "run": ["guest:second"]},
}

# These make a benchmark the user's own command.
OWN = {"tool": "command", "patterns": {}}


def make_request(**changes):
    defaults = {"study": "s", "host": "h", "platforms": ["native", "box"], "benchmarks": ["work"], "scale": "quick"}
    return Request.from_options(**defaults | {"rounds": 2, "seed": 1} | changes)


def vary(request, **changes):
    """Return the request with other options, and with the cases that follow from them."""
    return request.with_options(cases=[], **changes)


def make_manifest(request, **changes):
    def define(name):
        metrics = {"time": {"unit": "s", "better": "lower"}}
        fields = {"tool": "timed", "command": ["tool", name], "metrics": metrics, "scales": {"quick": {"seconds": 1}}}
        return fields | changes.get(name, {})

    return Manifest.from_json({"benchmarks": {name: define(name) for name in request.benchmarks}, "engines": ENGINES})


def make_header(request, **changes):
    return Header(manifest=make_manifest(request, **changes), machine=MACHINE, request=request)


def make_ledger(request, *entries, say=lambda line: None):
    """Return a ledger whose journal is only in memory."""
    journal = Journal(make_header(request), *entries)
    return Ledger(SimpleNamespace(journal=journal, append=journal.add), say)


def stopwatch(seconds, **more):
    """Return what the stopwatch prints of a command."""
    return f"tare-stopwatch: {json.dumps({'seconds': seconds} | more)}\n"


class Hang(Exception):
    pass


@dataclass
class World:
    # From a platform and a benchmark: its seconds, or its status, output and seconds. It may raise Hang.
    tool: Callable = lambda platform, benchmark: 1.0
    # From a platform: what a tool that pauses prints in each of its turns but the last, which `tool` answers.
    pauses: Callable = lambda platform: ["", ""]
    # From a platform: what its runs of a user's command have changed.
    changes: Callable = lambda platform: ""
    # From an engine: whether it starts. It may raise Hang.
    starts: Callable = lambda engine: True
    # By platform, what it prints as its facts beside the usual ones.
    facts: dict = field(default_factory=dict)
    now: float = 0
    # Pairs of a platform and `open`, `close` or a benchmark, in the order of happening.
    events: list = field(default_factory=list)
    said: list = field(default_factory=list)


class FakeChannel(Channel):
    def __init__(self, world, platform):
        super().__init__(-1, -1)
        self.world, self.platform = world, platform
        self.paused_benchmark, self.turns_left = None, iter([])

    def answer(self, kind, status=0, output=""):
        self.unread += f"{output}\x1etare {kind} {status}\n".encode()

    def send(self, line):
        verb, *words = shlex.split(line)
        if verb == "enter" and words[0] in ENGINES:
            with contextlib.suppress(Hang):
                self.answer(*(["ready"] if self.world.starts(words[0]) else ["left", 1, "no such device\n"]))
        elif verb in ("enter", "leave"):
            self.answer("ready" if verb == "enter" else "left")
        elif verb == "pausing":
            self.paused_benchmark, self.turns_left = words[-1], iter(self.world.pauses(self.platform))
        elif verb == ":":
            self.take_turn()
        elif "tidy" in words and self.paused_benchmark:
            self.world.events.append((self.platform, "tidy"))
            self.answer("finished")
        elif words[:1] == ["tare-changes"]:
            self.answer("finished", 0, self.world.changes(self.platform) if words[1:] else "mark")
        elif "tool" in words:
            self.run_tool(words[words.index("tool") + 1])
        else:
            facts = "seccomp=filter\n" + self.world.facts.get(self.platform, "")
            self.answer("finished", 0, facts if "tare-facts" in words else "")

    def take_turn(self):
        if (output := next(self.turns_left, None)) is None:
            self.run_tool(self.paused_benchmark)
        else:
            self.world.events.append((self.platform, self.paused_benchmark))
            self.world.now += 1
            self.answer("paused", 0, output)

    def run_tool(self, benchmark):
        self.world.events.append((self.platform, benchmark))
        with contextlib.suppress(Hang):
            result = self.world.tool(self.platform, benchmark)
            status, output, seconds = result if isinstance(result, tuple) else (0, stopwatch(result), result)
            self.world.now += seconds
            self.answer("finished", status, output)

    def receive(self, seconds):
        return None


@dataclass(frozen=True)
class FakeSandbox(Sandbox):
    world: World = field(default_factory=World)

    def now(self):
        return self.world.now

    @contextlib.contextmanager
    def open(self, purpose=""):
        platform = purpose.rpartition(" ")[2]
        self.world.events.append((platform, "open"))
        try:
            yield FakeChannel(self.world, platform)
        finally:
            self.world.events.append((platform, "close"))


@mock.patch.dict(os.environ, TARE_PARSERS=PARSERS)
def run(folder, world, request, machine=MACHINE, knobs=None, **benchmarks):
    """Begin or resume the run in a folder, and return its journal."""
    header = replace(make_header(request, **benchmarks), machine=machine, knobs=knobs or {})
    results = folder / "results"
    workspace = Workspace(folder / "workspace")
    workspace.path.mkdir(parents=True, exist_ok=True)
    workspace.reset()
    progress = Progress(clock=lambda: world.now)
    progress.say = world.said.append
    sandbox = FakeSandbox(header.manifest, workspace, Privilege.ROOT, sizes={}, emulated=False, world=world)
    with open_journal(results, None if results.exists() else header) as writer:
        ledger = Ledger(writer, progress.say)
        conductor = Conductor(request, header.manifest.engines, machine, sandbox, ledger, Conditions(), progress)
        if request.explain:
            explain(conductor)
        else:
            conductor.measure()
    return read_journal(results)
