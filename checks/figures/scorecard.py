"""Usage: scorecard FOLDER. Prints the scorecard of a run of a paper's study as CSV, for docs/scorecards/.

The count of its verdicts and the next steps go to standard error.
"""

import csv
import math
import sys
from pathlib import Path

from tare_analysis.claims import Score, score_claims
from tare_analysis.numerals import figure
from tare_analysis.report.sections.scorecard import describe_claim, describe_next_steps, describe_range, sum_up
from tare_analysis.results import Results, load

COLUMNS = ("claim", "published", "holds if, in %", "ours, with its 95% interval", "verdict", "reason")


def format_row(results: Results, score: Score) -> tuple[str, ...]:
    claim, interval = score.claim, score.interval
    ours = "" if math.isnan(interval.relative) else figure(interval.relative, interval.low, interval.high)
    return describe_claim(results, claim), claim.published, describe_range(claim), ours, score.verdict, score.reason


if __name__ == "__main__":
    results = load(Path(sys.argv[1]))
    scores = score_claims(results)
    csv.writer(sys.stdout, lineterminator="\n").writerows([COLUMNS, *(format_row(results, score) for score in scores)])
    print(sum_up(scores), *describe_next_steps(results, scores), sep="\n", file=sys.stderr)
