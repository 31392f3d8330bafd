"""What a series has measured so far: which of its figures are still open, and what a round of each costs."""

import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from tare_model.entries import BenchmarkEntry, CaseEntry, Extension
from tare_model.journal import Journal, Series
from tare_model.measured import Measured

# A case and a benchmark. All its metrics come from the same runs.
Cell = tuple[str, str]
# The cells that one verdict rests on. A figure has one, and a claim has one for each of its platforms.
Goal = tuple[Cell, ...]
# Starting and stopping a case is counted as if it were a benchmark of this name.
LAUNCH = ""
# A typical round is the median of this many latest ones.
RECENT_ROUNDS = 51


@dataclass(frozen=True)
class Prices:
    """The seconds that each cell takes in a typical round."""

    seconds: Mapping[Cell, float]
    references: Mapping[str, str]

    def of(self, wanted: Mapping[Cell, int]) -> float:
        """Return the seconds that these rounds of each cell take. Cells share their launches and their references."""
        rounds: dict[Cell, int] = defaultdict(int)
        for (case, benchmark), count in wanted.items():
            for needed in itertools.product((case, self.references[case]), (benchmark, LAUNCH)):
                rounds[needed] = max(rounds[needed], count)
        return sum(self.seconds.get(cell, 0) * count for cell, count in rounds.items())

    def of_goals(self, wanted: Mapping[Goal, int]) -> float:
        # The later of two entries for a cell counts, and that is the one with more rounds.
        return self.of({cell: wanted[goal] for goal in sorted(wanted, key=wanted.__getitem__) for cell in goal})


class Tally:
    def __init__(self, journal: Journal, series: Series) -> None:
        self.journal, self.series, self.entries_read = journal, series, 0
        self.references = {case.name: case.reference for case in series.cases}
        self.measured = Measured(journal, series.stop.pilot)
        self.extra_rounds: Counter[Cell] = Counter()
        # By cell and round.
        self.seconds: dict[Cell, dict[int, float]] = defaultdict(lambda: defaultdict(float))

    def catch_up(self) -> None:
        for entry in self.journal.entries[self.entries_read :]:
            if isinstance(entry, CaseEntry):
                name = entry.benchmark if isinstance(entry, BenchmarkEntry) else LAUNCH
                self.seconds[entry.case, name][entry.round] += entry.seconds
            elif isinstance(entry, Extension):
                self.extra_rounds.update(entry.cells)
        self.entries_read = len(self.journal.entries)
        self.measured.catch_up()

    def find_prices(self) -> Prices:
        self.catch_up()
        recent = {cell: itertools.islice(reversed(each.values()), RECENT_ROUNDS) for cell, each in self.seconds.items()}
        return Prices({cell: statistics.median(seconds) for cell, seconds in recent.items()}, self.references)

    def is_measurable(self, cell: Cell, rounds: int) -> bool:
        """More rounds would not help what mostly fails."""
        return rounds >= max(2, (self.series.stop.rounds + self.extra_rounds[cell]) / 2)

    def find_open_cells(self, in_pilot: bool = False) -> dict[Cell, int]:
        """Return each cell with a figure that is not settled, and the rounds that its verdicts still need."""
        self.catch_up()
        stop, still_open = self.series.stop, dict[Cell, int]()
        for key in (key for key in self.measured.values if self.references.get(key[0], key[0]) != key[0]):
            cell, contrast = key[:2], self.measured.compare(key, self.references[key[0]])
            is_measurable = contrast.rounds >= 2 if in_pilot else self.is_measurable(cell, contrast.rounds)
            if is_measurable and not stop.is_settled(contrast.estimate, in_pilot):
                needed = stop.count_rounds_needed(contrast.estimate, contrast.rounds)
                still_open[cell] = max(still_open.get(cell, 0), needed)
        return still_open
