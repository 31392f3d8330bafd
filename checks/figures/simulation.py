"""How often intervals hold the true ratio, and the gate raises a false alarm, on a simulated machine.

The runner's own schedule orders the launches and decides when to stop, and the analysis judges the journal.
"""

import itertools
import math
import random
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from tare_analysis.claims import ClaimVerdict, score_claims
from tare_analysis.gate.changes import FAILING, find_changes
from tare_analysis.results import Results, tabulate
from tare_cli.request.schedule import PILOT_ROUNDS, SHORT_PILOT_ROUNDS
from tare_model.entries import Sample
from tare_model.journal import Header, Journal
from tare_model.machine import Machine
from tare_model.manifest import Manifest
from tare_model.platform import NATIVE, Platform
from tare_model.request import Request
from tare_model.study import Agenda, Claim, Paper
from tare_runner.journal_writer import JournalWriter, MemoryWriter
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.rounds import schedule_rounds

TRUTH = 0.8
# The default rule also stops at a clear difference, so its coverage may depend on the true ratio.
TRUTHS = (1, 0.985, 0.97, 0.95, 0.93, 0.9, 0.87, 0.8)
REQUEST = Request.from_options(
    study="simulation",
    host="simulated",
    platforms=[NATIVE, Platform("box")],
    benchmarks=["work"],
    scale="quick",
    rounds=10,
)


@dataclass
class SimulatedMachine:
    """It slows by 0.3% at each launch and wanders by 0.5%. On top, each value loses a gamma-distributed share."""

    chance: random.Random
    # The deviation of that loss, on native and on the platform. Its skewness is 1.4.
    noise: tuple[float, float] = (0.02, 0.02)
    # By metric: the platform's true ratio to native.
    ratios: dict[str, float] = field(default_factory=lambda: {"m": TRUTH})
    # By platform, if there are several: a further factor on each of its ratios.
    factors: dict[Platform, float] = field(default_factory=dict)
    # A launch takes a second.
    seconds: int = 0

    def run(self, request: Request) -> Results:
        request = replace(request, seed=self.chance.getrandbits(32))
        metrics = {name: {"unit": "1/s", "better": "higher"} for name in self.ratios}
        manifest = Manifest.from_json({"benchmarks": {"work": {"metrics": metrics, "scales": {"quick": {}}}}})
        journal = Journal(Header(request=request, manifest=manifest, machine=Machine()))
        # Another day, another speed.
        level = self.chance.gauss(0, 0.1)
        ledger = Ledger(MemoryWriter(JournalWriter(Path(), -1, journal)), lambda _: None)
        journal = ledger.journal
        for round_ in schedule_rounds(journal.series[0], ledger, lambda: self.seconds):
            for platform in (case.platform for case in round_.cases if round_.list_benchmarks(case)):
                level += self.chance.gauss(-0.003, 0.005)
                is_boxed, factor = platform != NATIVE, self.factors.get(platform, 1)
                values = {
                    name: factor * ratio**is_boxed * math.exp(level - self.noise[is_boxed] * self.skewed())
                    for name, ratio in self.ratios.items()
                }
                self.seconds += 1
                journal.entries.append(
                    Sample(round=round_.number, case=platform, benchmark="work", values=values, seconds=1)
                )
        return tabulate(journal)

    def skewed(self) -> float:
        return (self.chance.gammavariate(2, 1) - 2) / math.sqrt(2)


def coverage(request: Request, noise: tuple[float, float], trials: int, truth: float = TRUTH) -> tuple[float, float]:
    """The percentage of intervals that hold the truth, and the mean number of rounds."""
    machine = SimulatedMachine(random.Random(1), noise, {"m": truth})
    held = rounds = 0
    for _ in range(trials):
        results = machine.run(request)
        interval = results.compare(("box", "work", "m")).ratio.interval()
        held += interval.low <= 100 * truth <= interval.high
        rounds += len(results.series["box", "work", "m"])
    return 100 * held / trials, rounds / trials


