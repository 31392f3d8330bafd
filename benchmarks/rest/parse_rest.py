"""The JSON of rest.py: the time from asking for each file to having it."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    found = proven(text)
    return {"time": sum(found["times"]) / len(found["times"])}
