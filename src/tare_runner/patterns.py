"""Searches output with a user's regular expression, which may backtrack for longer than any run lasts."""

import re
import signal
import threading

from tare_runner.parsers import ParseError

# These are seconds of the runner's own CPU time, so a busy machine does not use them up.
LEAST_SECONDS, SECONDS_PER_MIB = 1, 1


def find_matches(pattern: str, output: str, what: str) -> list[re.Match[str]]:
    matches = re.finditer(pattern, output, re.MULTILINE)
    # Only the main thread, in which a run is made, can take a signal.
    if threading.current_thread() is not threading.main_thread():
        return list(matches)
    seconds = LEAST_SECONDS + SECONDS_PER_MIB * (len(output) >> 20)

    def give_up(*_: object) -> None:
        raise ParseError(
            f"{what} was still searching the output after {seconds} s. Begin it with ^ or with fixed text, "
            "and avoid a repeat within a repeat, such as (a+)+"
        )

    previous = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return list(matches)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
