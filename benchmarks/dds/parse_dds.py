"""The round trips that echo.c printed, by size."""

from statistics import fmean

from tare_runner.application_log import starts
from tare_runner.parsers import Metrics, histogram


def trips(text: str) -> dict[str, tuple[list[float], int]]:
    """The milliseconds of those that came back, and the number lost."""
    found: dict[str, list[str]] = {}
    for line in starts(text)["run"].lines("ping", "trips "):
        _, kib, *words = line.text.split()
        found.setdefault(f"{kib}kB" if int(kib) < 1024 else f"{int(kib) // 1024}MB", []).extend(words)
    return {
        size: ([float(one) / 1000 for one in words if one != "lost"], words.count("lost"))
        for size, words in found.items()
    }


def parse(text: str) -> Metrics:
    metrics: Metrics = {}
    for size, (times, lost) in trips(text).items():
        metrics |= {f"delivered_{size}": len(times), f"lost_{size}": lost}
        if times:
            metrics[f"rtt_{size}"] = fmean(times)
    return metrics


def distributions(text: str) -> dict[str, list[list[float]]]:
    return {f"rtt_{size}": histogram(times) for size, (times, _) in trips(text).items() if times}


def details(text: str) -> dict[str, str]:
    return {size: f"{len(times)} delivered, {lost} lost" for size, (times, lost) in trips(text).items()}
