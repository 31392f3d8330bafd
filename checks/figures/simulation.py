"""How often intervals hold the true ratio, and the gate raises a false alarm, on a simulated machine.

The runner's own schedule orders the launches and decides when to stop, and the analysis judges the journal.
"""

import math
import random
import sys
from dataclasses import asdict, dataclass, field, replace
from typing import Any, cast

from tare_runner.journal import Entry, Journal
from tare_runner.plan import BASELINE, Request

from tare_analysis import gate
from tare_analysis.results import Results, tabulate
from tare_runner.schedule import schedule

TRUTH = 0.8
REQUEST = Request("simulation", "simulated", [BASELINE, "box"], ["work"], "quick", 10, 0, 3)


@dataclass
class Machine:
    """It slows by 0.3% at each launch and wanders by 0.5%. On top, each value loses a gamma-distributed share."""

    chance: random.Random
    # The deviation of that loss, on native and on the platform. Its skewness is 1.4.
    noise: tuple[float, float] = (0.02, 0.02)
    # By metric: the platform's true ratio to native.
    ratios: dict[str, float] = field(default_factory=lambda: {"m": TRUTH})
    entries: list[Entry] = field(default_factory=list)
    launches: int = 0

    def append(self, kind: str, **fields: Any) -> None:
        self.launches += kind == "sample"
        self.entries.append({"type": kind, **fields})

    def run(self, request: Request) -> Results:
        request = replace(request, seed=self.chance.getrandbits(32))
        metrics = {name: {"unit": "1/s", "better": "higher"} for name in self.ratios}
        manifest = {"benchmarks": {"work": {"metrics": metrics, "scales": {"quick": {}}}}, "engines": {}}
        self.entries = [{"type": "run", "request": asdict(request), "manifest": manifest, "machine": {}}]
        # Another day, another speed.
        level = self.chance.gauss(0, 0.1)
        # A launch takes a second.
        for launches, _ in schedule(request, cast(Journal, self), lambda _: None, self.seconds):
            for launch in launches:
                level += self.chance.gauss(-0.003, 0.005)
                boxed = launch.platform != BASELINE
                values = {
                    name: ratio**boxed * math.exp(level - self.noise[boxed] * self.skewed())
                    for name, ratio in self.ratios.items()
                }
                self.append("sample", **asdict(launch), benchmark="work", values=values, seconds=1)
        return tabulate(self.entries)

    def seconds(self) -> float:
        return self.launches

    def skewed(self) -> float:
        return (self.chance.gammavariate(2, 1) - 2) / math.sqrt(2)


def coverage(request: Request, noise: tuple[float, float], trials: int) -> tuple[float, float]:
    """The percentage of intervals that hold the truth, and the mean number of rounds."""
    machine = Machine(random.Random(1), noise)
    held = rounds = 0
    for _ in range(trials):
        results = machine.run(request)
        interval = results.estimate("box", "work", "m").interval()
        held += interval.low <= 100 * TRUTH <= interval.high
        rounds += len(results.series["box", "work", "m"])
    return 100 * held / trials, rounds / trials


def alarms(request: Request, losses: list[float], most_loss: float, noise: tuple[float, float], trials: int) -> float:
    """The percentage of comparisons that fail, when each metric has truly lost its percentage."""
    chance = random.Random(2)
    old = Machine(chance, noise, {f"m{n}": TRUTH for n in range(len(losses))})
    new = Machine(chance, noise, {f"m{n}": TRUTH * (1 - loss / 100) for n, loss in enumerate(losses)})
    found = (gate.changes([(old.run(request), new.run(request))], most_loss) for _ in range(trials))
    return 100 * sum(any(one.outcome in gate.FAILING for one in changes) for changes in found) / trials


def main(trials: int = 4000) -> None:
    requests = {f"{rounds} rounds": replace(REQUEST, rounds=rounds) for rounds in (4, 10, 30)} | {
        "--precision 1%": replace(REQUEST, precision=1, budget=1e6),
        "--precision 1%, cut short by the budget": replace(REQUEST, precision=1, budget=41),
    }
    for noise in ((0.02, 0.02), (0.02, 0.04)):
        print(f"Noise of {noise[0]:.0%} on native and {noise[1]:.0%} on the platform")
        for name, request in requests.items():
            held, rounds = coverage(request, noise, trials)
            print(f"  {name}: {held:.1f}% of {trials} intervals hold the truth, in {rounds:.0f} rounds", flush=True)
        for name, losses, most_loss in (
            ("nothing changed, --max-loss 3", [0.0] * 100, 3),
            ("nothing changed, --max-loss 0", [0.0] * 100, 0),
            ("all lost exactly 3%, --max-loss 3", [3.0] * 100, 3),
            ("one lost 15%, --max-loss 3", [15.0] + [0.0] * 99, 3),
        ):
            failed = alarms(REQUEST, losses, most_loss, noise, trials // 4)
            print(f"  100 metrics, 10 rounds, {name}: {failed:.1f}% of {trials // 4} comparisons fail", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
