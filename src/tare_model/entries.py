"""The lines of a journal after its header. docs/reference/results.md describes each."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from tare_model.benchmark import Pacing, Parameters
from tare_model.case import Case
from tare_model.serialization import OMIT_IF_EMPTY, DecodeError, decode_fields, encode_fields, require_type
from tare_model.stop_rule import StopRule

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
class CaseEntry(TimedEntry):
    """Something that happened to one case in one round."""

    round: int
    case: str


@dataclass(frozen=True, kw_only=True)
class BenchmarkEntry(CaseEntry):
    benchmark: str


@dataclass(frozen=True, kw_only=True)
class AddedCases(Entry):
    """Cases that only a start or the first rounds could choose."""

    TYPE = "cases"
    cases: list[Case]
    # With this, they are a new series, and have rounds of their own. Without it, they join the first.
    stop: StopRule | None = field(default=None, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class WorkPlan(TimedEntry):
    """How the cases that do the same work run a benchmark, in every round. A later plan takes its place."""

    TYPE = "plan"
    benchmark: str
    work: str = field(default="", metadata=OMIT_IF_EMPTY)
    pacing: Pacing = field(default_factory=Pacing)
    # Those of one slice, with the `seconds` that it took natively; or those of a whole run, if it had to be sized.
    parameters: Parameters = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Withdrawal(TimedEntry):
    """The benchmark's samples and failures so far do not count. This entry has their seconds."""

    TYPE = "withdrawal"
    benchmark: str


@dataclass(frozen=True, kw_only=True)
class Audit(TimedEntry):
    """Whole runs of a sliced benchmark, of one case and of its reference, with one of them up at a time."""

    TYPE = "audit"
    benchmark: str
    # With none, the whole runs were the first of each launch, in every case.
    case: str = ""
    # By metric, the case's value over the reference's in each pair. It is empty if there were too few to judge.
    ratios: dict[str, list[float]] = field(default_factory=dict)
    agrees: bool


@dataclass(frozen=True, kw_only=True)
class ScheduleNote(Entry):
    """Where the run could not follow its schedule, and what it did instead."""

    TYPE = "note"
    text: str


@dataclass(frozen=True, kw_only=True)
class Launch(CaseEntry):
    TYPE = "launch"
    # What the platform looked like from inside.
    facts: dict[str, str] = field(default_factory=dict)
    # The mechanisms of its engine's stock configuration that it ran without.
    without: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Stop(CaseEntry):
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
    # How often the user's command ended, and was started again.
    repeats: int = field(default=0, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Sample(BenchmarkEntry):
    """One round's values of one benchmark in one case."""

    TYPE = "sample"
    values: dict[str, float]
    # The file with the tool's own output. An imported value has none.
    raw: str = field(default="", metadata=OMIT_IF_EMPTY)
    # How many slices the values sum up. It is 0 if they are of one whole run of the tool.
    slices: int = field(default=0, metadata=OMIT_IF_EMPTY)
    # Of a user's command, by metric: its first slice and its last, each as a share of the value.
    ends: dict[str, list[float]] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # How much longer that first slice took than any later one, and how much more CPU time it used.
    cold_seconds: float = field(default=0, metadata=OMIT_IF_EMPTY)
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
    # The server fell ever further behind the rate, so a longer load would have had longer latencies.
    overloaded: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    usage: Usage | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # If the platform has a cgroup of its own: the seconds that it was `throttled`, and waited for each resource.
    # Under a quota, also the numbers of `periods` and `throttled_periods`.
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
    """A case or benchmark of None stands for all."""

    TYPE = "skip"
    case: str | None
    benchmark: str | None
    cause: str
    remedy: str
    raw: str | None = None


@dataclass(frozen=True, kw_only=True)
class Extension(Entry):
    """A round after the planned ones, for the figures that still needed one."""

    TYPE = "extension"
    round: int
    # By benchmark, the cases that run it.
    cases: dict[str, list[str]]

    @classmethod
    def of_all(cls, number: int, cases: Collection[Case], benchmarks: Collection[str]) -> "Extension":
        return cls(round=number, cases={name: [case.name for case in cases if case.runs(name)] for name in benchmarks})

    @property
    def cells(self) -> list[tuple[str, str]]:
        """Each case with each benchmark that it runs."""
        return [(case, benchmark) for benchmark, cases in self.cases.items() for case in cases]

    def without(self, benchmark: str) -> "Extension":
        return replace(self, cases={name: cases for name, cases in self.cases.items() if name != benchmark})

    def among(self, names: Collection[object]) -> "Extension":
        return replace(
            self, cases={name: [each for each in all_ if each in names] for name, all_ in self.cases.items()}
        )


@dataclass(frozen=True, kw_only=True)
class CoolDown(BenchmarkEntry):
    TYPE = "cooling"
    celsius: float


@dataclass(frozen=True, kw_only=True)
class NeighbourLaunch(CaseEntry):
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
