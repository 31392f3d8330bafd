"""Finds the hardest values that hold. A few rounds guide the search, and only fresh ones give its answer."""

import bisect
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tare_model.sizing import RATE, Attempt, Goal
from tare_runner.size.steps import RATES, Ladders

# By setting, its value.
Point = dict[str, str]
# The series that a point may have, by the ends of their names, with their rounds.
FIRST, AGAIN, FRESH = "", "again", "fresh"
ROUNDS = {FIRST: 1, AGAIN: 2, FRESH: 5}
# One round guides the search if it is outside these shares of a limit. A stall of the machine makes a false failure.
CLEARLY_GOOD, CLEARLY_BAD = 0.7, 10
# A growing queue is a failure, but one round of it is not a clear one.
EXCESS_OF_OVERLOAD = 2
# Each try may pass by chance, so they are few.
MOST_STEPS_BACK = 3
# A server takes long to work off a rate far above its own. So the rate climbs by this many steps, about fourfold.
STRIDE = 6
FIRST_PLACE = RATES.index(40)


@dataclass(frozen=True)
class Answer:
    point: Point
    holds: bool
    # By setting, the point that is one step harder.
    next_steps: dict[str, Point]


@dataclass(frozen=True)
class Search:
    goals: Sequence[Goal]
    ladders: Ladders
    # It measures those series of a point that it has not measured before, and returns them together.
    measure: Callable[[Point, Sequence[str]], Attempt]

    def find_excess(self, attempt: Attempt) -> float:
        if attempt.cause or not attempt.samples:
            return float("inf")
        excess = max(goal.excess(statistics.median(attempt.values(goal))) for goal in self.goals)
        return max(excess, EXCESS_OF_OVERLOAD) if attempt.is_overloaded else excess

    def seems_to_hold(self, point: Point) -> bool:
        excess = self.find_excess(self.measure(point, [FIRST]))
        if CLEARLY_GOOD < excess < CLEARLY_BAD:
            excess = self.find_excess(self.measure(point, [FIRST, AGAIN]))
        return excess <= 1

    def narrow(self, point: Point, key: str) -> Point:
        """Add the hardest value of one more setting that seems to hold, or else its easiest."""

        def fails(value: str) -> bool:
            return not self.seems_to_hold(point | {key: value})

        values = self.ladders[key]
        low, high = 1, len(values)
        for place in range(FIRST_PLACE, len(values), STRIDE) if key == RATE else []:
            if fails(values[place]):
                high = place
                break
            low = place + 1
        return point | {key: values[bisect.bisect_left(values, True, low, high, key=fails) - 1]}

    def step(self, point: Point, key: str, steps: int) -> Point | None:
        place = self.ladders[key].index(point[key]) + steps
        return point | {key: self.ladders[key][place]} if 0 <= place < len(self.ladders[key]) else None

    def step_back(self, point: Point, attempt: Attempt) -> Point | None:
        """Too little memory ends a program, and too little CPU time slows it."""
        keys = sorted(point, key=lambda key: (key == "memory") != bool(attempt.cause))
        return next(filter(None, (self.step(point, key, -1) for key in keys)), None)

    def find(self) -> Answer:
        point: Point = {}
        for key in self.ladders:
            point = self.narrow(point, key)
        steps_back = 0
        while not (attempt := self.measure(point, [FRESH])).holds(self.goals):
            if steps_back == MOST_STEPS_BACK or not (easier := self.step_back(point, attempt)):
                return Answer(point, False, {})
            point, steps_back = easier, steps_back + 1
        next_steps: dict[str, Point] = {}
        for key in self.ladders:
            # A stall may have sent the search the wrong way.
            while (harder := self.step(point, key, 1)) and self.measure(harder, [FRESH]).holds(self.goals):
                point = harder
            next_steps |= {key: harder} if harder else {}
        return Answer(point, True, next_steps)
