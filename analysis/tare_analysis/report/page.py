"""All that is said of one run, worked out once for the page, the files and the terminal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from tare_analysis import provenance
from tare_analysis.claims import Score, score_claims
from tare_analysis.curves import Sweep, find_sweeps
from tare_analysis.numerals import amount
from tare_analysis.report import caveats
from tare_analysis.report.answer import chart, limits
from tare_analysis.report.answer.costs import Subject, find_subjects
from tare_analysis.report.answer.names import describe_cases, label_of
from tare_analysis.report.answer.sentences import describe_level, describe_subject
from tare_analysis.report.engine_versions import describe_engines
from tare_analysis.report.explanation import causes, commands
from tare_analysis.report.explanation.accounts import Explanation
from tare_analysis.report.explanation.sentences import describe_account, head_account, list_remedies
from tare_analysis.report.explanation.waterfall import draw_waterfall
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.labels import list_labels
from tare_analysis.report.sections import applications, benchmarks, latency, layers, paper, sizing, usage
from tare_analysis.report.sections.section import Section
from tare_analysis.report.sweeps.chart import draw_curves
from tare_analysis.report.sweeps.findings import build_section as build_curves
from tare_analysis.report.sweeps.findings import describe_sweep
from tare_analysis.report.trust.check import Check, Status
from tare_analysis.report.trust.checks import Outlier, find_outliers, run_checks
from tare_analysis.results import EACH_REFERENCE, Results
from tare_analysis.summary import Row, group_by_metric, list_rows
from tare_analysis.tables import Table
from tare_analysis.wording import counted
from tare_model.intervals import Verdict
from tare_model.measured import Key
from tare_model.sizing import RATE

# The first screen has room for this many subjects, and this many notes.
MOST_SUBJECTS, MOST_NOTES = 6, 3

# The checks whose warnings put every figure in doubt.
SIGNS_OF_NOISE = ("Control", "Other work", "Throttling")


class Finding(NamedTuple):
    heading: str
    sentence: str
    chart: Drawing
    # Each says how to turn a cause off, with the engine's own words in backticks.
    remedies: Sequence[str] = ()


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
    def cells(self) -> dict[tuple[str, str], dict[str, Row]]:
        """The rows by benchmark and metric, and then by case."""
        return {key: {row.case: row for row in rows} for key, rows in group_by_metric(self.rows).items()}

    @cached_property
    def title(self) -> str:
        return self.name or self.results.request.name or describe_cases(self.results)

    @cached_property
    def scope(self) -> str:
        """What costs are taken against, unless the title says that, or there is no one word for it."""
        against = f"against {self.results.reference}"
        is_idle = self.results.reference == EACH_REFERENCE or len(self.results.cases) == 1
        return "" if is_idle or f"{against} " in self.title else against

    @cached_property
    def subtitle(self) -> str:
        """How much was measured, and how."""
        origin, request = self.results.header.imported, self.results.request
        if origin:
            scale = "" if request.scale == "imported" else f", measured at {request.scale} scale"
            return f"{counted(len(self.results.samples), 'value')} from {origin.file}{scale}."
        if request.sizing:
            return f"A search of {counted(len(self.results.whole.series) - 1, 'step')}."
        # After the pilot, a benchmark may sit out some rounds and take part in later ones.
        measured = {(sample.benchmark, sample.round) for sample in self.results.measurements}
        counts = Counter(benchmark for benchmark, _ in measured).values()
        fewest, most = min(counts, default=0), max(counts, default=0)
        rounds = counted(most, "round") if fewest == most else f"{fewest} to {most} rounds"
        schedule = f" of {request.method.schedule}"
        aim = f", aiming at ±{request.stop.precision:g}%" if request.stop.precision else ""
        return f"{rounds}{schedule} at {request.scale} scale{aim}. {describe_engines(self.results.journal)}".strip()

    @cached_property
    def setting(self) -> str:
        """Where and when it was measured."""
        header, machine = self.results.header, self.results.header.machine
        if header.imported:
            return ""
        era = f" Tools and engines are from the era {header.request.era}." if header.request.era else ""
        hardware = f"{machine.cpu}, {machine.cpus} CPUs, {machine.memory_gib} GiB, Linux {machine.kernel}"
        return f"{hardware}. Started {header.started}.{era}"

    @cached_property
    def subjects(self) -> list[Subject]:
        cases = {name for name in self.cases if not self.results.cases[name].point}
        return find_subjects(self.results, [row for row in self.rows if row.case in cases])

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return [] if self.results.request.sizing else list(find_sweeps(self.results, self.rows))

    @cached_property
    def leading_sweeps(self) -> list[Sweep]:
        """Those that belong to the answer. A part of another metric does not, and against a rate, two latencies do."""
        latencies = [each for each in self.sweeps if each.key == RATE and each.metric in ("p50", "p99")]
        return latencies or [each for each in self.sweeps if not self.results.metric(each.benchmark, each.metric).part]

    def head_sweep(self, sweep: Sweep) -> str:
        return f"{label_of(self.results, sweep.benchmark, sweep.metric)}, by {sweep.key}"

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
    def findings(self) -> list[Finding]:
        if self.explanation and self.explanation.headlines:
            results = self.explanation.results
            return [
                Finding(
                    head_account(results, account),
                    describe_account(results, account),
                    draw_waterfall(results, account),
                    list_remedies(account),
                )
                for account in self.explanation.headlines[:MOST_SUBJECTS]
            ]
        curves = [
            Finding(self.head_sweep(each), describe_sweep(self.results, each), draw_curves(self.results, each)[0])
            for each in self.leading_sweeps[:MOST_SUBJECTS]
        ]
        leading = self.subjects[: MOST_SUBJECTS - len(curves)]
        return curves + [
            Finding(subject.heading, describe_subject(subject), chart.draw_subject(subject, leading))
            for subject in leading
        ]

    @cached_property
    def further_findings(self) -> list[str]:
        """What else belongs to the answer: the findings of the sections, and what the first screen has no room for."""
        if self.results.request.sizing:
            return sizing.describe_answers(self.results)
        sentences = [section.finding for section in self.sections if section.finding]
        if all(case.is_reference for case in self.results.cases.values()) and not self.sweeps:
            sentences += [describe_level(self.results, row) for row in self.rows if row.n][:MOST_SUBJECTS]
        elif not self.findings:
            sentences.append(f"No platform was measured that could be compared with {self.results.reference}.")
        if self.explanation and self.explanation.headlines:
            if left_out := len(self.explanation.headlines[MOST_SUBJECTS:]):
                sentences.append(f"The report explains {counted(left_out, 'more figure')}.")
        elif left_out := len(self.leading_sweeps) + len(self.subjects) - len(self.findings):
            sentences.append(f"The table has {counted(left_out, 'more metric' if self.sweeps else 'more benchmark')}.")
        return sentences

    @cached_property
    def efforts(self) -> dict[Key, limits.Effort]:
        # An explanation's rounds also hold the variants, whose time these estimates would leave out.
        return {} if self.explanation else limits.estimate_efforts(self.results, self.rows)

    @cached_property
    def outliers(self) -> list[Outlier]:
        return find_outliers(self.results)

    @cached_property
    def outlier_table(self) -> Table:
        lines = [
            [self.results.title(*key[1:]), key[0], str(number), amount(value)] for key, number, value in self.outliers
        ]
        return Table("outliers", ["Metric", "Platform", "Round", "Value"], "llrr", lines)

    @cached_property
    def checks(self) -> list[Check]:
        return run_checks(self.results, self.native_rows, self.outliers)

    @cached_property
    def doubts(self) -> list[Check]:
        return [check for check in self.checks if check.state == Status.WARNING]

    @cached_property
    def warnings(self) -> list[str]:
        return [*caveats.list_grave_warnings(self.results), *caveats.list_warnings(self.results, self.rows)]

    @cached_property
    def problems(self) -> list[str]:
        if not (explanation := self.explanation):
            return list(caveats.list_problems(self.results))
        fresh = caveats.list_problems(explanation.fresh) if explanation.fresh else ()
        return [*caveats.list_problems(explanation.results), *(f"in the fresh rounds, {text}" for text in fresh)]

    @cached_property
    def gravest_caveats(self) -> list[str]:
        sentences = [
            *caveats.list_grave_warnings(self.results),
            *self.problems[:2],
            *(causes.list_stuck(self.explanation) if self.explanation else ()),
            causes.describe_open_gains(self.explanation)
            if self.explanation
            else limits.describe_open_figures(self.results, self.rows, self.efforts),
        ]
        return list(dict.fromkeys(filter(None, sentences)))

    @cached_property
    def caveats(self) -> list[str]:
        """All that qualifies the answer but the doubts of the checks, with the gravest first."""
        stalls = limits.describe_stalls(self.results, self.rows)
        return list(dict.fromkeys(filter(None, [*self.gravest_caveats, *self.problems, *self.warnings, stalls])))

    def list_notes(self, with_advice: bool = False) -> list[str]:
        """Return the caveats and the doubts. Signs of a noisy machine come before the caveats that every run has."""
        doubts = {each.name: f"{each.finding} {each.advice}" if with_advice else each.finding for each in self.doubts}
        noise = [text for name, text in doubts.items() if name in SIGNS_OF_NOISE]
        return list(dict.fromkeys([*self.gravest_caveats, *noise, *self.caveats, *doubts.values()]))

    @cached_property
    def claim_scores(self) -> list[Score]:
        return score_claims(self.results)

    @cached_property
    def sections(self) -> list[Section]:
        results, against_native = self.results, self.results.against_native()
        sections = (
            *([causes.build_section(self.explanation)] if self.explanation else []),
            sizing.build_section(results),
            build_curves(results, self.sweeps),
            paper.build_section(against_native, self.native_rows, self.claim_scores),
            layers.build_section(against_native),
            applications.build_section(results),
            benchmarks.build_section(results, self.rows),
            latency.build_section(results),
            usage.build_section(results),
        )
        return [section for section in sections if section.blocks]

    def drawings(self) -> list[Drawing]:
        """Return the figures to export, each with its labels."""
        results = self.results
        drawings = [drawing for section in self.sections for block in section.blocks for drawing in block.drawings]
        labelled = [drawing.with_footer(list_labels(results, drawing.text())) for drawing in drawings]
        if self.subjects:
            overview = chart.draw_overview(self.subjects[:MOST_SUBJECTS], results.reference)
            # Its headings are labels, which need not hold their benchmarks' names.
            names = " ".join(subject.headline.benchmark for subject in self.subjects[:MOST_SUBJECTS])
            labelled.append(overview.with_footer(list_labels(results, names)))
        return labelled

    def tables(self) -> list[Table]:
        """Return the tables to export, each with its labels."""
        checks = [[check.name, check.state.value, check.finding, check.advice] for check in self.checks]
        set_up = [list(item) for item in provenance.describe_run(self.results).items()]
        problems = [[text] for text in self.problems]
        tables = [
            benchmarks.build_overview(self.results, self.rows),
            benchmarks.build_matrix(self.results, self.rows),
            Table("trust", ["Check", "Result", "Found", "Advice"], "llll", checks),
            Table("provenance", ["What", "Value"], "ll", set_up),
            *([Table("problems", ["What has no value, and why"], "l", problems)] if problems else []),
            *([self.outlier_table] if self.outliers else []),
            *(table for section in self.sections for block in section.blocks for table in block.tables),
        ]
        # A table's rows name their stand-ins, so only its own name is looked at.
        return [replace(table, notes=[*table.notes, *list_labels(self.results, table.name)]) for table in tables]
