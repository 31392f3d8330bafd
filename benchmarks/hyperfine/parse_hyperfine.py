"""hyperfine's JSON. With several commands, each name gets the command's number."""

from collections import Counter

from tare_runner.parsers import Metrics, ParseError, json_object, quote_warnings


def parse(text: str) -> Metrics:
    results = json_object(text)["results"]
    metrics = {}
    for number, result in enumerate(results, 1):
        if any(code != 0 for code in result.get("exit_codes", [])):
            raise ParseError(f"the timed command failed: {result['command']}")
        if not result["mean"]:
            raise ParseError(f"'{result['command']}' was too fast to time beside its shell; use --shell=none")
        suffix = f"_{number}" if len(results) > 1 else ""
        for name in ("mean", "median", "stddev", "min", "max"):
            # A time of 0 is one that was shorter than the shell's start, which hyperfine subtracts.
            if result.get(name) or (name == "stddev" and result.get(name) == 0):
                metrics[name + suffix] = result[name]
    return metrics


def warnings(text: str) -> list[str]:
    # The first sentence is cut before any time in brackets, so that the rounds of a run give the same warning.
    found = quote_warnings("hyperfine", r"^ *Warning: ([^.(\n]*)", text)
    if any(result.get("min") == 0 for result in json_object(text)["results"]):
        found.append("some runs were too fast to time beside their shell, and count as 0 s in the mean")
    return found


def distributions(text: str) -> dict[str, list[tuple[float, int]]]:
    first, *others = json_object(text)["results"]
    return {"mean": sorted(Counter(first["times"]).items())} if first.get("times") and not others else {}
