"""Scores a paper's claims against a run. A claim is reproduced only by an interval that lies wholly where it says."""

import functools
import math
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from tare_analysis.results import Results
from tare_analysis.stats.intervals import Estimate, Interval
from tare_model.platform import Platform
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


def mean_levels(results: Results, claim: Claim, platform: Platform) -> dict[int, float]:
    """Return the logarithm of the platform's performance, in each round that has all the claim's metrics."""
    series = [results.levels(platform, claim.benchmark, metric) for metric in claim.metrics]
    rounds = (number for number in series[0] if all(number in levels for levels in series))
    return {number: math.fsum(levels[number] for levels in series) / len(series) for number in rounds}


def estimate_ratio(results: Results, claim: Claim) -> Estimate:
    weights = Counter(claim.of)
    weights.subtract(claim.against)
    # A borrowed native shares only the numbers of its rounds with the others, so each run gives its own estimate.
    by_run: dict[bool, list[dict[int, float]]] = {}
    for platform, weight in weights.items():
        terms = {number: weight * level for number, level in mean_levels(results, claim, platform).items()}
        by_run.setdefault(results.is_unpaired(platform), []).append(terms)
    estimates: list[Estimate] = []
    for series in by_run.values():
        sign = -1 if estimates else 1
        rounds = (number for number in series[0] if all(number in terms for terms in series))
        sums = {number: sign * math.fsum(terms[number] for terms in series) for number in rounds}
        estimates.append(Estimate.of(sums) if len(by_run) > 1 else Estimate.of(sums, results.request.pilot))
    return functools.reduce(Estimate.minus, estimates)


def find_difference(results: Results, claim: Claim) -> str:
    """Return how this run's set-up differs in what the claim is about, if it does."""
    platforms = [*claim.of, *claim.against]
    if claim.differs:
        return claim.differs
    if any(map(results.is_emulated, platforms)):
        return "the run was emulated"
    if results.request.scale == "smoke":
        return "smoke scale only shows that a benchmark works"
    if claim.needs_link and not results.request.peer:
        return "it is about a network card, and this run had none. --peer gives one"
    missing = results.journal.missing_mechanisms
    if claim.needs_cgroups and (lacking := [each for each in platforms if "cgroups" in missing.get(each, [])]):
        return f"{lacking[0]} ran without cgroups"
    return ""


def score_claim(results: Results, claim: Claim) -> Score:
    platforms, high = [*claim.of, *claim.against], claim.high or math.inf
    interval = estimate_ratio(results, claim).interval()
    if difference := find_difference(results, claim):
        return Score(claim, interval, ClaimVerdict.NOT_COMPARABLE, difference)
    if absent := [each for each in platforms if not mean_levels(results, claim, each)]:
        return Score(claim, interval, ClaimVerdict.UNDECIDED, f"{absent[0]} was not measured")
    if math.isnan(interval.low):
        return Score(claim, interval, ClaimVerdict.UNDECIDED, "there are too few rounds")
    if interval.high < claim.low or interval.low > high:
        return Score(claim, interval, ClaimVerdict.CONTRADICTED)
    if interval.low < claim.low or interval.high > high:
        return Score(claim, interval, ClaimVerdict.UNDECIDED, "the interval reaches beyond the claim")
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
