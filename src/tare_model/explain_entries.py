"""What `tare explain` adds to a request and to a journal. docs/reference/results.md describes each entry."""

from dataclasses import dataclass, field

from tare_model.entries import Entry, TimedEntry
from tare_model.serialization import OMIT_IF_EMPTY


@dataclass(frozen=True)
class Explain:
    """The part of a request that makes it an explanation."""

    # If it has any, only these are turned off.
    mechanisms: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Switch:
    """One mechanism of one layer of a platform."""

    # The parameter's name, after its layer's number if two layers have it.
    name: str
    # The layer's place in the stack, from 0 for the outermost.
    layer: int
    parameter: str
    # The name of the case that has this mechanism alone turned off.
    variant: str
    # The values that turn it off, and how a user does the same, if a look at the workload has chosen them.
    settings: dict[str, str] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    how: str = field(default="", metadata=OMIT_IF_EMPTY)
    # What made it a suspect.
    evidence: str = field(default="", metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Survey(TimedEntry):
    """Which of a case's mechanisms are turned off, as a start before the rounds decided. The last one counts."""

    TYPE = "survey"
    case: str
    # These are turned off one by one. The others, of which the workload showed no sign, are off only in `all_off`.
    switches: list[Switch]
    others: list[Switch] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    all_off: str
    # The mechanisms that the platform does not use on this machine.
    unused: list[str] = field(default_factory=list)
    # By name, why a mechanism that is in use cannot be turned off.
    stuck: dict[str, str] = field(default_factory=dict)
    # By what the workload can see and finds otherwise here, its value on the reference and in this case.
    differences: dict[str, list[str]] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One cost of a neighbour, and the names of the cases in its fresh rounds."""

    case: str
    benchmark: str
    metric: str
    alone: str
    beside: str
    # By limit, the case whose neighbour has it, or why that cannot be tried.
    remedies: dict[str, str]
    untried: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Trials(Entry):
    """What the latest series of cases is to show."""

    TYPE = "trials"
    trials: list[Trial]


@dataclass(frozen=True, kw_only=True)
class Remedy:
    case: str
    benchmark: str
    # The causes, and the name of the case with all of them turned off.
    mechanisms: list[str]
    remedied: str
    # Its name in the fresh rounds. It has none if it is the reference itself.
    fresh: str
    # The name there of the case as it was.
    unremedied: str = field(default="", metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Remedies(Entry):
    """What the latest series of cases is to show."""

    TYPE = "remedies"
    remedies: list[Remedy]


@dataclass(frozen=True)
class SystemCall:
    name: str
    calls: int
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Counts(Entry):
    """What one benchmark did in one case, in runs of its own that are never scored."""

    TYPE = "counts"
    case: str
    benchmark: str
    # The tool runs for a fixed time, so a faster platform does more work in one run.
    is_timed: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # By counter, the mean for one run of the tool; and the tool's own mean scores in those runs.
    runs: int = 0
    counters: dict[str, float] = field(default_factory=dict)
    values: dict[str, float] = field(default_factory=dict)
    # These are from one further run. If that was long, only its first seconds were traced.
    system_calls: list[SystemCall] = field(default_factory=list)
    traced_seconds: float = field(default=0, metadata=OMIT_IF_EMPTY)
    # By what could not be counted, the reason.
    uncounted: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Profile(Entry):
    """Where one run of a benchmark spent its time. It had a launch of its own, and is never scored."""

    TYPE = "profile"
    case: str
    benchmark: str
    round: int
    # The case whose cost is in question. Its reference is profiled in the same rounds.
    explained: str = ""
    # Seconds by stack. A stack is a kind of time, a program and its functions, with semicolons between them.
    stacks: dict[str, float] = field(default_factory=dict)
    # The tool's own scores in that run, if it runs for a fixed time.
    values: dict[str, float] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # Why it has no stacks, or no waits.
    problem: str = field(default="", metadata=OMIT_IF_EMPTY)


# The kinds of time in a stack: on a CPU, asleep, and ready to run.
RUNNING, WAITING, QUEUED = "running", "waiting", "waiting for a CPU"
