"""The JSON of ramspeed.c."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    found = proven(text)
    return dict(found["rates"])
