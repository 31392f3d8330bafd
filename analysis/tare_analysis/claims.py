"""Scores a paper's claims against a run. A claim is reproduced only by an interval that lies wholly where it says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import pandas as pd

from tare_analysis.needs import CGROUPS, LINK, list_platform_needs, name_needs
from tare_analysis.results import Results
from tare_analysis.wording import counted
from tare_model.claims import contrast_claim, find_difference
from tare_model.contrast import Contrast
from tare_model.intervals import Interval, Position
from tare_model.study import Claim

COLUMNS = ["claim", "source", "published", "measured", "ci_low", "ci_high", "verdict", "reason"]
# From fewer rounds, or further off, the estimate of the rounds that a claim needs is mostly noise itself.
LEAST_ROUNDS_TO_FORESEE, MOST_ROUNDS_TO_NAME = 5, 500
EMULATED = "the run was emulated"
OUT_OF_REACH = f"it lies too near the claim's edge for this machine's noise. It needs over {MOST_ROUNDS_TO_NAME} rounds"


class ClaimVerdict(StrEnum):
    REPRODUCED = "reproduced"
    CONTRADICTED = "contradicted"
    UNDECIDED = "undecided"
    NOT_COMPARABLE = "not comparable"


@dataclass(frozen=True)
class Score:
    claim: Claim
    interval: Interval
    verdict: ClaimVerdict
    # Why it is undecided or not comparable.
    reason: str = ""
    # Only a run that is set up otherwise can decide it, on a machine that has these things.
    needs_other_run: bool = False
    needs: list[str] = field(default_factory=list)


def score_unjudged(results: Results, claim: Claim, interval: Interval) -> Score | None:
    """Return the score of a claim that more rounds of this run would not help, or None if it is not one."""
    if claim.differs:
        return Score(claim, interval, ClaimVerdict.NOT_COMPARABLE, claim.differs)
    needs = list_platform_needs(results, claim.platforms) + [LINK] * claim.needs_link + [CGROUPS] * claim.needs_cgroups
    score = Score(claim, interval, ClaimVerdict.NOT_COMPARABLE, needs_other_run=True, needs=needs)
    if any(map(results.is_emulated, claim.platforms)):
        return replace(score, reason=EMULATED)
    if difference := find_difference(claim, results.request, results.journal.missing_mechanisms):
        return replace(score, reason=difference)
    absent = [each for each in claim.platforms if not contrast_claim(results.measured, claim, {each: 1}).rounds]
    return (
        replace(score, verdict=ClaimVerdict.UNDECIDED, reason=explain_absence(results, score, absent))
        if absent
        else None
    )


def explain_absence(results: Results, score: Score, absent: Sequence[str]) -> str:
    claim, problems, agenda = score.claim, results.problems, results.request.agenda
    causes = problems[problems["case"].isin(absent) & (problems["benchmark"] == claim.benchmark)]
    reason = f"{absent[0]} was not measured"
    if agenda and claim.text in agenda.left_out:
        reason = agenda.left_out[claim.text]
    elif len(causes):
        reason = f"{causes['case'].iloc[0]} was not measured: {causes['cause'].iloc[0]}"
    return f"{reason.rstrip('.')}. It needs {name_needs(score.needs)}" if score.needs else reason


def explain_open_interval(results: Results, claim: Claim, contrast: Contrast) -> str:
    if not contrast.ratio.freedom:
        return "there are too few rounds" if contrast.has_ratio else "a value of zero or below has no ratio"
    if contrast.rounds < LEAST_ROUNDS_TO_FORESEE:
        return f"the interval reaches beyond the claim, after only {contrast.rounds} rounds"
    rounds = results.request.stop.count_rounds_to_clear(contrast.ratio, contrast.rounds, claim.limits)
    if rounds > MOST_ROUNDS_TO_NAME:
        return OUT_OF_REACH
    return f"the interval reaches beyond the claim. It needs about {counted(max(1, rounds), 'more round')}"


def score_claim(results: Results, claim: Claim) -> Score:
    contrast = contrast_claim(results.measured, claim)
    interval = contrast.ratio.interval()
    if unjudged := score_unjudged(results, claim, interval):
        return unjudged
    if (position := interval.position(claim.low, claim.high or math.inf)) == Position.OPEN:
        return Score(claim, interval, ClaimVerdict.UNDECIDED, explain_open_interval(results, claim, contrast))
    if position != Position.WITHIN:
        return Score(claim, interval, ClaimVerdict.CONTRADICTED)
    # The rounds that are left say nothing of one that hung or crashed.
    if failed := [each for each in claim.platforms if results.has_failed(each, claim.benchmark)]:
        return Score(claim, interval, ClaimVerdict.UNDECIDED, f"a round of {failed[0]} failed")
    return Score(claim, interval, ClaimVerdict.REPRODUCED)


def score_claims(results: Results) -> list[Score]:
    paper = results.request.paper
    return [score_claim(results.against_native(), claim) for claim in (paper.claims if paper else [])]


def tabulate_scores(scores: list[Score]) -> pd.DataFrame:
    """Return the rows of claims.csv."""
    rows = []
    for score in scores:
        claim, interval = score.claim, score.interval
        figures = interval.relative, interval.low, interval.high
        rows.append((claim.text, claim.source, claim.published, *figures, score.verdict.value, score.reason))
    return pd.DataFrame(rows, columns=COLUMNS)
