"""What qualifies a run's answer: the notes that could change a decision, and the limits that every such run has."""

from dataclasses import dataclass
from functools import cached_property

from tare_analysis.report import caveats
from tare_analysis.report.answer import limits
from tare_analysis.report.explanation import causes
from tare_analysis.report.explanation.accounts import Explanation
from tare_analysis.report.interval_caveats import describe_chance
from tare_analysis.report.trust.check import Check
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_model.measured import Key

# The checks whose warnings put every figure in doubt.
SIGNS_OF_NOISE = ("Control", "Other work", "Throttling")
# The intervals already allow for what these find.
MINOR_CHECKS = ("Outliers",)


@dataclass(frozen=True)
class Notes:
    results: Results
    rows: list[Row]
    explanation: Explanation | None
    efforts: dict[Key, limits.Effort]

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
    def gravest(self) -> list[str]:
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
    def routine(self) -> list[str]:
        """They follow from the method, and not from what happened in this run."""
        stalls = limits.describe_stalls(self.results, self.rows)
        found = [*caveats.describe_import(self.results), *describe_chance(self.results, self.rows), stalls]
        return list(filter(None, found))

    def list_weighty(self, doubts: list[Check], with_advice: bool) -> list[str]:
        """Return those that could change a decision, with the gravest first."""
        texts = {
            each.name: f"{each.finding} {each.advice}" if with_advice else each.finding
            for each in doubts
            if each.name not in MINOR_CHECKS
        }
        noise = [text for name, text in texts.items() if name in SIGNS_OF_NOISE]
        return list(dict.fromkeys([*self.gravest, *noise, *self.problems, *self.warnings, *texts.values()]))
