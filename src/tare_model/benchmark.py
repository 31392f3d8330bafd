"""A benchmark's definition, as Nix gives it. docs/reference/definitions.md describes each field."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from tare_model.commands import Command, fill
from tare_model.gpus import GpuUse
from tare_model.serialization import NOT_STORED, OMIT_IF_EMPTY, stored_as

SCALES = ("smoke", "quick", "paper")
# What a scale sets: the numbers that the command names, and `seconds`, `metrics` and `grow`.
Parameters = dict[str, Any]


class Better(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"


class Combine(StrEnum):
    """How the slices of a round give its value."""

    # The total time over the total work.
    TIME = "time"
    # The total work over the total time.
    RATE = "rate"
    # The mean, for a count, a share or a score.
    PLAIN = "plain"
    # A percentile of the single values of all the slices.
    HISTOGRAM = "histogram"
    # A percentile with no single values behind it. Those cannot be added up, so one slice gives it.
    PERCENTILE = "percentile"


@dataclass(frozen=True)
class Metric:
    unit: str
    better: Better
    # It is a share of another metric, and so stays out of the headlines.
    part: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # What a reader would call it, such as "Creating files".
    label: str = field(default="", metadata=OMIT_IF_EMPTY)
    # With None, it follows from the metric's unit and name.
    combine: Combine | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # Which percentile it is, and of which of the parser's distributions, where its name does not say.
    percentile: float = field(default=0, metadata=OMIT_IF_EMPTY)
    histogram: str = field(default="", metadata=OMIT_IF_EMPTY)
    # Zero and below are values, as for a count of errors. From most tools, zero means that nothing was timed.
    may_be_zero: bool = field(default=False, metadata=OMIT_IF_EMPTY | stored_as("mayBeZero"))
    # Native's value is next to nothing, so a platform's cost is what it adds to that, in the metric's unit.
    by_difference: bool = field(default=False, metadata=OMIT_IF_EMPTY | stored_as("byDifference"))


@dataclass(frozen=True)
class PeerServer:
    """What answers at the other end of a network test. It has no command if the peer's kernel answers."""

    command: Command = field(default_factory=list)
    # The text that it prints once it is listening.
    ready: str = ""


@dataclass(frozen=True)
class PublishedForm:
    """A network test with its ends in each other's places, so that the peer connects to a published port."""

    command: Command = field(default_factory=list)
    peer: PeerServer = field(default_factory=PeerServer)


@dataclass(frozen=True)
class Application:
    # The numbers of containers that it can be split into.
    splits: list[str]
    devices: list[str] = field(default_factory=list)
    # The folders that all its containers have in common.
    shares: list[str] = field(default_factory=list)


class Fixed(StrEnum):
    """What is the same in every slice. It decides how their rates add up to total work over total time."""

    WORK = "work"
    TIME = "time"
    # Of a user's command, nothing is known.
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Slices:
    """The short form of a benchmark, which platforms take turns at."""

    # A platform's slices of one round should take about this long, and are at most this many.
    seconds: float
    turns: int
    fixed: Fixed = Fixed.WORK
    # The tool pauses after each so many seconds, and the other platforms take their turns.
    pause: float = field(default=0, metadata=OMIT_IF_EMPTY)
    # It pauses this often instead, if the runner can reach every platform's tool directly.
    direct_pause: float = field(default=0, metadata=OMIT_IF_EMPTY | stored_as("directPause"))
    # A tool that pauses runs on the same CPU on every platform.
    one_cpu: bool = field(default=False, metadata=OMIT_IF_EMPTY | stored_as("oneCpu"))
    # By metric, the lowest native score at which a slice does enough work. Below it the benchmark runs whole.
    least: dict[str, float] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # These take the place of the quick scale's parameters of the same names, and of the benchmark's commands.
    parameters: Parameters = field(default_factory=dict)
    command: Command | None = None
    prepare: list[Command] | None = None


@dataclass(frozen=True, kw_only=True)
class Patterns:
    """The regular expressions with which the output of a user's command or load is read."""

    # By metric, the one that finds its number.
    metrics: dict[str, str] = field(default_factory=dict)
    # Those that find each single latency, the failed requests, and the number of all requests.
    latencies: str = ""
    failures: list[str] = field(default_factory=list)
    requests: str = ""


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """The catalog's benchmarks have no commands, and those of an imported table have little but metrics."""

    metrics: dict[str, Metric]
    scales: dict[str, Parameters]
    description: str = ""
    # What it measures, in the word that heads its findings: CPU, memory, disk, network or start-up.
    subject: str = field(default="", metadata=OMIT_IF_EMPTY)
    tool: str = ""
    prepare: list[Command] = field(default_factory=list)
    command: Command = field(default_factory=list)
    # These run once the tool has ended, as to stop a server.
    finish: list[Command] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    slices: Slices | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # Only the user's own command or service has these.
    patterns: Patterns | None = field(default=None, metadata=OMIT_IF_EMPTY)
    peer: PeerServer | None = None
    published: PublishedForm | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # The port of a server that runs inside the platform, and that the peer must be able to reach.
    port: int | None = field(default=None, metadata=OMIT_IF_EMPTY)
    disk: bool = False
    outside: bool = False
    # From outside, it starts many instances of the platform at once.
    instances: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # The folder whose files it finds in the image's own layer. The catalog has only an empty name for it.
    image_files: str | None = field(default=None, metadata=stored_as("imageFiles") | OMIT_IF_EMPTY)
    needs_root: bool = field(default=False, metadata=stored_as("needsRoot"))
    gpu: GpuUse | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # Factors whose product is the memory that it needs, in MiB.
    memory: list[float | str] = field(default_factory=list)
    application: Application | None = None
    stand_in: str = field(default="", metadata=stored_as("standIn"))
    versions: dict[str, str] = field(default_factory=dict)
    # Only the catalog has these two: the eras that have it, and the parameters that its commands name.
    eras: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    parameter_names: list[str] = field(default_factory=list, metadata=stored_as("parameters"))

    @property
    def is_users_own(self) -> bool:
        """Whether it is a command that may do anything, such as leave files or go faster the second time."""
        return self.patterns is not None

    @property
    def is_users_command(self) -> bool:
        """Whether it is the user's own, and no server."""
        return self.is_users_own and not self.peer

    @property
    def is_service(self) -> bool:
        """Whether it is a server that stays up while a load generator sends it requests."""
        return bool(self.port and not self.outside)

    @property
    def only_computes(self) -> bool:
        """Whether it uses no files and no peer, so that one run leaves nothing for the next."""
        return not (self.disk or self.prepare or self.peer or self.outside or self.application or self.is_users_own)

    def through_published_port(self) -> "Benchmark":
        return replace(self, command=self.published.command, peer=self.published.peer) if self.published else self

    def metrics_at(self, scale: str) -> dict[str, Metric]:
        """Return the metrics that a scale reports, which may be only some."""
        return {name: self.metrics[name] for name in self.scales[scale].get("metrics", self.metrics)}

    def has_split(self, split: str) -> bool:
        return split in (self.application.splits if self.application else ["1"])


