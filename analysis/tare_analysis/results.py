"""Reads a result folder into tables."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tare_runner.errors import TareError
from tare_runner.journal import Entry, read_journal
from tare_runner.manifest import metrics_at
from tare_runner.plan import layers

SAMPLE_COLUMNS = ["host", "platform", "benchmark", "metric", "unit", "better", "round", "value"]
PROBLEM_COLUMNS = ["host", "platform", "benchmark", "metric", "round", "status", "cause", "remedy", "raw"]


@dataclass(frozen=True)
class Results:
    entries: list[Entry]
    samples: pd.DataFrame
    # A row for each value that is missing because it failed or was skipped.
    problems: pd.DataFrame

    @property
    def header(self) -> Entry:
        return self.entries[0]

    @property
    def request(self) -> dict[str, Any]:
        return dict(self.header["request"])

    @property
    def finished(self) -> bool:
        return bool(self.entries[-1]["type"] == "end")

    def emulated(self, platform: str) -> bool:
        engines = self.header["manifest"]["engines"]
        inside = any(engines.get(name, {}).get("emulated") for name in layers(platform))
        return bool(inside or self.header["machine"].get("emulated"))

    def metrics(self) -> list[tuple[str, str, dict[str, str]]]:
        """Benchmark, metric and the metric's definition, in the order of the study."""
        defined = self.header["manifest"]["benchmarks"]
        return [
            (name, *item)
            for name in self.request["benchmarks"]
            for item in metrics_at(defined[name], self.request["scale"]).items()
        ]


def host_name(header: Entry) -> str:
    """An emulated host must not pass for the real one in any table."""
    return str(header["request"]["host"] + (":emulated" if header["machine"].get("emulated") else ""))


def positive(value: float) -> float:
    if not 0 < value < math.inf:
        raise ValueError(f"{value} is not a measured value")
    return value


def load(folder: Path) -> Results:
    try:
        return tabulate(read_journal(folder))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise TareError(f"the journal of {folder} is damaged ({type(error).__name__}: {error})") from None


def tabulate(entries: list[Entry]) -> Results:
    request, defined = entries[0]["request"], entries[0]["manifest"]["benchmarks"]
    host = host_name(entries[0])
    values: dict[tuple[str, str, str, int], float] = {}
    problems: dict[tuple[str, str, str, int], tuple[str, str, str, str]] = {}
    for entry in entries:
        if entry["type"] == "sample":
            for metric, value in entry["values"].items():
                values[entry["platform"], entry["benchmark"], metric, entry["round"]] = positive(value)
        elif entry["type"] == "failure":
            for metric in entry["metrics"]:
                problems[entry["platform"], entry["benchmark"], metric, entry["round"]] = (
                    "failed",
                    entry["cause"],
                    "",
                    entry["raw"],
                )
        elif entry["type"] == "skip":
            problems |= {
                (platform, benchmark, metric, number): ("skipped", entry["cause"], entry["remedy"], entry["raw"] or "")
                for platform in request["platforms"]
                for benchmark in request["benchmarks"]
                if platform == entry["platform"] or benchmark == entry["benchmark"]
                for metric in metrics_at(defined[benchmark], request["scale"])
                for number in range(1, request["rounds"] + 1)
            }

    def order(key: tuple[str, str, str, int]) -> tuple[int, str, int, int]:
        return request["benchmarks"].index(key[1]), key[2], request["platforms"].index(key[0]), key[3]

    samples = []
    for key in sorted(values, key=order):
        metric = defined[key[1]]["metrics"][key[2]]
        samples.append((host, *key[:3], metric["unit"], metric["better"], key[3], values[key]))
    # What a resumed run went on to measure is no longer a problem.
    unresolved = [(host, *key, *problems[key]) for key in sorted(problems.keys() - values.keys(), key=order)]
    return Results(
        entries, pd.DataFrame(samples, columns=SAMPLE_COLUMNS), pd.DataFrame(unresolved, columns=PROBLEM_COLUMNS)
    )
