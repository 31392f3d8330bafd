"""Running totals of a journal, so that deciding about a round costs the same however many came before it."""

import itertools
import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tare_model.entries import BenchmarkEntry, Extension, PlatformEntry, Sample
from tare_model.journal import Journal
from tare_model.platform import Platform
from tare_model.statistics import MOST_FREEDOM, Pilot, Spread, find_typical_size, t_95

# Starting and stopping a platform is counted as if it were a benchmark of this name.
LAUNCH = ""
# A typical round is the median of this many latest ones.
RECENT_ROUNDS = 51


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

    def spread(self, size: float) -> Spread:
        return Spread(self.count, math.sqrt(self.squares / (self.count - 1)) / size if self.count > 1 else 0)


@dataclass
class Distances:
    """How far one figure lies from the reference in each round: the logarithms of its ratios, or its differences."""

    pilot: Pilot
    whole: Moments = field(default_factory=Moments)
    first: Moments = field(default_factory=Moments)
    # They count as shares of this.
    size: float = 1

    def add(self, round_number: int, distance: float) -> None:
        self.whole.add(distance)
        if round_number <= self.pilot.rounds:
            self.first.add(distance)

    @property
    def mean(self) -> float:
        return self.whole.mean / self.size

    @property
    def standard_error(self) -> tuple[float, int]:
        return self.pilot.choose_error(self.whole.spread(self.size), self.first.spread(self.size))

    @property
    def half_width(self) -> float:
        error, freedom = self.standard_error
        return t_95(min(freedom, MOST_FREEDOM)) * error


class Pairs:
    """One figure's values beside the reference's. Once one is zero or below, their differences count."""

    def __init__(self, pilot: Pilot) -> None:
        self.logs, self.differences = Distances(pilot), Distances(pilot)
        self.own, self.reference = Moments(), Moments()

    def add(self, round_number: int, value: float, reference: float) -> None:
        self.own.add(value)
        self.reference.add(reference)
        self.differences.add(round_number, value - reference)
        self.differences.size = find_typical_size(self.own.mean, self.reference.mean)
        if min(value, reference) > 0:
            self.logs.add(round_number, math.log(value) - math.log(reference))

    @property
    def distances(self) -> Distances:
        return self.logs if self.logs.whole.count == self.own.count else self.differences


class Tally:
    def __init__(self, journal: Journal, reference: Platform, pilot: Pilot) -> None:
        self.journal, self.reference, self.pilot = journal, reference, pilot
        self.entries_read = 0
        # By round and benchmark, each platform's values.
        self.values: dict[tuple[int, str], dict[Platform, dict[str, float]]] = defaultdict(dict)
        # By cell and metric.
        self.pairs: dict[tuple[Cell, str], Pairs] = defaultdict(lambda: Pairs(pilot))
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
                if metric in reference:
                    self.pairs[Cell(sample.benchmark, platform), metric].add(sample.round, value, reference[metric])

    def typical_seconds(self) -> dict[Cell, float]:
        return {
            cell: statistics.median(itertools.islice(reversed(by_round.values()), RECENT_ROUNDS))
            for cell, by_round in self.seconds.items()
        }
