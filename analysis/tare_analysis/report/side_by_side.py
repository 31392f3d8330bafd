"""Several runs or hosts side by side. Each keeps its own reference and its own intervals: nothing is pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tare_analysis import provenance
from tare_analysis.report.answer.costs import Cost
from tare_analysis.report.labels import list_labels
from tare_analysis.report.page import Page
from tare_analysis.report.sections.benchmarks import format_cell
from tare_analysis.tables import Table


@dataclass(frozen=True)
class SideBySide:
    pages: Sequence[Page]

    @cached_property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(name for page in self.pages for name in page.cases))

    @cached_property
    def reference(self) -> str:
        """The reference that the runs share, or words that say that they share none."""
        references = {page.results.reference for page in self.pages}
        return references.pop() if len(references) == 1 else "each run's baseline"

    @cached_property
    def lines(self) -> dict[str, list[tuple[Page, dict[str, Cost]]]]:
        """By the metric's title, each run that has it, with its cells by case."""
        lines: dict[str, list[tuple[Page, dict[str, Cost]]]] = {}
        for page in self.pages:
            for key, cells in page.costs.items():
                lines.setdefault(page.results.title(*key), []).append((page, cells))
        return lines

    @cached_property
    def differences(self) -> Table:
        rows = provenance.list_differences([page.results for page in self.pages])
        return Table("differences", ["What", *(page.label for page in self.pages)], "l" * (1 + len(self.pages)), rows)

    def tables(self) -> list[Table]:
        compared = [name for name in self.cases if name != self.reference]
        rows = [
            [title, page.label, *(format_cell(cells.get(name)) for name in compared)]
            for title, runs in self.lines.items()
            for page, cells in runs
        ]
        headings = [f"Cost against {self.reference} (95% interval)", "Run", *compared]
        notes = [f"{page.label}: {label}" for page in self.pages for label in list_labels(page.results)]
        matrix = Table("side by side", headings, "ll" + "r" * len(compared), rows, notes)
        return [matrix, replace(self.differences, notes=notes)]
