"""The fake machine's built-in tool prints what the stopwatch does."""

from tare_runner.stopwatch import Timed


def parse(text):
    return {"time": Timed.read(text).seconds}
