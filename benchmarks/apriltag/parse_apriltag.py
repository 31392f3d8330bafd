"""The frames that pipeline.c printed, by rate."""

from itertools import pairwise
from statistics import fmean

from tare_runner.application_log import starts
from tare_runner.parsers import Metrics, histogram


def rows(text: str, prefix: str) -> dict[str, list[list[str]]]:
    found: dict[str, list[list[str]]] = {}
    for line in starts(text)["run"].lines("camera", prefix):
        _, rate, *words = line.text.split()
        found.setdefault("flat_out" if rate == "0" else rate, []).append(words)
    return found


def answered(frames: list[list[str]]) -> list[tuple[float, float]]:
    """When each left and was answered, in milliseconds."""
    return [(1000 * float(left), 1000 * float(back)) for left, back in frames if back != "dropped"]


def parse(text: str) -> Metrics:
    metrics: Metrics = {}
    totals = rows(text, "rate ")
    for rate, frames in rows(text, "frame ").items():
        times, (_, cpu, _, seconds) = answered(frames), totals[rate][0]
        gaps = [new[1] - old[1] for old, new in pairwise(times)]
        own = {"dropped": len(frames) - len(times), "delivered": 100 * len(times) / len(frames)}
        own |= {"cpu": 100 * float(cpu) / float(seconds)}
        if rate == "flat_out":
            own["fps"] = len(times) / float(seconds)
        if times:
            own["latency"] = fmean(back - left for left, back in times)
        if len(gaps) > 1:
            # How much the gap between two answers differs from the gap before it.
            own["jitter"] = fmean(abs(new - old) for old, new in pairwise(gaps))
        metrics |= {f"{name}_{rate}": value for name, value in own.items()}
    return metrics


def distributions(text: str) -> dict[str, list[list[float]]]:
    latencies = {
        rate: [back - left for left, back in answered(frames)] for rate, frames in rows(text, "frame ").items()
    }
    return {f"latency_{rate}": histogram(values) for rate, values in latencies.items() if values}
