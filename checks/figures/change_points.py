"""How often `tare history` finds a change that is not there, and how well it places one that is.

Each simulated history has 20 runs of 50 metrics. Usage: change_points [HISTORIES]
"""

import math
import sys
from dataclasses import dataclass, field

import numpy as np

from tare_analysis.stats.change_points import Course, find_courses
from tare_analysis.stats.scatter import Vector
from tare_model.intervals import Estimate

RUNS, METRICS, SPREAD = 20, 50, 0.02
# This many metrics of a history are changed, each at a place of its own.
CHANGED = 5


@dataclass(frozen=True)
class Noise:
    rounds: int = 6
    is_skewed: bool = False
    # The rounds of each run are up to this factor more or less noisy than usual.
    unevenness: float = 1
    # For each metric, the deviation from one day to the next, in standard errors of a run.
    days: list[float] = field(default_factory=lambda: [0.0] * METRICS)

    def simulate(self, chance: np.random.Generator, truth: Vector) -> list[Course]:
        """`truth` has a row for each metric, in standard errors of a run."""
        shape, error = (METRICS, RUNS, self.rounds), SPREAD / math.sqrt(self.rounds)
        rounds = (2 - chance.gamma(2, size=shape)) / math.sqrt(2) if self.is_skewed else chance.normal(size=shape)
        rounds *= self.unevenness ** chance.uniform(-1, 1, size=(1, RUNS, 1))
        levels = truth + np.array(self.days)[:, None] * chance.normal(size=truth.shape)
        logs = SPREAD * rounds + error * levels[:, :, None]
        return find_courses([[Estimate.of(dict(enumerate(run, 1))) for run in metric] for metric in logs.tolist()])


NOISES = {
    "2 rounds": Noise(rounds=2),
    "1 round": Noise(rounds=1),
    "skewed rounds": Noise(is_skewed=True),
    "runs from half to twice as noisy": Noise(unevenness=2),
    "days differ by 3 errors": Noise(days=[3.0] * METRICS),
    "days differ by 5 errors in 3 metrics": Noise(days=[5.0] * 3 + [0.0] * (METRICS - 3)),
}


def false_change_rate(noise: Noise, histories: int) -> float:
    chance, steady = np.random.default_rng(1), np.zeros((METRICS, RUNS))
    found = (noise.simulate(chance, steady) for _ in range(histories))
    return sum(any(course.shifts or course.strays for course in courses) for courses in found) / histories


def placement_rate(size: float, places: range, histories: int) -> float:
    """Return how often a step is found as the metric's only change, and within one run of its place."""
    chance, hits = np.random.default_rng(2), 0
    for _ in range(histories):
        firsts, truth = chance.choice(places, CHANGED), np.zeros((METRICS, RUNS))
        truth[:CHANGED] = -size * (np.arange(RUNS) >= firsts[:, None])
        for first, course in zip(firsts, Noise().simulate(chance, truth), strict=False):
            hits += len(course.shifts) == 1 and abs(course.shifts[0].first - first) <= 1
    return hits / histories / CHANGED


def slide_rates(size: float, histories: int) -> tuple[float, float]:
    """Return how often a slide over all the runs is found at all, and how often as one slide."""
    chance, truth = np.random.default_rng(3), np.zeros((METRICS, RUNS))
    truth[:CHANGED] = np.linspace(0, -size, RUNS)
    found = [course.shifts for _ in range(histories) for course in Noise().simulate(chance, truth)[:CHANGED]]
    slides = [shifts for shifts in found if len(shifts) == 1 and shifts[0].last > shifts[0].first]
    return sum(map(bool, found)) / len(found), len(slides) / len(found)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(f"any false change, 6 rounds: {false_change_rate(Noise(), count):.1%} of {count}", flush=True)
    few = count // 25
    for errors in (3, 4, 6):
        for where, some in {"5 or more runs on each side": range(5, 16), "anywhere": range(1, RUNS)}.items():
            rate = placement_rate(errors, some, few)
            print(f"step of {errors} errors, {where}: {rate:.0%} of {few * CHANGED} placed", flush=True)
    for errors in (5, 10):
        found, as_slide = slide_rates(errors, few)
        print(f"slide of {errors} errors: {found:.0%} of {few * CHANGED} found, {as_slide:.0%} as a slide", flush=True)
    for name, each in NOISES.items():
        print(f"any false change, {name}: {false_change_rate(each, count // 5):.1%} of {count // 5}", flush=True)
