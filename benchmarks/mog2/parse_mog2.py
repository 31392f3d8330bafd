"""The JSON of mog2.cpp."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    found = proven(text)
    return {"fps": found["frames"] / found["seconds"]}
