"""Scores a paper's claims against a run. A claim is reproduced only by an interval that lies wholly where it says."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import pandas as pd

from tare_analysis.results import Results
from tare_model.contrast import Contrast
from tare_model.intervals import Estimate, Interval, Position
from tare_model.study import Claim

COLUMNS = ["claim", "source", "published", "measured", "ci_low", "ci_high", "verdict"]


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


def estimate_ratio(results: Results, claim: Claim, weights: Mapping[str, float]) -> Estimate:
    """Return the geometric mean of the claim's metrics, each as the product of these platforms' performances."""
    definition = results.header.manifest.benchmarks.get(claim.benchmark)
    if not (definition and definition.metrics.keys() >= set(claim.metrics)):
        return Estimate()
    contrasts = [results.contrast(claim.benchmark, metric, weights) for metric in claim.metrics]
    terms = [
        replace(term, weight=term.weight * each.sign / len(contrasts)) for each in contrasts for term in each.terms
    ]
    return Contrast(terms, pilot=contrasts[0].pilot).ratio


def find_difference(results: Results, claim: Claim) -> str:
    """Return how this run's set-up differs in what the claim is about, if it does."""
    platforms = [*claim.of, *claim.against]
    if claim.differs:
        return claim.differs
    if any(map(results.is_emulated, platforms)):
        return "the run was emulated"
    if results.request.scale == "smoke":
        return "smoke scale only shows that a benchmark works"
    if claim.needs_link and not results.request.machines.peer:
        return "it is about a network card, and this run had none. --peer gives one"
    missing = results.journal.missing_mechanisms
    if claim.needs_cgroups and (lacking := [each for each in platforms if "cgroups" in missing.get(each, [])]):
        return f"{lacking[0]} ran without cgroups"
    return ""


def score_claim(results: Results, claim: Claim) -> Score:
    platforms, weights = [*claim.of, *claim.against], Counter[str](claim.of)
    weights.subtract(claim.against)
    interval = estimate_ratio(results, claim, weights).interval()
    if difference := find_difference(results, claim):
        return Score(claim, interval, ClaimVerdict.NOT_COMPARABLE, difference)
    if absent := [each for each in platforms if math.isnan(estimate_ratio(results, claim, {each: 1}).mean)]:
        return Score(claim, interval, ClaimVerdict.UNDECIDED, f"{absent[0]} was not measured")
    if (position := interval.position(claim.low, claim.high or math.inf)) == Position.OPEN:
        reason = "there are too few rounds" if math.isnan(interval.low) else "the interval reaches beyond the claim"
        return Score(claim, interval, ClaimVerdict.UNDECIDED, reason)
    if position != Position.WITHIN:
        return Score(claim, interval, ClaimVerdict.CONTRADICTED)
    # The rounds that are left say nothing of one that hung or crashed.
    if failed := [each for each in platforms if results.has_failed(each, claim.benchmark)]:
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
        rows.append((claim.text, claim.source, claim.published, *figures, score.verdict.value))
    return pd.DataFrame(rows, columns=COLUMNS)
