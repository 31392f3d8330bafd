"""Several runs or hosts side by side. Each keeps its own native and its own intervals: nothing is pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tare_analysis import provenance
from tare_analysis.report.page import Page
from tare_analysis.report.sections.benchmarks import cell_text
from tare_analysis.summary import Row
from tare_analysis.tables import Table
from tare_model.platform import NATIVE


@dataclass(frozen=True)
class SideBySide:
    pages: Sequence[Page]

    @cached_property
    def platforms(self) -> list[str]:
        return list(dict.fromkeys(name for page in self.pages for name in page.platforms))

    @cached_property
    def lines(self) -> dict[str, list[tuple[Page, dict[str, Row]]]]:
        """By the metric's title: each run that has it, with its cells by platform."""
        found: dict[str, list[tuple[Page, dict[str, Row]]]] = {}
        for page in self.pages:
            for key, cells in page.cells.items():
                found.setdefault(page.results.title(*key), []).append((page, cells))
        return found

    @cached_property
    def differences(self) -> Table:
        rows = provenance.list_differences([page.results for page in self.pages])
        return Table("differences", ["What", *(page.label for page in self.pages)], "l" * (1 + len(self.pages)), rows)

    def tables(self) -> list[Table]:
        others = [name for name in self.platforms if name != NATIVE]
        rows = [
            [title, page.label, *(cell_text(cells.get(name)) for name in others)]
            for title, runs in self.lines.items()
            for page, cells in runs
        ]
        headings = ["% of native (95% interval)", "Run", *others]
        return [Table("side by side", headings, "ll" + "r" * len(others), rows), self.differences]
