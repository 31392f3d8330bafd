"""hyperfine's JSON. With several commands, each name gets the command's number."""

from collections import Counter

from tare_runner.parsers import Metrics, ParseError, json_object


def parse(text: str) -> Metrics:
    results = json_object(text)["results"]
    metrics = {}
    for number, result in enumerate(results, 1):
        if any(code != 0 for code in result.get("exit_codes", [])):
            raise ParseError(f"the timed command failed: {result['command']}")
        suffix = f"_{number}" if len(results) > 1 else ""
        for name in ("mean", "median", "stddev", "min", "max"):
            if result[name] is not None:
                metrics[name + suffix] = result[name]
    return metrics


def distributions(text: str) -> dict[str, list[tuple[float, int]]]:
    first, *others = json_object(text)["results"]
    return {"mean": sorted(Counter(first["times"]).items())} if first.get("times") and not others else {}
