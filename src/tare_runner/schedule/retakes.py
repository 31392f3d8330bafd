"""Measures again what a stop has fallen into.

The tools go on while only the runner is stopped, but one that prints then waits, and a peer gives up. If the whole
machine stops, the stop is on the tool's own clock. So nothing that was being measured at that time is kept.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tare_runner import stops

# A machine that stops this often in one round does so by itself, and the stops are then part of its noise.
MOST_RETAKES = 5


class WasStopped(Exception):
    """The measurement in hand must be dropped, and its platforms started afresh."""


@dataclass
class Retakes:
    left: int = 0
    seconds_before: float = 0

    def run(self, measure_what_is_lacking: Callable[[], None], say: Callable[[str], None]) -> None:
        for left in range(MOST_RETAKES, -1, -1):
            self.left, self.seconds_before = left, stops.count_stopped_seconds()
            try:
                measure_what_is_lacking()
                return
            except WasStopped as stop:
                say(str(stop))

    def require_no_stop(self, benchmark: str) -> None:
        if self.left and (seconds := stops.count_stopped_seconds() - self.seconds_before):
            raise WasStopped(f"Tare was stopped for {seconds:.0f} s, so it measures {benchmark} again, in a new start.")
