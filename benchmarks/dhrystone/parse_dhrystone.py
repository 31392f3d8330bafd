"""The JSON of main.c."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    found = proven(text)
    return {"dhrystones": found["loops"] / found["seconds"]}
