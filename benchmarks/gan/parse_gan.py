"""The JSON of train.py."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    found = proven(text)
    return {"time": found["seconds"]}
