"""Takes a run from its preparation through its last round."""

from collections.abc import Mapping

from tare_model.engine import Engine
from tare_model.machine import Machine
from tare_model.request import Request
from tare_runner.conditions.conditions import Conditions
from tare_runner.explain.stages import explain
from tare_runner.journal_writer import JournalWriter
from tare_runner.progress import Progress
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.preparation import size_benchmarks, skip_what_cannot_run
from tare_runner.schedule.series import Series


def run_rounds(
    request: Request,
    engines: Mapping[str, Engine],
    machine: Machine,
    sandbox: Sandbox,
    writer: JournalWriter,
    conditions: Conditions,
    progress: Progress,
) -> None:
    """Measure whatever the journal lacks. `engines` also holds those that the manifest does not, to say why."""
    ledger = Ledger(writer, progress.say)
    skip_what_cannot_run(request, engines, machine, sandbox, ledger)
    series = Series(request, size_benchmarks(request, sandbox, ledger), machine, sandbox, ledger, conditions, progress)
    if request.explain:
        explain(series)
    else:
        series.run()
