"""The scorecard of a paper's claims."""

from collections import Counter

from tare_analysis.claims import ClaimVerdict, Score
from tare_analysis.numerals import percent, span
from tare_analysis.report.sections.section import Block
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.wording import counted
from tare_model.study import Claim

HEADINGS = ["Claim", "Source", "Published", "Holds if", "Ours", "95% interval", "Verdict"]
METHOD = (
    "Each claim is a ratio of performances, in percent. It is reproduced if our whole interval lies where the claim "
    "holds, and contradicted if none of it does. So neither a noisy run nor a platform that costs nothing can "
    "reproduce a claim of a cost."
)


def describe_range(claim: Claim) -> str:
    if claim.high is None:
        return f"above {claim.low:.3g}"
    return f"{claim.low:.3g} to {claim.high:.3g}" if claim.low else f"below {claim.high:.3g}"


def describe_claim(results: Results, claim: Claim) -> str:
    original = results.stand_in(claim.benchmark)
    return f"{claim.text} (with a stand-in for {original})" if original else claim.text


def build_scorecard(results: Results, scores: list[Score]) -> Block:
    lines = []
    for score in scores:
        claim, interval = score.claim, score.interval
        text = describe_claim(results, claim)
        verdict = f"{score.verdict}: {score.reason}" if score.reason else str(score.verdict)
        ours = [percent(interval.relative), span(interval.low, interval.high)]
        lines.append([text, claim.source, claim.published, describe_range(claim), *ours, verdict])
    return Block("Scorecard", METHOD, tables=[Table("claims", HEADINGS, "lllrrrl", lines)])


def sum_up(scores: list[Score]) -> str:
    counts = Counter(score.verdict for score in scores)
    parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ClaimVerdict)
    return f"Of the paper's {counted(len(scores), 'claim')}: {parts}."
