"""What the fresh rounds say of a remedy: how far it leaves the case from its reference, and whether it won anything."""

import math
from dataclasses import dataclass, field

from tare_analysis.report.explanation.points import Costs, Points
from tare_analysis.results import Results
from tare_model.explain_entries import Remedy
from tare_model.gains import Gain, last_remedies
from tare_model.intervals import Estimate


@dataclass(frozen=True)
class RemedyOutcome:
    remedy: Remedy
    cost: Points = field(default_factory=Points)
    # The logarithm of how much better the case performs with the remedy.
    gain: Estimate = field(default_factory=Estimate)
    rounds: int = 0
    has_failed: bool = False

    @property
    def has_worked(self) -> bool:
        """A remedy that leads to the reference has no rounds, and the main ones have measured that."""
        return not self.remedy.fresh or self.gain.mean > self.gain.half_width()

    def contradicts(self, gain: Gain) -> bool:
        """Return whether the remedy won less than half as much as one of its causes had seemed to."""
        is_tried = gain.switch.name in self.remedy.mechanisms and bool(self.remedy.unremedied)
        return is_tried and not self.has_worked and self.gain.mean < math.log1p(gain.percent / 100) / 2


def find_outcome(main: Results, fresh: Results | None, case: str, benchmark: str, metric: str) -> RemedyOutcome | None:
    plan = last_remedies(main.journal)
    for remedy in plan.remedies if plan else []:
        if (remedy.case, remedy.benchmark) != (case, benchmark):
            continue
        if not (fresh and remedy.fresh):
            return RemedyOutcome(remedy)
        contrast = fresh.compare(key := (remedy.fresh, benchmark, metric))
        if remedy.unremedied:
            gain = fresh.measured.compare(key, remedy.unremedied).ratio
        else:
            gain = contrast.ratio.minus(main.compare((case, benchmark, metric)).ratio)
        cost, has_failed = Costs(fresh, benchmark, metric).of(remedy.fresh), fresh.has_failed(remedy.fresh, benchmark)
        return RemedyOutcome(remedy, cost, gain, len(contrast.logs), has_failed)
    return None
