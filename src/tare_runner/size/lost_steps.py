"""Ends a step of a search whose other rounds could not make it hold. Such rounds are the slowest of a search."""

from tare_model.journal import Series
from tare_model.obstacles import Obstacle
from tare_model.sizing import Attempt
from tare_runner.schedule.ledger import Ledger

LOST = Obstacle("the earlier rounds of this step had already ruled it out", "")


def skip_lost_steps(ledger: Ledger, series: Series) -> None:
    request = ledger.journal.header.request
    if not (request.sizing and series.number):
        return
    (case,), (benchmark,) = series.cases, request.benchmarks
    is_unfinished = ledger.is_pending(series.stop.rounds, case.name, benchmark)
    if is_unfinished and Attempt.of(ledger.journal.entries, case.name).is_lost(request.sizing.goals):
        ledger.skip(LOST, case.name, benchmark)
