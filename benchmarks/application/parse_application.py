"""The supervisor's log of the user's own application."""

from tare_runner import application_log
from tare_runner.parsers import Metrics

timeline = application_log.timeline


def parse(text: str) -> Metrics:
    rerun = application_log.starts(text)["rerun"]
    return application_log.start_times(text) | rerun.load(
        *(rerun.first("watch", name).time for name in ("begin", "end"))
    )
