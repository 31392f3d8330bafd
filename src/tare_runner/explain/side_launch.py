"""Starts a platform outside the rounds, exactly as a round would, and leaves no trace of that in the journal."""

import contextlib
from collections.abc import Iterator, Sequence

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import Failure, Skip
from tare_model.platform import Platform
from tare_runner.journal_writer import JournalWriter, MemoryWriter
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.launcher import Launcher, RunningPlatform
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.series import Series
from tare_runner.schedule.together import own_sandbox


class DidNotStart(Exception):
    """Its text is the cause."""


def choose_sandbox(series: Series, platform: Platform) -> Sandbox:
    """Return the one that the rounds use, which has the engine's image loaded or will need it."""
    request = series.request
    has_own = request.takes_turns and platform in request.platforms
    return own_sandbox(series.sandbox, request, platform) if has_own else series.sandbox


def find_cause(writer: JournalWriter) -> str:
    return next(entry.cause for entry in writer.journal.entries if isinstance(entry, Skip | Failure))


@contextlib.contextmanager
def side_launch(series: Series, platform: Platform, benchmarks: Sequence[ScaledBenchmark]) -> Iterator[RunningPlatform]:
    writer = MemoryWriter(series.ledger.writer)
    launcher = Launcher(series.request, Ledger(writer, lambda _: None))
    if not (running := launcher.start(choose_sandbox(series, platform), 0, platform, benchmarks)):
        raise DidNotStart(find_cause(writer))
    try:
        yield running
    except BaseException:
        launcher.abandon(running)
        raise
    launcher.stop(running)
