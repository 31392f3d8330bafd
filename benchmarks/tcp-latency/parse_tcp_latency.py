"""The JSON of tcp-latency.c."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    return dict(proven(text)["microseconds"])


def distributions(text: str) -> dict[str, list[list[float]]]:
    return {"p50": proven(text)["histogram"]}
