"""All that is said of one run, worked out once for the page, the files and the terminal."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from tare_analysis import provenance
from tare_analysis.numerals import amount
from tare_analysis.report import caveats
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.findings import findings
from tare_analysis.report.sections import applications, benchmarks, latency, layers, paper, usage
from tare_analysis.report.sections.section import Section
from tare_analysis.report.trust import checks as trust
from tare_analysis.report.trust.check import Check, State
from tare_analysis.results import Key, Results
from tare_analysis.stats.intervals import Verdict
from tare_analysis.summary import Row, by_metric, rows_of
from tare_analysis.tables import Table
from tare_analysis.wording import counted


@dataclass(frozen=True)
class Page:
    results: Results
    summary: pd.DataFrame
    # What tells it from the runs beside it.
    label: str = ""

    @cached_property
    def rows(self) -> list[Row]:
        return rows_of(self.summary)

    @cached_property
    def platforms(self) -> list[str]:
        """Without those that were skipped altogether, which get a line instead of a column."""
        shown = {row.platform for row in self.rows if row.verdict != Verdict.SKIPPED}
        return [str(name) for name in self.results.request.platforms if name in shown]

    @cached_property
    def cells(self) -> dict[tuple[str, str], dict[str, Row]]:
        """By benchmark and metric, then platform."""
        return {key: {row.platform: row for row in rows} for key, rows in by_metric(self.rows).items()}

    @cached_property
    def subtitle(self) -> str:
        header, request = self.results.header, self.results.request
        if header.imported:
            return f"{counted(len(self.results.samples), 'value')} from {header.imported.file}."
        machine, rounds = header.machine, counted(request.rounds, "round")
        if request.precision:
            most = max((row.n for row in self.rows), default=0)
            rounds = f"Up to {counted(most, 'round')}, aiming at ±{request.precision:g}%,"
        own = request.workload
        return (f"{own.definition.description}. On " if own else "") + (
            f"{machine.cpu}, {machine.cpus} CPUs, {machine.memory_gib} GiB, Linux {machine.kernel}. "
            f"{rounds} at {request.scale} scale, started {header.started}."
            + f" Tools and engines are from the era {request.era}."
            * bool(request.era)
        )

    @cached_property
    def findings(self) -> dict[str, str]:
        return findings(self.results, self.rows)

    @cached_property
    def far(self) -> list[tuple[Key, int, float]]:
        return trust.flagged(self.results)

    @cached_property
    def outliers(self) -> Table:
        lines = [[self.results.title(*key[1:]), key[0], str(number), amount(value)] for key, number, value in self.far]
        return Table("outliers", ["Metric", "Platform", "Round", "Value"], "llrr", lines)

    @cached_property
    def checks(self) -> list[Check]:
        return trust.checks(self.results, self.rows, self.far)

    @cached_property
    def doubts(self) -> list[Check]:
        return [check for check in self.checks if check.state == State.WARNING]

    @cached_property
    def warnings(self) -> list[str]:
        return list(caveats.warnings(self.results, self.rows))

    @cached_property
    def problems(self) -> list[str]:
        return list(caveats.problems(self.results))

    @cached_property
    def sections(self) -> list[Section]:
        results, rows = self.results, self.rows
        found = paper.section(results, rows), layers.section(results), applications.section(results)
        more = benchmarks.section(results, rows), latency.section(results), usage.section(results)
        return [one for one in (*found, *more) if one.blocks]

    def drawings(self) -> list[Drawing]:
        return [drawing for section in self.sections for block in section.blocks for drawing in block.drawings]

    def tables(self) -> list[Table]:
        checks = [[one.name, one.state.value, one.finding, one.advice] for one in self.checks]
        set_up = [list(item) for item in provenance.describe_run(self.results.journal).items()]
        return [
            benchmarks.matrix(self.results, self.rows),
            Table("trust", ["Check", "Result", "Found", "Advice"], "llll", checks),
            Table("provenance", ["What", "Value"], "ll", set_up),
            *[self.outliers] * bool(self.far),
            *itertools.chain.from_iterable(block.tables for section in self.sections for block in section.blocks),
        ]
