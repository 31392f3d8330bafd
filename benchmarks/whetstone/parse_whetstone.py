"""The JSON of whetstone.c. Ten loops are a million Whetstone instructions."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    found = proven(text)
    return {"mwips": found["loops"] / 10 / found["seconds"]}
