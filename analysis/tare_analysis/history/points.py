"""One run's figure in a history, and a change between such points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tare_analysis.factors import Factor, find_factor
from tare_analysis.gate.sides import Side
from tare_analysis.history.runs import Run
from tare_analysis.units import quantity, quantity_range
from tare_analysis.wording import cut_to_difference
from tare_model.intervals import Estimate, Interval
from tare_model.setup import Difference


@dataclass(frozen=True)
class RunPoint:
    run: Run
    # The run's number in its timeline, from 1.
    number: int
    side: Side
    estimate: Estimate
    # How its set-up differs from that of the point before.
    differences: list[Difference]

    @property
    def value(self) -> float:
        return self.express(self.estimate.mean)

    @property
    def ends(self) -> list[float]:
        """The ends of its 95% interval, if it has one."""
        mean, half = self.estimate.mean, self.estimate.half_width()
        return [] if math.isnan(half) else sorted([self.express(mean - half), self.express(mean + half)])

    @property
    def is_in_unit(self) -> bool:
        return self.side.absolute or self.side.is_difference

    def express(self, log: float) -> float:
        """Return it in the metric's unit, or as a factor against the reference."""
        value = self.side.express(Estimate(min(max(log, -700), 700)))
        return value if self.is_in_unit else find_factor(value, self.side.metric)

    def describe(self, value: float) -> str:
        return quantity(value, self.side.metric.unit) if self.is_in_unit else Factor(value).short

    def describe_interval(self) -> str:
        if not self.ends:
            return "none"
        low, high = self.ends
        return (
            quantity_range(self.ends, self.side.metric.unit) if self.is_in_unit else Factor(self.value, low, high).span
        )

    def describe_change(self, percent: float) -> str:
        """Return a change of performance as words such as "25% longer". With no ratio, only its direction is known."""
        if self.side.size:
            return "worse" if percent < 0 else "better"
        return Factor.of(Interval(100 + percent), self.side.metric).words


def describe_values(difference: Difference) -> str:
    """Of a list, such as that of the packages, only what changed is named."""
    return " → ".join(value or "none" for value in cut_to_difference(difference.values[0], difference.values[-1]))


@dataclass(frozen=True)
class LevelChange:
    # The points from the first that is off the old level to the first that is on the new. A step has one.
    points: Sequence[RunPoint]
    old: float
    new: float
    # The change of performance, which is negative for worse.
    percent: float

    @property
    def kind(self) -> str:
        return "slide" if self.points[1:] else "step"

    @property
    def size(self) -> str:
        return self.points[0].describe_change(self.percent)

    @property
    def differences(self) -> list[Difference]:
        """What else changed in those runs, each from its first value to its last."""
        merged: dict[str, Difference] = {}
        for each in (each for point in self.points for each in point.differences):
            merged[each.name] = replace(each, values=(merged.get(each.name, each).values[0], each.values[1]))
        return [difference for difference in merged.values() if len(set(difference.values)) > 1]

    def describe_difference(self, difference: Difference) -> str:
        first = next(point for point in self.points if any(each.name == difference.name for each in point.differences))
        values = describe_values(difference)
        return f"{values}, from {first.run.name}" if self.points[1:] else values

    def describe(self) -> str:
        first, last = self.points[0], self.points[-1]
        where = f"from {first.run.name} to {last.run.name}" if self.points[1:] else f"at {first.run.name}"
        levels = f"{first.describe(self.old)} to {first.describe(self.new)}"
        return f"{self.size} after a {self.kind} {where} ({levels})"