def coverage_of_rivals(noise: tuple[float, float], trials: int, pilot: int) -> dict[float, float]:
    """By true ratio, the percentage of intervals that hold it, when several platforms compete for one budget."""
    truths = {Platform(f"box{number}"): truth for number, truth in enumerate(TRUTHS)}
    request = REQUEST.with_options(platforms=[NATIVE, *truths], cases=[], rounds=pilot, budget=15 * (1 + len(truths)))
    machine, held = SimulatedMachine(random.Random(3), noise, {"m": 1}, truths), dict.fromkeys(TRUTHS, 0)
    for _ in range(trials):
        results = machine.run(request)
        for platform, truth in truths.items():
            interval = results.compare((platform, "work", "m")).ratio.interval()
            held[truth] += interval.low <= 100 * truth <= interval.high
    return {truth: 100 * count / trials for truth, count in held.items()}


def judge_claim(request: Request, truth: float, noise: tuple[float, float], trials: int) -> tuple[float, float, float]:
    """The percentages of runs that reproduce and contradict "it costs under 5%", and their mean number of rounds."""
    claim = Claim(
        text="c",
        source="",
        published="",
        benchmark="work",
        metrics=["m"],
        of=[Platform("box")],
        against=[NATIVE],
        low=95,
        high=105,
    )
    request = replace(request, paper=Paper(claims=[claim]), agenda=Agenda(claims=["c"] if request.stop.budget else []))
    machine, verdicts, rounds = SimulatedMachine(random.Random(4), noise, {"m": truth}), Counter[ClaimVerdict](), 0
    for _ in range(trials):
        results = machine.run(request)
        verdicts[score_claims(results)[0].verdict] += 1
        rounds += len(results.series["box", "work", "m"])
    reproduced, contradicted = (
        100 * verdicts[each] / trials for each in (ClaimVerdict.REPRODUCED, ClaimVerdict.CONTRADICTED)
    )
    return reproduced, contradicted, rounds / trials


def print_claims(trials: int) -> None:
    """A truth on the claim's very edge is the worst case, since either verdict would be chance."""
    requests = {
        "6 rounds": REQUEST.with_options(rounds=6),
        "a pilot of 6, up to 40 rounds": REQUEST.with_options(rounds=6, budget=81),
        "a pilot of 10, up to 40 rounds": REQUEST.with_options(budget=81),
    }
    for (name, request), truth in itertools.product(requests.items(), (0.95, 0.98)):
        reproduced, contradicted, rounds = judge_claim(request, truth, (0.02, 0.04), trials)
        verdicts = f"{reproduced:.1f}% reproduced, {contradicted:.1f}% contradicted"
        print(f"A claim of 95 to 105%, {name}, at {truth:.0%}: {verdicts}, in {rounds:.0f} rounds", flush=True)


def alarms(request: Request, losses: list[float], most_loss: float, noise: tuple[float, float], trials: int) -> float:
    """The percentage of comparisons that fail, when each metric has truly lost its percentage."""
    chance = random.Random(2)
    old = SimulatedMachine(chance, noise, {f"m{n}": TRUTH for n in range(len(losses))})
    new = SimulatedMachine(chance, noise, {f"m{n}": TRUTH * (1 - loss / 100) for n, loss in enumerate(losses)})
    found = (find_changes([(old.run(request), new.run(request))], most_loss) for _ in range(trials))
    return 100 * sum(any(one.outcome in FAILING for one in changes) for changes in found) / trials


def main(trials: int = 4000) -> None:
    print_claims(trials // 2)
    requests = {f"{rounds} rounds": REQUEST.with_options(rounds=rounds) for rounds in (4, 10, 30)} | {
        "--precision 1%": REQUEST.with_options(precision=1, budget=1e6),
        "--precision 1%, cut short by the budget": REQUEST.with_options(precision=1, budget=41),
    }
    for noise in ((0.02, 0.02), (0.02, 0.04)):
        print(f"Noise of {noise[0]:.0%} on native and {noise[1]:.0%} on the platform")
        for name, request in requests.items():
            held, rounds = coverage(request, noise, trials)
            print(f"  {name}: {held:.1f}% of {trials} intervals hold the truth, in {rounds:.0f} rounds", flush=True)
        for pilot in (PILOT_ROUNDS, SHORT_PILOT_ROUNDS):
            for truth, held in coverage_of_rivals(noise, trials, pilot).items():
                print(f"  eight platforms, one budget, a pilot of {pilot}, at {truth:.1%} of native: {held:.1f}%")
        for truth in TRUTHS:
            held, rounds = coverage(REQUEST.with_options(budget=61), noise, trials, truth)
            print(f"  the default budget, at {truth:.0%} of native: {held:.1f}%, in {rounds:.0f} rounds", flush=True)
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
