"""One run's figure in a history, and a change between such points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tare_analysis.gate.sides import Side
from tare_analysis.history.runs import Run
from tare_analysis.numerals import percent, span
from tare_analysis.units import quantity, quantity_range
from tare_model.intervals import Estimate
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
        return self.side.express(Estimate(min(max(log, -700), 700)))

    def describe(self, value: float) -> str:
        return quantity(value, self.side.metric.unit, 4) if self.is_in_unit else f"{percent(value)}%"

    def describe_interval(self) -> str:
        if not self.ends:
            return "none"
        return quantity_range(self.ends, self.side.metric.unit, 4) if self.is_in_unit else span(*self.ends)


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
    def differences(self) -> list[Difference]:
        """What else changed in those runs, each from its first value to its last."""
        merged: dict[str, Difference] = {}
        for each in (each for point in self.points for each in point.differences):
            merged[each.name] = replace(each, values=(merged.get(each.name, each).values[0], each.values[1]))
        return [difference for difference in merged.values() if len(set(difference.values)) > 1]

    def describe_difference(self, difference: Difference) -> str:
        first = next(point for point in self.points if any(each.name == difference.name for each in point.differences))
        values = " → ".join(value or "none" for value in difference.values)
        return f"{values}, from {first.run.name}" if self.points[1:] else values

    def describe(self) -> str:
        first, last = self.points[0], self.points[-1]
        where = f"from {first.run.name} to {last.run.name}" if self.points[1:] else f"at {first.run.name}"
        levels = f"{first.describe(self.old)} to {first.describe(self.new)}"
        return f"a {self.kind} of {self.percent:+.1f}% {where} ({levels})"
