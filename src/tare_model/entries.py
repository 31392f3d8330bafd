"""The lines of a journal after its header. docs/reference/results.md describes each."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from tare_model.benchmark import Parameters
from tare_model.platform import Platform
from tare_model.serialization import OMIT_IF_EMPTY, DecodeError, decode_fields, encode_fields, require_type

# Each subclass of Entry that has a TYPE adds itself.
ENTRY_TYPES: dict[str, type["Entry"]] = {}


@dataclass(frozen=True, kw_only=True)
class Entry:
    # Its `type` in the journal.
    TYPE: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        if cls.TYPE:
            ENTRY_TYPES[cls.TYPE] = cls

    @classmethod
    def from_json(cls, value: Any) -> "Entry":
        """Decode it as its `type` says. A type that a later release added becomes a plain Entry, which says nothing."""
        if not isinstance(require_type(dict, value).get("type"), str):
            raise DecodeError("has no type")
        return decode_fields(ENTRY_TYPES.get(value["type"], Entry), value)

    def to_json(self) -> dict[str, Any]:
        return {"type": self.TYPE, **encode_fields(self)}


@dataclass(frozen=True, kw_only=True)
class TimedEntry(Entry):
    """Work whose seconds count against the run's budget."""

    seconds: float = 0


@dataclass(frozen=True, kw_only=True)
class PlatformEntry(TimedEntry):
    """Something that happened to one platform in one round."""

    round: int
    platform: Platform


@dataclass(frozen=True, kw_only=True)
class BenchmarkEntry(PlatformEntry):
    benchmark: str


@dataclass(frozen=True, kw_only=True)
class Calibration(TimedEntry):
    TYPE = "calibration"
    benchmark: str
    parameters: Parameters


@dataclass(frozen=True, kw_only=True)
class SlicePlan(TimedEntry):
    """How a benchmark is sliced in every round of a run. A second plan withdraws the values of the first."""

    TYPE = "slicing"
    benchmark: str
    # How many slices each platform gets in a round. With none, it gets one whole run.
    turns: int
    # Those of one slice, with the `seconds` that it took natively.
    parameters: Parameters = field(default_factory=dict)
    # Only one platform is up while it runs.
    alone: bool = field(default=False, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Audit(TimedEntry):
    """Whole runs of a sliced benchmark, on one platform and on the reference, with one of them up at a time."""

    TYPE = "audit"
    benchmark: str
    platform: Platform
    # By metric, the platform's value over the reference's in each pair. It is empty if there were too few to judge.
    ratios: dict[str, list[float]]
    agrees: bool


@dataclass(frozen=True, kw_only=True)
class ScheduleNote(Entry):
    """Where the run could not follow its schedule, and what it did instead."""

    TYPE = "note"
    text: str


@dataclass(frozen=True, kw_only=True)
class Launch(PlatformEntry):
    TYPE = "launch"
    # What the platform looked like from inside.
    facts: dict[str, str] = field(default_factory=dict)
    # The mechanisms of its engine's stock configuration that it ran without.
    without: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Stop(PlatformEntry):
    TYPE = "stop"


@dataclass(frozen=True, kw_only=True)
class Usage:
    """Readings of the machine while a benchmark ran."""

    seconds: float
    # Each list has a point for each step between two readings.
    series: dict[str, list[float]]
    joules: dict[str, float] = field(default_factory=dict)
    swapped_pages: int = 0
    throttled: dict[str, bool] = field(default_factory=dict)
    celsius: float | None = None
    # By resource, the seconds in which some task of the machine waited for it.
    stalls: dict[str, float] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # The CPU seconds that taking the readings cost.
    cost: float = 0


@dataclass(frozen=True, kw_only=True)
class NeighbourWork:
    rate: float
    unit: str
    # How many of the machine's CPUs it kept busy, if that could be read.
    cpus: float = field(default=0, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Sample(BenchmarkEntry):
    """One round's values of one benchmark on one platform."""

    TYPE = "sample"
    values: dict[str, float]
    # The file with the tool's own output. An imported value has none.
    raw: str = field(default="", metadata=OMIT_IF_EMPTY)
    # How many slices the values sum up. It is 0 if they are of one whole run of the tool.
    slices: int = field(default=0, metadata=OMIT_IF_EMPTY)
    # Of a user's command, by metric: its first slice and its last, each as a share of the value.
    ends: dict[str, list[float]] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # How much more CPU time that first slice used than any later one.
    cold_cpu_seconds: float = field(default=0, metadata=OMIT_IF_EMPTY)
    # By metric, pairs of a single latency and how often it occurred.
    distributions: dict[str, list[list[float]]] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # By metric, the unit that the tool printed. The value is in it, unless the metric has a known unit of its own.
    units: dict[str, str] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # By metric, the step to which the tool rounded the value, as far as the slices have not evened that out.
    steps: dict[str, float] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # What the tool said of its work, which should be the same on every platform.
    details: dict[str, Any] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # An application's start, as tare_runner.application_log.timeline gives it.
    timeline: dict[str, dict[str, Any]] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # Signs of trouble in the tool's output, which did not keep it from giving a score.
    warnings: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # The load generator had no time to spare, so the values may be its limit and not the server's.
    saturated: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    usage: Usage | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # If the platform has a cgroup of its own: the seconds that it was `throttled`, and waited for each resource.
    cgroup: dict[str, float] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    neighbour: NeighbourWork | None = field(default=None, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Failure(BenchmarkEntry):
    TYPE = "failure"
    metrics: list[str]
    cause: str
    raw: str


@dataclass(frozen=True, kw_only=True)
class Skip(Entry):
    """A platform or benchmark of None stands for all."""

    TYPE = "skip"
    platform: Platform | None
    benchmark: str | None
    cause: str
    remedy: str
    raw: str | None = None


@dataclass(frozen=True, kw_only=True)
class Extension(Entry):
    """A round after the planned ones, for the benchmarks that still needed one."""

    TYPE = "extension"
    round: int
    benchmarks: list[str]
    # By benchmark, the platforms that run it. A benchmark that is not named here runs on all.
    platforms: dict[str, list[Platform]] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)

    def includes(self, platform: Platform, benchmark: str) -> bool:
        return benchmark in self.benchmarks and platform in self.platforms.get(benchmark, [platform])

    def without(self, benchmark: str) -> "Extension":
        return replace(self, benchmarks=[name for name in self.benchmarks if name != benchmark])


@dataclass(frozen=True, kw_only=True)
class CoolDown(BenchmarkEntry):
    TYPE = "cooling"
    celsius: float


@dataclass(frozen=True, kw_only=True)
class NeighbourLaunch(PlatformEntry):
    TYPE = "neighbour"
    inside: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Resume(Entry):
    TYPE = "resume"
    started: str = ""
    other_runs: int = 0
    knobs: dict[str, str] | None = None
    revision: str = field(default="", metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class End(Entry):
    TYPE = "end"
    ended: str = field(default="", metadata=OMIT_IF_EMPTY)
