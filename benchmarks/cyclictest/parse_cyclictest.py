"""cyclictest's JSON, with a histogram. Several threads are pooled."""

import itertools
from collections import Counter

from tare_runner.parsers import Metrics, ParseError, json_object, quote_warnings


def distributions(text: str) -> dict[str, list[list[int]]]:
    counts: Counter[int] = Counter()
    for thread in json_object(text)["thread"].values():
        counts.update({int(latency): count for latency, count in thread["histogram"].items()})
        # Of the wakes beyond the histogram, only the latest is known.
        if beyond := thread["cycles"] - sum(thread["histogram"].values()):
            counts[thread["max"]] += beyond
    return {"mean": [list(pair) for pair in sorted(counts.items())]}


def warnings(text: str) -> list[str]:
    # That it leaves the sleep states on is what Tare asks for.
    return quote_warnings("cyclictest", r"^WARN(?:ING)?: (?!.*cpu_dma_latency)(.*)", text)


def parse(text: str) -> Metrics:
    result = json_object(text)
    if result["return_code"]:
        raise ParseError(f"cyclictest ended with status {result['return_code']}")
    if result["resolution_in_ns"]:
        raise ParseError("the output is in nanoseconds; run cyclictest without --nsecs")
    threads = list(result["thread"].values())
    if not (cycles := sum(thread["cycles"] for thread in threads)):
        raise ParseError("cyclictest counted no cycles")
    metrics = {
        "cycles": cycles,
        "mean": sum(thread["avg"] * thread["cycles"] for thread in threads) / cycles,
        "max": max(thread["max"] for thread in threads),
    }
    if sum(sum(thread["histogram"].values()) for thread in threads) >= 0.99 * cycles:
        latencies, counts = zip(*distributions(text)["mean"], strict=True)
        below = zip(latencies, itertools.accumulate(counts), strict=True)
        metrics["p99"] = next(latency for latency, count in below if count >= 0.99 * cycles)
    return metrics
