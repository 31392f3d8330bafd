"""Notices when the runner has been stopped: by Ctrl-Z, or with its whole machine, as when a virtual one is paused.

Nothing tells a process that it is about to be stopped. So a thread looks at the clock a few times a second, and a long
gap between two looks is a stop.
"""

import functools
import signal
import threading
import time

SECONDS_BETWEEN_LOOKS = 0.5
# A busy machine does not keep a thread waiting for this long.
SHORTEST_STOP = 2


class StopDetector:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.looked_at, self.cpu_seconds = time.monotonic(), time.process_time()
        self.stopped_seconds = 0.0

    def look(self) -> tuple[float, float]:
        """Return the time, and how many seconds the stops have taken until then."""
        with self.lock:
            now, cpu_seconds = time.monotonic(), time.process_time()
            # One long call, such as a search by a pattern, also keeps Python's other threads waiting.
            gap = now - self.looked_at - (cpu_seconds - self.cpu_seconds)
            if gap > SHORTEST_STOP:
                self.stopped_seconds += gap
            self.looked_at, self.cpu_seconds = now, cpu_seconds
            return now, self.stopped_seconds

    def keep_looking(self) -> None:
        # Signals are for the main thread, which at times holds them back.
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        while True:
            time.sleep(SECONDS_BETWEEN_LOOKS)
            self.look()


@functools.cache
def start_detector() -> StopDetector:
    detector = StopDetector()
    threading.Thread(target=detector.keep_looking, daemon=True).start()
    return detector


def count_stopped_seconds() -> float:
    return start_detector().look()[1]


def read_running_clock() -> float:
    """Return the time in seconds, by a clock that stands still during a stop. Time limits and budgets go by it."""
    now, stopped_seconds = start_detector().look()
    return now - stopped_seconds