def override_parameters(defaults: Parameters, overrides: Parameters) -> Parameters:
    """Return a scale's parameters as a study sets them. A parameter that was set is no longer calibrated."""
    merged = defaults | overrides
    if merged.get("grow") in overrides:
        del merged["grow"]
    return merged


def estimate_seconds(defaults: Parameters, overrides: Parameters) -> float:
    """Assume that more of anything takes longer, since the time limit follows from this."""
    numbers = {name: value for name, value in defaults.items() if isinstance(value, int | float) and value}
    ratios = {name: value / numbers[name] for name, value in overrides.items() if name in numbers and value}
    growth = math.prod(ratio if name == "time" else max(ratio, 1) for name, ratio in ratios.items())
    return float(max(defaults["seconds"] * growth, overrides.get("time", 0)))


@dataclass(frozen=True)
class Pacing:
    """How a case's work is cut into turns."""

    # How many slices it gets in a round. With none, its one slice is a whole run of the tool.
    turns: int = 0
    # Only one case is up while it runs.
    alone: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # Its rounds are short, and it gets this many slices instead if that turns out to move its figure.
    full_turns: int = field(default=0, metadata=OMIT_IF_EMPTY)
    # The length of a turn, if cases also take turns within a slice. Each run decides that from its machine.
    pause: float = field(default=0, metadata=NOT_STORED)


@dataclass(frozen=True)
class ScaledBenchmark:
    """A benchmark as a case runs it: at one scale, with its parameters and its pacing."""

    name: str
    definition: Benchmark
    parameters: Parameters
    pacing: Pacing = field(default_factory=Pacing)
    # The `work` of the cases that run it so.
    work: str = ""
    # The user has set some of its parameters.
    is_adjusted: bool = False
    # A user's command has a first run that is not scored, and whose files stay for the others.
    is_warm: bool = False
    # A user's command has a --prepare.
    is_prepared_each_time: bool = False

    @property
    def turns(self) -> int:
        return self.pacing.turns

    @property
    def metrics(self) -> dict[str, Metric]:
        defined = self.definition.metrics
        return {name: defined[name] for name in self.parameters.get("metrics", defined)}

    @property
    def seconds(self) -> float:
        """How long one measurement is expected to take."""
        return float(self.parameters["seconds"])

    @property
    def whole_seconds(self) -> float:
        """What the time limit follows from. A slice has as long as a whole run before it counts as hung."""
        return max(self.seconds, float(self.definition.scales["quick"]["seconds"])) if self.turns else self.seconds

    @property
    def round_seconds(self) -> float:
        """How long one platform is expected to take over it in one round."""
        return self.seconds * max(1, self.turns)

    def as_slice(self) -> "ScaledBenchmark":
        """Return its short form, as it is before any calibration."""
        slices = self.definition.slices
        assert slices
        command = slices.command or self.definition.command
        prepare = self.definition.prepare if slices.prepare is None else slices.prepare
        inherited = {name: value for name, value in self.parameters.items() if name != "grow"}
        parameters = inherited | slices.parameters | {"seconds": slices.seconds / slices.turns}
        definition = replace(self.definition, command=command, prepare=prepare)
        return replace(
            self, definition=definition, parameters=parameters, pacing=Pacing(slices.turns, pause=slices.pause)
        )

    def with_pacing(self, **changes: Any) -> "ScaledBenchmark":
        return replace(self, pacing=replace(self.pacing, **changes))

    def with_parameters(self, parameters: Parameters) -> "ScaledBenchmark":
        return replace(self, parameters=parameters)

    def disk_mib(self, sizes: Mapping[str, int]) -> int:
        """Return the scratch space that it needs. `sizes` are the machine's, which a parameter may name."""
        return self.multiply([self.parameters.get("megabytes", 0)], sizes) if self.definition.disk else 0

    def memory_mib(self, sizes: Mapping[str, int]) -> int:
        return self.multiply(self.definition.memory or [0], sizes)

    def multiply(self, factors: Iterable[object], sizes: Mapping[str, int]) -> int:
        return math.ceil(math.prod(map(float, fill(map(str, factors), {**sizes, **self.parameters}))))
