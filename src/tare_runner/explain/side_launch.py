"""Starts a case outside the rounds, exactly as a round would, and leaves no trace of that in the journal."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.entries import Failure, Skip
from tare_runner.journal_writer import MemoryWriter
from tare_runner.schedule.conductor import Conductor
from tare_runner.schedule.launcher import Launcher, RunningCase
from tare_runner.schedule.ledger import Ledger


class DidNotStart(Exception):
    """Its text is the cause."""


@contextlib.contextmanager
def side_launch(
    conductor: Conductor, case: Case, benchmarks: Sequence[ScaledBenchmark], is_trial: bool = False
) -> Iterator[RunningCase]:
    writer, request = MemoryWriter(conductor.ledger.writer), conductor.request
    launcher = Launcher(request, Ledger(writer, lambda _: None))
    # A case of the rounds has a sandbox in which the engine's image is loaded, or will be needed.
    ready = conductor.make_ready(case, benchmarks, request.takes_turns and case.name in conductor.ledger.journal.cases)
    ready = replace(ready, case=replace(case, neighbour=""), sandbox=replace(ready.sandbox, is_trial=is_trial))
    if not (running := launcher.start(ready, 0)):
        raise DidNotStart(next(entry.cause for entry in writer.journal.entries if isinstance(entry, Skip | Failure)))
    try:
        yield running
    except BaseException:
        launcher.abandon(running)
        raise
    launcher.stop(running)
