"""The user's own command: the time that stopwatch.c adds, and the numbers that the user's patterns find."""

from tare_runner.parsers import Metrics
from tare_runner.stopwatch import Timed, find_score, find_scores


def parse(text: str) -> Metrics:
    timed = Timed.read(text)
    if isinstance(timed.patterns, str):
        return {"time": timed.seconds, "value": find_score(timed.patterns, timed.output, "--metric")}
    return {"time": timed.seconds} | find_scores(timed.patterns or {}, timed.output)


def warnings(text: str) -> list[str]:
    if Timed.read(text).left_running:
        return ["the command left a process running, whose time is not counted. End the command with `wait`"]
    return []
