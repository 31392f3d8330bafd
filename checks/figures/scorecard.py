"""Usage: scorecard FOLDER. Prints the scorecard of a run of a paper's study, as its page in docs/studies/ has it."""

import math
import sys
from pathlib import Path

from tare_analysis.claims import Score, score_claims
from tare_analysis.numerals import figure
from tare_analysis.report.sections.scorecard import describe_range, sum_up
from tare_analysis.results import load


def format_row(score: Score) -> str:
    claim, interval = score.claim, score.interval
    ours = "" if math.isnan(interval.relative) else figure(interval.relative, interval.low, interval.high)
    verdict = f"`{score.verdict}`: {score.reason}" if score.reason else f"`{score.verdict}`"
    return f"| {claim.text} | {claim.published} | {describe_range(claim)} | {ours} | {verdict} |"


if __name__ == "__main__":
    scores = score_claims(load(Path(sys.argv[1])))
    print(sum_up(scores), end="\n\n")
    print("| Claim | Published | Holds if, in % | Ours, with its 95% interval | Verdict |")
    print("|---|---|--:|--:|---|")
    print(*map(format_row, scores), sep="\n")
