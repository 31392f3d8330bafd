"""Running totals of a journal, so that deciding about a round costs the same however many came before it."""

import itertools
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from tare_model.entries import BenchmarkEntry, Extension, PlatformEntry, Sample
from tare_model.journal import Journal
from tare_model.platform import Platform
from tare_model.statistics import Pilot, t_95

# Starting and stopping a platform is counted as if it were a benchmark of this name.
LAUNCH = ""
# A typical round is the median of this many latest ones.
RECENT_ROUNDS = 51
# The quantile costs more to work out with each degree of freedom, and falls by only 0.1% beyond this many.
MOST_FREEDOM = 1000


@dataclass(frozen=True)
class Cell:
    """A benchmark on a platform. All its metrics come from the same runs."""

    benchmark: str
    platform: Platform


@dataclass
class Moments:
    """The mean and the spread of some numbers, by Welford's method."""

    count: int = 0
    mean: float = 0
    squares: float = 0

    def add(self, value: float) -> None:
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self.squares += step * (value - self.mean)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.squares / (self.count - 1))

    @property
    def quantile(self) -> float:
        return t_95(min(self.count - 1, MOST_FREEDOM))


@dataclass
class Ratios:
    """The logarithms of one figure's ratios to the reference."""

    pilot: Pilot
    whole: Moments = field(default_factory=Moments)
    first: Moments = field(default_factory=Moments)

    @classmethod
    def of(cls, logs: Mapping[int, float], pilot: Pilot) -> "Ratios":
        ratios = cls(pilot)
        for number, log in logs.items():
            ratios.add(number, log)
        return ratios

    def add(self, round_number: int, log: float) -> None:
        self.whole.add(log)
        if round_number <= self.pilot.rounds:
            self.first.add(log)

    @property
    def half_width(self) -> float:
        """It is that of `Pilot.half_width`, which the report uses."""
        whole, first = self.whole, self.first
        if first.count < 2:
            spread = whole.quantile * whole.deviation
        elif self.pilot.bounds_spread:
            spread = max(whole.quantile * whole.deviation, first.quantile * first.deviation)
        else:
            spread = first.quantile * whole.deviation
        return spread / math.sqrt(whole.count)


class Tally:
    def __init__(self, journal: Journal, reference: Platform, pilot: Pilot) -> None:
        self.journal, self.reference, self.pilot = journal, reference, pilot
        self.entries_read = 0
        # By round and benchmark, each platform's values.
        self.values: dict[tuple[int, str], dict[Platform, dict[str, float]]] = defaultdict(dict)
        # By cell and metric.
        self.ratios: dict[tuple[Cell, str], Ratios] = {}
        self.extra_rounds: Counter[Cell] = Counter()
        # By cell and round.
        self.seconds: dict[Cell, dict[int, float]] = defaultdict(lambda: defaultdict(float))

    def catch_up(self) -> "Tally":
        """Count the entries that the journal has gained."""
        for entry in self.journal.entries[self.entries_read :]:
            if isinstance(entry, PlatformEntry):
                name = entry.benchmark if isinstance(entry, BenchmarkEntry) else LAUNCH
                self.seconds[Cell(name, entry.platform)][entry.round] += entry.seconds
            if isinstance(entry, Sample):
                self.add_sample(entry)
            elif isinstance(entry, Extension):
                pairs = itertools.product(entry.benchmarks, self.journal.header.request.platforms)
                self.extra_rounds.update(
                    Cell(name, platform) for name, platform in pairs if entry.includes(platform, name)
                )
        self.entries_read = len(self.journal.entries)
        return self

    def add_sample(self, sample: Sample) -> None:
        measured = self.values[sample.round, sample.benchmark]
        if sample.platform in measured:
            return
        measured[sample.platform] = sample.values
        reference = measured.get(self.reference, {})
        # The reference's sample completes the pairs of all that came before it.
        for platform in measured if sample.platform == self.reference else [sample.platform]:
            for metric, value in measured[platform].items() if platform != self.reference else []:
                ratios = self.ratios.setdefault((Cell(sample.benchmark, platform), metric), Ratios(self.pilot))
                if metric in reference:
                    ratios.add(sample.round, math.log(value / reference[metric]))

    def typical_seconds(self) -> dict[Cell, float]:
        return {
            cell: statistics.median(itertools.islice(reversed(by_round.values()), RECENT_ROUNDS))
            for cell, by_round in self.seconds.items()
        }
