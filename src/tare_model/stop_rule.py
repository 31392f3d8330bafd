"""How many rounds a series has: its pilot, its budget and its goal. docs/reference/method.md has the reasoning."""

import bisect
import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from tare_model.intervals import Estimate
from tare_model.serialization import OMIT_IF_EMPTY
from tare_model.statistics import NO_PILOT, Pilot, t_quantile

# With no precision, a figure is settled once its interval is within this many percent,
DEFAULT_PRECISION = 1.0
# or once its distance from the reference is this many times the interval's half-width.
CLEAR_DIFFERENCE = 5
# Under --max-loss, the question is on which side of that limit it lies, and this many half-widths settle that.
CLEAR_OF_LIMIT = 2
# A verdict counts as safe once the half-width is this share of the margin, or this share of the distance.
# To stop at the first verdict that chance offers would give too many false ones.
SAFE_SHARE_OF_MARGIN, SAFE_SHARE_OF_DISTANCE = 0.75, 0.7
# A few rounds can agree by chance, so within the pilot a far wider interval must settle the figure.
TAIL_IN_PILOT = 0.001
MOST_ROUNDS = 100_000


@dataclass(frozen=True, kw_only=True)
class StopRule:
    # With a budget of seconds, these are only the pilot. More follow, for the figures that are not settled.
    rounds: int
    budget: float | None = None
    # These rounds run even if they exceed the budget. An interval needs two.
    least_rounds: int = 2
    # The half-width, in percent, that every interval is to reach.
    precision: float | None = None
    # A difference within this many percent counts as none.
    margin: float = 3
    # The run fails if a case has surely lost more than this many percent.
    max_loss: float | None = None
    # The pilot ends after `least_rounds` if every figure is settled beyond doubt by then.
    ends_early: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # Every round has every case, so that any two can be compared, and not only a case and its reference.
    in_step: bool = field(default=False, metadata=OMIT_IF_EMPTY)

    @property
    def fixed_goal(self) -> float | None:
        """The precision that settles a figure, if its distance from the reference has no say."""
        return self.precision or (DEFAULT_PRECISION if self.in_step else None)

    @property
    def pilot(self) -> Pilot:
        return Pilot(self.rounds, bool(self.fixed_goal)) if self.precision or self.budget else NO_PILOT

    def is_settled(self, estimate: Estimate, in_pilot: bool = False) -> bool:
        # More rounds do not make up for a tool's rounding, so that is left out.
        half_width = t_quantile(estimate.freedom, TAIL_IN_PILOT if in_pilot else 0.025) * estimate.error
        if self.fixed_goal:
            return half_width <= math.log1p(self.fixed_goal / 100)
        if self.max_loss is not None:
            distance = abs(estimate.mean - math.log1p(-self.max_loss / 100))
            return half_width <= max(math.log1p(DEFAULT_PRECISION / 100), distance / CLEAR_OF_LIMIT)
        return half_width <= max(math.log1p(DEFAULT_PRECISION / 100), abs(estimate.mean) / CLEAR_DIFFERENCE)

    def count_rounds_needed(self, estimate: Estimate, rounds: int) -> int:
        """Return how many more rounds would give a safe verdict, if the mean and the spread stay as they are."""
        distance, room = abs(estimate.mean), math.log1p(self.margin / 100)
        # The interval must either leave out the reference or fit within the margin.
        enough = min(max(distance, room - distance), SAFE_SHARE_OF_MARGIN * room)
        return self.count_rounds_to_reach(estimate, rounds, max(enough, SAFE_SHARE_OF_DISTANCE * distance))

    def count_rounds_to_clear(self, estimate: Estimate, rounds: int, limits: Iterable[float]) -> int:
        """Return how many more rounds would safely show on which side of each of these limits it lies."""
        distance = min((abs(estimate.mean - limit) for limit in limits), default=math.inf)
        return self.count_rounds_to_reach(estimate, rounds, SAFE_SHARE_OF_DISTANCE * distance)

    def count_rounds_to_reach(self, estimate: Estimate, rounds: int, half_width: float) -> int:
        def is_enough(more: int) -> bool:
            # After a pilot, the interval keeps the pilot's degrees of freedom.
            freedom = estimate.freedom + (min(more, max(0, self.rounds - rounds)) if self.pilot.rounds else more)
            return t_quantile(freedom) * estimate.error * math.sqrt(rounds / (rounds + more)) <= half_width

        return bisect.bisect_left(range(MOST_ROUNDS), True, key=is_enough)
