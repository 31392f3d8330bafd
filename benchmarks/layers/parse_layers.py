"""The JSON of layers.c."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    return {"rate": proven(text)["rate"]}
