"""All that is said of one run, worked out once for the page, the files and the terminal."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from tare_analysis import provenance
from tare_analysis.claims import Score, score_claims
from tare_analysis.curves import Sweep, find_sweeps
from tare_analysis.report.answer import chart, limits
from tare_analysis.report.answer.costs import Cost, make_cost
from tare_analysis.report.answer.names import describe_cases, name_workload
from tare_analysis.report.explanation import causes, commands
from tare_analysis.report.explanation.accounts import Explanation
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.findings import MOST_SUBJECTS, Finding, FirstScreen
from tare_analysis.report.labels import list_labels
from tare_analysis.report.notes import Notes
from tare_analysis.report.sections import (
    applications,
    benchmarks,
    latency,
    layers,
    neighbour_remedies,
    paper,
    sizing,
    usage,
)
from tare_analysis.report.sections.section import Section
from tare_analysis.report.subtitle import describe_effort, describe_setting
from tare_analysis.report.sweeps.findings import build_section as build_curves
from tare_analysis.report.trust.check import Check, Status
from tare_analysis.report.trust.checks import Outlier, find_outliers, run_checks
from tare_analysis.results import Results
from tare_analysis.summary import Row, group_by_metric, list_rows
from tare_analysis.tables import Table
from tare_analysis.units import quantity
from tare_model.intervals import Verdict
from tare_model.measured import Key

MOST_NOTES = 3


@dataclass(frozen=True)
class Page:
    results: Results
    # What tells it from the runs beside it.
    label: str = ""
    # The title that `report --name` gives, in place of the run's own.
    name: str | None = None

    @cached_property
    def rows(self) -> list[Row]:
        return list_rows(self.results)

    @cached_property
    def summary(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=Row._fields)

    @cached_property
    def native_rows(self) -> list[Row]:
        """The rows against native, for what means nothing against another reference."""
        results = self.results.against_native()
        return self.rows if results is self.results else list_rows(results)

    @cached_property
    def cases(self) -> list[str]:
        """The cases that get a column. One that was skipped altogether gets a line among the caveats."""
        shown = {row.case for row in self.rows if row.verdict != Verdict.SKIPPED}
        return [name for name in self.results.cases if name in shown]

    @cached_property
    def costs(self) -> dict[tuple[str, str], dict[str, Cost]]:
        """Each row as it is shown, by benchmark and metric, and then by case."""
        groups = group_by_metric(self.rows).items()
        return {key: {row.case: make_cost(self.results, row) for row in rows} for key, rows in groups}

    @cached_property
    def title(self) -> str:
        return self.name or self.results.request.name or describe_cases(self.results)

    @property
    def workload(self) -> str:
        return name_workload(self.results)

    @property
    def subtitle(self) -> str:
        return describe_effort(self.results)

    @property
    def setting(self) -> str:
        return describe_setting(self.results)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return list(find_sweeps(self.results, self.rows))

    @cached_property
    def explanation(self) -> Explanation | None:
        return Explanation(self.results) if self.results.request.explain else None

    @property
    def command_to_repeat(self) -> str:
        return provenance.command_to_repeat(self.results.header)

    @cached_property
    def explain_commands(self) -> dict[tuple[str, str], str]:
        return commands.list_commands(self.results, self.rows)

    @cached_property
    def screen(self) -> FirstScreen:
        rows = [row for row in self.rows if row.case in self.cases]
        return FirstScreen(self.results, rows, self.sweeps, self.explanation)

    @property
    def answer(self) -> str:
        return self.screen.answer

    @property
    def findings(self) -> list[Finding]:
        return self.screen.findings

    def beyond_answer(self, finding: Finding) -> str:
        """Return what the finding has to add, where it follows the answer."""
        return finding.sentence.replace(self.answer, "").replace("  ", " ").strip()

    @cached_property
    def further_findings(self) -> list[str]:
        of_sections = (section.finding for section in self.sections if section.finding)
        return [*neighbour_remedies.describe_remedies(self.results), *of_sections, *self.screen.list_further()]

    @cached_property
    def efforts(self) -> dict[Key, limits.Effort]:
        # An explanation's rounds also hold the variants, whose time these estimates would leave out.
        return {} if self.explanation else limits.estimate_efforts(self.results, self.rows)

    @cached_property
    def outliers(self) -> list[Outlier]:
        return find_outliers(self.results)

    @cached_property
    def outlier_table(self) -> Table:
        results = self.results
        lines = [
            [results.title(*key[1:]), key[0], str(number), quantity(value, results.metric(*key[1:]).unit)]
            for key, number, value in self.outliers
        ]
        return Table("outliers", ["Metric", "Platform", "Round", "Value"], "llrr", lines)

    @cached_property
    def checks(self) -> list[Check]:
        return run_checks(self.results, self.native_rows, self.outliers)

    @cached_property
    def doubts(self) -> list[Check]:
        return [check for check in self.checks if check.state == Status.WARNING]

    @cached_property
    def notes(self) -> Notes:
        return Notes(self.results, self.rows, self.explanation, self.efforts)

    @property
    def warnings(self) -> list[str]:
        return self.notes.warnings

    @property
    def problems(self) -> list[str]:
        return self.notes.problems

    @property
    def caveats(self) -> list[str]:
        """All that qualifies the answer but the doubts of the checks, with the gravest first."""
        return [*self.notes.list_weighty([], False), *self.notes.routine]

    def list_notes(self, with_advice: bool = False) -> list[str]:
        return self.notes.list_weighty(self.doubts, with_advice)

    @cached_property
    def claim_scores(self) -> list[Score]:
        return score_claims(self.results)

    @cached_property
    def sections(self) -> list[Section]:
        results, against_native = self.results, self.results.against_native()
        sections = (
            *([causes.build_section(self.explanation)] if self.explanation else []),
            neighbour_remedies.build_section(results),
            sizing.build_section(results),
            build_curves(results, self.sweeps),
            paper.build_section(against_native, self.native_rows, self.claim_scores),
            layers.build_section(against_native),
            applications.build_section(results),
            benchmarks.build_section(results, self.costs),
            latency.build_section(results),
            usage.build_section(results),
        )
        return [section for section in sections if section.blocks]

    def drawings(self) -> list[Drawing]:
        """Return the figures to export, each with its labels."""
        results = self.results
        drawings = [drawing for section in self.sections for block in section.blocks for drawing in block.drawings]
        labelled = [drawing.with_footer(list_labels(results, drawing.text())) for drawing in drawings]
        # A start is on another scale, and its benchmark's own figure has it.
        if subjects := [each for each in self.screen.subjects[:MOST_SUBJECTS] if not each.is_start]:
            overview = chart.draw_overview(subjects, results.reference)
            # Its headings are labels, which need not hold their benchmarks' names.
            names = " ".join(subject.headline.benchmark for subject in subjects)
            labelled.append(overview.with_footer(list_labels(results, names)))
        return labelled

    def tables(self) -> list[Table]:
        """Return the tables to export, each with its labels."""
        checks = [[check.name, check.state.value, check.finding, check.advice] for check in self.checks]
        set_up = [list(item) for item in provenance.describe_run(self.results).items()]
        problems = [[text] for text in self.problems]
        has_costs = any(not case.is_reference for case in self.results.cases.values())
        tables = [
            *([self.screen.isolation.tabulate()] if self.screen.isolation else []),
            benchmarks.build_overview(self.results, self.costs),
            *([benchmarks.build_matrix(self.results, self.costs)] if has_costs else []),
            Table("trust", ["Check", "Result", "Found", "Advice"], "llll", checks),
            Table("provenance", ["What", "Value"], "ll", set_up),
            *([Table("problems", ["What has no value, and why"], "l", problems)] if problems else []),
            *([self.outlier_table] if self.outliers else []),
            *(table for section in self.sections for block in section.blocks for table in block.tables),
        ]
        # A table's rows name their stand-ins, so only its own name is looked at.
        return [replace(table, notes=[*table.notes, *list_labels(self.results, table.name)]) for table in tables]
