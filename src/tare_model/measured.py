"""A journal's values by figure and round, and the contrasts between its cases. The runner and the report share it."""

from collections.abc import Mapping
from dataclasses import replace

from tare_model.benchmark import Better, Combine
from tare_model.combining import choose_combine
from tare_model.contrast import Contrast, Term
from tare_model.entries import Failure, Sample
from tare_model.journal import Journal
from tare_model.statistics import Pilot

# The case, benchmark and metric of one figure.
Key = tuple[str, str, str]


class Measured:
    def __init__(self, journal: Journal, pilot: Pilot) -> None:
        self.journal, self.pilot, self.entries_read = journal, pilot, 0
        self.values: dict[Key, dict[int, float]] = {}
        self.steps: dict[Key, dict[int, float]] = {}
        # The rounds that failed, whether or not a resumed run made them good.
        self.failed: dict[Key, set[int]] = {}
        # The cases and benchmarks whose load generator had no time to spare.
        self.saturated: set[tuple[str, str]] = set()
        self.catch_up()

    def catch_up(self) -> None:
        """Take in the entries that the journal has gained. After a withdrawal, it takes a new object."""
        for entry in self.journal.entries[self.entries_read :]:
            if isinstance(entry, Failure):
                for metric in entry.metrics:
                    self.failed.setdefault((entry.case, entry.benchmark, metric), set()).add(entry.round)
            elif isinstance(entry, Sample):
                for table, numbers in ((self.values, entry.values), (self.steps, entry.steps)):
                    for metric, number in numbers.items():
                        table.setdefault((entry.case, entry.benchmark, metric), {})[entry.round] = number
                if entry.saturated:
                    self.saturated.add((entry.case, entry.benchmark))
        self.entries_read = len(self.journal.entries)

    def may_hide_cost(self, key: Key) -> bool:
        """Neither the rounds that did not fail nor a saturated generator can show that there is no cost."""
        return key[:2] in self.saturated or bool(self.failed.get(key, set()) - self.values.get(key, {}).keys())

    def batch_of(self, case: str) -> str:
        """Return the same text for the cases that took turns with each other."""
        header = self.journal.header
        if header.imported and header.imported.unpaired:
            return case
        return "borrowed" if header.request.is_borrowed(self.journal.cases[case]) else ""

    def contrast(self, benchmark: str, metric: str, weights: Mapping[str, float]) -> Contrast:
        """A case that the run does not have counts as one with no values."""
        terms = []
        for case, weight in weights.items():
            key, batch = (case, benchmark, metric), self.batch_of(case) if case in self.journal.cases else ""
            terms.append(Term(weight, self.values.get(key, {}), self.steps.get(key, {}), batch))
        definition = self.journal.header.manifest.benchmarks[benchmark].metrics[metric]
        # A percentile is nearly always one of times.
        is_time = choose_combine(metric, definition) in (Combine.TIME, Combine.PERCENTILE)
        return Contrast(terms, 1 if definition.better == Better.HIGHER else -1, self.pilot, is_time)

    def prefers_difference(self, key: Key, reference: str) -> bool:
        header, cases = self.journal.header, self.journal.cases
        # A precision and a limit are percentages of the reference.
        asks_for_ratio = header.request.stop.fixed_goal or header.request.stop.max_loss is not None
        if asks_for_ratio or not header.manifest.benchmarks[key[1]].metrics[key[2]].by_difference:
            return False
        return [name in cases and cases[name].platform.is_native for name in (key[0], reference)] == [False, True]

    def compare(self, key: Key, reference: str) -> Contrast:
        contrast = self.contrast(*key[1:], {key[0]: 0} if key[0] == reference else {key[0]: 1, reference: -1})
        return replace(contrast, prefers_difference=self.prefers_difference(key, reference))
