"""One figure in one run, on a scale that it shares with the same figure in other runs."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from tare_analysis.results import Results
from tare_analysis.wording import fold_name
from tare_model.benchmark import Metric
from tare_model.case import Case
from tare_model.contrast import Contrast
from tare_model.intervals import Estimate
from tare_model.measured import Key
from tare_model.units import UnitError, find_factor


@dataclass(frozen=True)
class Side:
    results: Results
    key: Key
    absolute: bool
    # A metric that was given no unit may be printed in another in each run. The factor leads to the one they share.
    shared_unit: str = ""
    factor: float = 1
    # If a run has a value of zero or below, no run has logarithms, and all their values count as shares of this.
    size: float = 0

    @property
    def metric(self) -> Metric:
        metric = self.results.metric(*self.key[1:])
        return replace(metric, unit=self.shared_unit) if self.shared_unit else metric

    @property
    def values(self) -> dict[int, float]:
        return self.results.series.get(self.key, {})

    @property
    def failures(self) -> dict[int, str]:
        return self.results.failures.get(self.key, {})

    @property
    def rounds(self) -> int:
        return len(self.values) + len(self.failures)

    @property
    def case(self) -> Case:
        return self.results.cases[self.key[0]]

    @property
    def contrast(self) -> Contrast:
        return self.results.level(self.key) if self.absolute else self.results.compare(self.key)

    @property
    def is_gated(self) -> bool:
        """Whether its values are judged. Of the control and the reference, only failures are."""
        return not self.case.is_control and (self.absolute or not self.case.is_reference)

    @property
    def is_difference(self) -> bool:
        """Whether it is the case's value less the reference's, in place of their ratio."""
        return bool(self.size) and not self.absolute

    @property
    def own_size(self) -> float:
        """How large its values are, in the shared unit."""
        return self.contrast.size * self.factor

    def estimate(self) -> Estimate:
        """Return its logarithm or its share of `size`, which are higher for better."""
        if not (self.is_gated and self.values):
            return Estimate()
        if self.size:
            return self.contrast.estimate_share(self.size / self.factor)
        ratio = self.contrast.ratio
        return replace(ratio, mean=ratio.mean + self.contrast.sign * math.log(self.factor)) if self.absolute else ratio

    def express(self, estimate: Estimate) -> float:
        """Return a ratio in percent of the reference, and a value or a difference in the metric's unit."""
        level = estimate.mean * self.contrast.sign
        if self.size:
            return level * self.size + 0
        return math.exp(level) if self.absolute else estimate.interval().relative

    def matches(self, pattern: str) -> bool:
        case, benchmark, metric = self.key
        names = (*self.key, f"{case}/{benchmark}", f"{benchmark}/{metric}", "/".join(self.key))
        return any(fnmatchcase(fold_name(name), fold_name(pattern)) for name in names)


# One run's figures, by their names.
Figures = dict[tuple[str, ...], Side]


def in_unit(side: Side, unit: str) -> Side:
    if unit and not side.results.definition(side.key[1]).metrics[side.key[2]].unit:
        with contextlib.suppress(UnitError):
            return replace(side, shared_unit=unit, factor=find_factor(side.metric.unit or unit, unit))
    return side


def on_one_scale(sides: Sequence[Side]) -> list[Side]:
    """Return one figure of several runs so that their estimates can be compared."""
    unit = next((side.metric.unit for side in sides if side.metric.unit), "")
    converted = [in_unit(side, unit) for side in sides]
    if all(side.contrast.has_ratio for side in sides):
        return converted
    size = max(side.own_size for side in converted)
    return [replace(side, size=size) for side in converted]


def align_runs(runs: Sequence[Figures]) -> list[Figures]:
    """Return each run's figures, with each figure on one scale in all the runs."""
    aligned = [dict(figures) for figures in runs]
    for name in {name for figures in runs for name in figures}:
        holders = [figures for figures in aligned if name in figures]
        for figures, side in zip(holders, on_one_scale([figures[name] for figures in holders]), strict=True):
            figures[name] = side
    return aligned
