"""The scorecard of a paper's claims."""

import math
from collections import Counter
from collections.abc import Iterator

from tare_analysis.claims import EMULATED, OUT_OF_REACH, ClaimVerdict, Score
from tare_analysis.needs import command_elsewhere, name_needs
from tare_analysis.numerals import percent, span
from tare_analysis.provenance import THIS_FOLDER, format_command
from tare_analysis.report.sections.section import Block
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.wording import counted
from tare_model.entries import TimedEntry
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


def describe_machine_needed(scores: list[Score]) -> str:
    """Return a sentence on the claims that only another run can decide, or nothing if there are none."""
    elsewhere = [score.needs for score in scores if score.needs_other_run]
    # Some were only left out of this run, or of its budget.
    plain, needs = elsewhere.count([]), name_needs([need for each in elsewhere for need in each])
    if not plain:
        return f"A machine with {needs} can judge {len(elsewhere)} more." if needs else ""
    further = f", and one with {needs} another {len(elsewhere) - plain}" if needs else ""
    where = " on real hardware" if any(score.reason == EMULATED for score in scores) else ""
    return f"A full run{where} can judge {plain} more{further}."


def describe_next_steps(results: Results, scores: list[Score]) -> Iterator[str]:
    """Yield what would decide the claims that are left."""
    if differing := sum(bool(score.claim.differs) for score in scores):
        yield f"No machine can judge {counted(differing, 'claim')}, since Tare's set-up differs from the paper's."
    measured = [score for score in scores if score.verdict == ClaimVerdict.UNDECIDED and not score.needs_other_run]
    if far := sum(score.reason == OUT_OF_REACH for score in measured):
        yield f"Only a quieter machine is likely to decide {counted(far, 'claim')}."
    if noisy := len(measured) - far:
        way = "a run with no --rounds adds them"
        if results.request.pursued_claims and results.request.stop.budget:
            # A resumed run may have had more than the journal's own budget.
            spent = max(results.request.stop.budget, sum(each.seconds for each in results.whole.select(TimedEntry)))
            way = (
                f"`{format_command(results.header, ['resume', THIS_FOLDER, '--budget', f'{math.ceil(spent / 30)}m'])}`"
            )
        yield f"More rounds on this machine may decide {counted(noisy, 'claim')}: {way}."
    if sentence := describe_machine_needed(scores):
        needs = [need for score in scores for need in score.needs]
        yield f"{sentence} There, run `{command_elsewhere(results, needs)}`."


def build_scorecard(results: Results, scores: list[Score]) -> Block:
    lines = []
    for score in scores:
        claim, interval = score.claim, score.interval
        text = describe_claim(results, claim)
        verdict = f"{score.verdict}: {score.reason}" if score.reason else str(score.verdict)
        ours = [percent(interval.relative), span(interval.low, interval.high)]
        lines.append([text, claim.source, claim.published, describe_range(claim), *ours, verdict])
    table = Table("claims", HEADINGS, "lllrrrl", lines)
    return Block("Scorecard", METHOD, tables=[table], closing=list(describe_next_steps(results, scores)))


def sum_up(scores: list[Score]) -> str:
    counts = Counter(score.verdict for score in scores)
    parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ClaimVerdict)
    return f"Of the paper's {counted(len(scores), 'claim')}: {parts}. {describe_machine_needed(scores)}".strip()
