"""The JSON of gpu.c."""

from tare_runner.parsers import Metrics, proven

METRICS = ("latency", "to_gpu", "from_gpu", "rate")


def parse(text: str) -> Metrics:
    return {name: value for name, value in proven(text).items() if name in METRICS}


def details(text: str) -> dict[str, str]:
    found = proven(text)
    return {name: str(found[name]) for name in ("gpu", "cuda", "proof")}
