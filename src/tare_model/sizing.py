"""What `tare size` asks for and records, and the rule by which a case holds its targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from tare_model.contrast import Contrast, Term
from tare_model.entries import Entry, Failure, Sample, Skip
from tare_model.intervals import Interval, Position
from tare_model.serialization import OMIT_IF_EMPTY

LIMITS, RATE = "limits", "rate"
HOLDS, FAILS, UNSURE = "holds", "fails", "unsure"
# A search takes about this many launches of each platform.
LAUNCHES_OF_SEARCH = 25


def is_mostly(marks: Sequence[bool]) -> bool:
    return 2 * sum(marks) > len(marks)


@dataclass(frozen=True, kw_only=True)
class Goal:
    """One --target: a metric is to stay under a limit, or if higher is better, over it."""

    # As it was typed.
    text: str
    metric: str
    # In the metric's unit.
    limit: float
    is_ceiling: bool

    def excess(self, value: float) -> float:
        """Return how many times worse than the limit a value is."""
        return value / self.limit if self.is_ceiling else self.limit / value if value > 0 else math.inf


@dataclass(frozen=True, kw_only=True)
class Sizing:
    """The part of a request that makes it a search."""

    goals: list[Goal]
    find: str = LIMITS


@dataclass(frozen=True, kw_only=True)
class Sized(Entry):
    """How the search on one platform has ended."""

    TYPE = "sized"
    platform: str
    # The case whose fresh rounds hold the targets. If none does, this is the easiest one that was tried.
    case: str
    holds: bool
    # By setting, the case that is one step harder and does not hold them. The last step has none.
    next_steps: dict[str, str] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True)
class Attempt:
    """What some cases with the same settings have measured."""

    samples: list[Sample]
    # Why a round has no value.
    cause: str

    @classmethod
    def of(cls, entries: Sequence[Entry], *cases: str) -> "Attempt":
        own = [each for each in entries if isinstance(each, Sample | Failure | Skip) and each.case in (*cases, None)]
        samples = [each for each in own if isinstance(each, Sample)]
        # A limit that fails now and then does not hold, even if a resumed run has made that round good.
        failures = [each.cause for each in own if isinstance(each, Failure) or (isinstance(each, Skip) and not samples)]
        return cls(samples, next(iter(failures), ""))

    @property
    def is_overloaded(self) -> bool:
        """A queue that keeps growing breaks any target in the end, though a short load may not show that."""
        return is_mostly([sample.overloaded for sample in self.samples])

    def values(self, goal: Goal) -> list[float]:
        return [sample.values[goal.metric] for sample in self.samples if goal.metric in sample.values]

    def level(self, goal: Goal) -> Interval:
        """Return the metric's typical value in a round, in its own unit, with its 95% interval."""
        if not (values := self.values(goal)):
            return Interval()
        return Interval(*Contrast([Term(1, dict(enumerate(values)))]).level_in_unit())

    def judge(self, goal: Goal) -> str:
        if self.cause:
            return FAILS
        level = self.level(goal)
        position = level.position(high=goal.limit) if goal.is_ceiling else level.position(low=goal.limit)
        if position == Position.WITHIN and not self.is_overloaded:
            return HOLDS
        # A load generator that is behind can only add to a latency, and take from a throughput.
        is_saturated = any(sample.saturated for sample in self.samples)
        return UNSURE if is_saturated or (position == Position.OPEN and not self.is_overloaded) else FAILS

    def holds(self, goals: Sequence[Goal]) -> bool:
        return all(self.judge(goal) == HOLDS for goal in goals)

    def is_lost(self, goals: Sequence[Goal]) -> bool:
        """Return whether more rounds are of no use.

        If two of five values miss a target, their interval cannot be within it. The rounds still run unless the queue
        keeps growing, since they would then sharpen the figure.
        """
        misses = max(sum(goal.excess(value) > 1 for value in self.values(goal)) for goal in goals)
        return bool(self.cause) or (self.is_overloaded and misses >= 2)
