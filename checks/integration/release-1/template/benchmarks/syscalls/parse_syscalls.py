"""The JSON of syscalls.c."""

from tare_runner.parsers import Metrics, proven


def parse(text: str) -> Metrics:
    found = proven(text)
    return {"calls": found["calls"] / found["seconds"]}
