"""Usage: scorecard FOLDER. Prints the scorecard of a run of a paper's study, as its page in docs/studies/ has it."""

import math
import sys
from pathlib import Path

from tare_analysis.claims import Score, score_claims
from tare_analysis.numerals import figure
from tare_analysis.report.sections.scorecard import describe_claim, describe_next_steps, describe_range, sum_up
from tare_analysis.results import Results, load


def format_row(results: Results, score: Score) -> str:
    claim, interval = score.claim, score.interval
    ours = "" if math.isnan(interval.relative) else figure(interval.relative, interval.low, interval.high)
    verdict = f"`{score.verdict}`: {score.reason}" if score.reason else f"`{score.verdict}`"
    return f"| {describe_claim(results, claim)} | {claim.published} | {describe_range(claim)} | {ours} | {verdict} |"


if __name__ == "__main__":
    results = load(Path(sys.argv[1]))
    scores = score_claims(results)
    print(sum_up(scores), end="\n\n")
    print("| Claim | Published | Holds if, in % | Ours, with its 95% interval | Verdict |")
    print("|---|---|--:|--:|---|")
    print(*(format_row(results, score) for score in scores), sep="\n", end="\n\n")
    print(*describe_next_steps(results, scores), sep="\n")
