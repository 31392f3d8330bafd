"""Scores someone's rerun against the run that it repeats, claim by claim.

The claims are those of the run's paper. A run that has decided none claims the verdict of each of its figures.
"""

import json
import math
from collections import Counter
from dataclasses import asdict, dataclass
from enum import StrEnum

from tare_analysis import numerals
from tare_analysis.claims import ClaimVerdict, score_claim
from tare_analysis.results import Results
from tare_analysis.summary import Row, list_rows
from tare_analysis.tables import Table
from tare_model.errors import UsageError
from tare_model.intervals import Interval, Position, Verdict
from tare_model.setup import Topic, compare_setups, describe_setup
from tare_model.study import Claim

DECIDED = (ClaimVerdict.REPRODUCED, ClaimVerdict.CONTRADICTED, Verdict.SLOWER, Verdict.FASTER, Verdict.EQUIVALENT)


class Agreement(StrEnum):
    AGREES = "agrees"
    DISAGREES = "disagrees"
    # The first run decided it, and the rerun can neither confirm nor refute that.
    OPEN = "open"
    # The first run did not decide it.
    NOT_CLAIMED = "not claimed"


@dataclass(frozen=True)
class Finding:
    """What one run says of a claim. The figures are percentages, and None where there is none."""

    verdict: str
    measured: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None

    @classmethod
    def of(cls, verdict: str, interval: Interval) -> "Finding":
        figures = interval.relative, interval.low, interval.high
        return cls(verdict, *(each if math.isfinite(each) else None for each in figures))

    def __str__(self) -> str:
        figures = (math.nan if each is None else each for each in (self.measured, self.ci_low, self.ci_high))
        return ", ".join(filter(None, [self.verdict, numerals.figure(*figures)]))


@dataclass(frozen=True)
class Check:
    claim: str
    original: Finding
    rerun: Finding
    agreement: Agreement
    # Why it is open.
    reason: str = ""


def make_check(claim: str, original: Finding, rerun: Finding, doubt: str) -> Check:
    if original.verdict not in DECIDED:
        return Check(claim, original, rerun, Agreement.NOT_CLAIMED)
    if doubt or rerun.verdict not in DECIDED:
        return Check(claim, original, rerun, Agreement.OPEN, doubt)
    return Check(claim, original, rerun, Agreement.AGREES if original.verdict == rerun.verdict else Agreement.DISAGREES)


def check_claim(claim: Claim, original: Results, rerun: Results, doubt: str) -> Check:
    """Both are judged by the first run's wording and limits, whatever the rerun's study says."""
    old, new = (score_claim(run.against_native(), claim) for run in (original, rerun))
    first, second = Finding.of(old.verdict, old.interval), Finding.of(new.verdict, new.interval)
    return make_check(claim.text, first, second, new.reason or doubt)


def check_figure(old: Row, new: Row | None, rerun: Results, doubt: str) -> Check:
    claim = f"{old.case} against {old.reference}: {old.benchmark} {old.metric}"
    first = Finding.of(old.verdict, old.interval)
    if new is None or new.reference != old.reference:
        return make_check(claim, first, Finding("not measured"), "")
    # A cost of 2% (1 to 2.9) is "equivalent", and one of 2.5% (1.5 to 3.5) is "slower". They do not conflict.
    is_apart = new.interval.position(old.ci_low, old.ci_high) in (Position.BELOW, Position.ABOVE)
    if new.verdict in DECIDED and new.verdict != old.verdict and not is_apart:
        doubt = "the intervals overlap"
    if any(rerun.has_failed(case, new.benchmark) for case in (new.case, new.reference)):
        doubt = "a round failed"
    return make_check(claim, first, Finding.of(new.verdict, new.interval), doubt)


def list_checks(original: Results, rerun: Results) -> list[Check]:
    scale = rerun.request.scale
    doubt = "" if scale == original.request.scale else f"the rerun has another scale, {scale}"
    claims = paper.claims if (paper := original.request.paper) else []
    checks = [check_claim(claim, original, rerun, doubt) for claim in claims]
    if any(check.agreement != Agreement.NOT_CLAIMED for check in checks):
        return checks
    rows = {row.key: row for row in list_rows(rerun)}
    claimed = (row for row in list_rows(original) if not (row.is_reference or row.is_control))
    return [check_figure(row, rows.get(row.key), rerun, doubt) for row in claimed]


@dataclass(frozen=True)
class Scorecard:
    claims: list[Check]
    # How the rerun was set up differently.
    differences: list[str]

    @property
    def passes(self) -> bool:
        """A rerun that could confirm nothing does not pass."""
        found = {check.agreement for check in self.claims}
        return Agreement.AGREES in found and Agreement.DISAGREES not in found

    def to_json(self) -> str:
        return json.dumps({"passes": self.passes, **asdict(self)}, indent=2) + "\n"

    def to_markdown(self) -> str:
        counts = Counter(check.agreement for check in self.claims)
        decided = len(self.claims) - counts[Agreement.NOT_CLAIMED]
        summary = (
            f"The first run decided {decided} of its {len(self.claims)} claims. The rerun agrees on "
            f"{counts[Agreement.AGREES]}, disagrees on {counts[Agreement.DISAGREES]}, and leaves "
            f"{counts[Agreement.OPEN]} open."
        )
        rows = [
            [each.claim, str(each.original), str(each.rerun), ": ".join(filter(None, [each.agreement, each.reason]))]
            for each in self.claims
        ]
        note = "Figures are percentages of the reference's performance, with their 95% intervals."
        tables = [Table("claims", ["Claim", "First run", "Rerun", "Outcome"], "llll", rows, [note])]
        if self.differences:
            tables.append(Table("differences", ["What differs"], "l", [[each] for each in self.differences]))
        return "\n".join([summary + "\n", *(table.markdown() for table in tables)])


def score_rerun(original: Results, rerun: Results) -> Scorecard:
    if original.series == rerun.series and original.header == rerun.header:
        raise UsageError("the two folders hold the same run. Make a rerun with `tare run --like`.")
    changes = compare_setups([describe_setup(run.journal) for run in (original, rerun)])
    return Scorecard(list_checks(original, rerun), [str(each) for each in changes if each.topic != Topic.INCIDENTAL])
