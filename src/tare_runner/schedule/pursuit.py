"""Spends a study's rounds on the claims that it pursues. docs/reference/method.md has the reasoning."""

from collections.abc import Iterator

from tare_model.claims import contrast_claim, find_difference
from tare_model.contrast import Contrast
from tare_model.obstacles import Obstacle
from tare_model.study import Claim
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.tally import Goal, Tally


def list_cells(claim: Claim) -> Goal:
    return tuple((str(platform), claim.benchmark) for platform in claim.platforms)


def list_judged_claims(tally: Tally) -> Iterator[tuple[Claim, Contrast]]:
    """Yield the pursued claims that have an interval, and of which more rounds would tell more."""
    tally.catch_up()
    request, missing = tally.journal.header.request, tally.journal.missing_mechanisms
    for claim in (each for each in request.pursued_claims if not find_difference(each, request, missing)):
        contrast = contrast_claim(tally.measured, claim)
        if contrast.ratio.freedom:
            yield claim, contrast


def find_open_claims(tally: Tally) -> dict[Goal, int]:
    """Return the cells of each claim that has no safe verdict, and the rounds that one still needs."""
    still_open: dict[Goal, int] = {}
    for claim, contrast in list_judged_claims(tally):
        cells = list_cells(claim)
        needed = tally.series.stop.count_rounds_to_clear(contrast.ratio, contrast.rounds, claim.limits)
        # A cell that only another claim has asked for has more rounds than this claim's.
        if needed and any(tally.is_measurable(cell, contrast.rounds) for cell in cells):
            still_open[cells] = max(still_open.get(cells, 0), needed)
    return still_open


def skip_what_no_claim_needs(ledger: Ledger) -> None:
    """Only the run may find that a platform does not start. What was to be compared with it is then of no use."""
    request = ledger.journal.header.request
    if not request.agenda or request.agenda.named:
        return
    goals = [list_cells(claim) for claim in request.pursued_claims]
    possible = [cells for cells in goals if all(ledger.can_run(*cell) for cell in cells)]
    swept = [tuple((case.name, name) for name in case.benchmarks) for case in request.cases if case.point]

    def with_references(some: list[Goal]) -> set[tuple[str, str]]:
        cases = ledger.journal.cases
        return {(each, name) for cells in some for case, name in cells for each in (case, cases[case].reference)}

    # With no claim left, its figures are all that the run can give.
    for cell in sorted(with_references(goals) - with_references(possible + swept)) if possible else []:
        if ledger.can_run(*cell):
            ledger.skip(
                Obstacle("no claim that this machine can judge needs it", "--rounds measures everything."), *cell
            )
