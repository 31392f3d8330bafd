"""Reads a result folder into tables."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from tare_analysis import folders
from tare_analysis.intervals import Estimate, log_ratios
from tare_model.errors import TareError
from tare_runner.journal import Entry, read_journal
from tare_runner.manifest import metrics_at
from tare_runner.plan import BASELINE, layers

SAMPLE_COLUMNS = ["host", "platform", "benchmark", "metric", "unit", "better", "round", "value"]
PROBLEM_COLUMNS = ["host", "platform", "benchmark", "metric", "round", "status", "cause", "remedy", "raw"]
# Platform, benchmark and metric.
Key = tuple[str, str, str]


@dataclass(frozen=True)
class Results:
    """One run on one host."""

    entries: list[Entry]
    samples: pd.DataFrame
    # A row for each value that is missing because it failed or was skipped.
    problems: pd.DataFrame
    # The samples again, by round.
    series: dict[Key, dict[int, float]]
    # Its folder, in a run on several machines, and those of them that have no results.
    part: str = ""
    absent: tuple[str, ...] = ()

    @property
    def header(self) -> Entry:
        return self.entries[0]

    @property
    def request(self) -> dict[str, Any]:
        return dict(self.header["request"])

    @property
    def finished(self) -> bool:
        return bool(self.entries[-1]["type"] == "end")

    @property
    def imported(self) -> bool:
        return "imported" in self.header

    @property
    def host(self) -> str:
        return host_name(self.header, self.part)

    @property
    def pilot(self) -> int:
        """The rounds that --precision began with, or 0 when their number was fixed."""
        return int(self.header["request"]["rounds"]) if self.header["request"].get("precision") else 0

    @functools.cached_property
    def measurements(self) -> list[Entry]:
        return [entry for entry in self.entries if entry["type"] == "sample"]

    def definition(self, benchmark: str) -> dict[str, Any]:
        return dict(self.header["manifest"]["benchmarks"][benchmark])

    def stand_in(self, benchmark: str) -> str:
        """The paper's tool that a benchmark stands in for, or nothing."""
        return str(self.header["manifest"]["benchmarks"].get(benchmark, {}).get("standIn") or "")

    def title(self, benchmark: str, metric: str = "") -> str:
        """What to call a benchmark wherever it shows."""
        original = self.stand_in(benchmark)
        return f"{benchmark} {metric}".rstrip() + (original and f" (stand-in for {original})")

    def unpaired(self, platform: str) -> bool:
        """Whether it was measured apart from native, so that their rounds have nothing in common but numbers."""
        return bool(self.header["request"].get("baseline") and layers(platform))

    def levels(self, platform: str, benchmark: str, metric: str) -> dict[int, float]:
        """By round: the logarithm of performance, which is higher for better."""
        own = self.series.get((platform, benchmark, metric), {})
        sign = 1 if own and self.definition(benchmark)["metrics"][metric]["better"] == "higher" else -1
        return {number: sign * math.log(value) for number, value in own.items()}

    def logs(self, platform: str, benchmark: str, metric: str) -> dict[int, float]:
        """By round: the logarithm of performance relative to native."""
        if not (own := self.series.get((platform, benchmark, metric))):
            return {}
        if self.unpaired(platform):
            native = Estimate.of(self.levels(BASELINE, benchmark, metric)).mean
            return {number: level - native for number, level in self.levels(platform, benchmark, metric).items()}
        better = self.definition(benchmark)["metrics"][metric]["better"]
        return log_ratios(own, self.series.get((BASELINE, benchmark, metric), {}), better)

    def estimate(self, platform: str, benchmark: str, metric: str) -> Estimate:
        if self.unpaired(platform):
            own, native = (Estimate.of(self.levels(one, benchmark, metric)) for one in (platform, BASELINE))
            return own.minus(native)
        return Estimate.of(self.logs(platform, benchmark, metric), self.pilot)

    def emulated(self, platform: str) -> bool:
        engines = self.header["manifest"]["engines"]
        stack = [engines.get(name, {}) for name in layers(platform)]
        vm = (self.header["request"].get("vm") or {}).get("machine", {})
        inside = any(one.get("emulated") or (one.get("managed") and vm.get("emulated")) for one in stack)
        own = self.header["machine"] if stack else native_machine(self.header)
        return bool(inside or own.get("emulated") or native_machine(self.header).get("emulated"))

    def metrics(self) -> list[tuple[str, str, dict[str, str]]]:
        """Benchmark, metric and the metric's definition, in the order of the study."""
        defined = self.header["manifest"]["benchmarks"]
        return [
            (name, *item)
            for name in self.request["benchmarks"]
            for item in metrics_at(defined[name], self.request["scale"]).items()
        ]


def native_machine(header: Entry) -> dict[str, Any]:
    return dict((header["request"].get("baseline") or header)["machine"])


def host_name(header: Entry, part: str = "") -> str:
    """An emulated host must not pass for the real one in any table."""
    return str(
        header["request"]["host"]
        + (part and f"@{part}")
        + (":emulated" if native_machine(header).get("emulated") else "")
    )


def positive(value: float) -> float:
    if not 0 < value < math.inf:
        raise ValueError(f"{value} is not a measured value")
    return value


@contextlib.contextmanager
def trusting(folder: Path | str) -> Iterator[None]:
    """Around code that takes the journal's fields to be as a run writes them."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise TareError(f"the journal of {folder} is damaged ({type(error).__name__}: {error})") from None


def load_all(folder: Path) -> list[Results]:
    """One run, or one for each host of an imported table or of a run on several machines."""
    if parts := folders.parts(folder):
        with trusting(folder):
            absent = tuple(folders.absent(folder))
            return [replace(tabulate(read_journal(folder / part), part), absent=absent) for part in parts]
    entries = read_journal(folder)
    starts = [place for place, entry in enumerate(entries) if entry["type"] == "run"]
    with trusting(folder):
        if len(starts) > 1 and not all("imported" in entries[place] for place in starts):
            raise ValueError("it holds several runs. Keep each in a folder of its own")
        return [tabulate(entries[start:end]) for start, end in itertools.pairwise([*starts, len(entries)])]


def load(folder: Path) -> Results:
    first, *more = load_all(folder)
    if more:
        raise TareError(f"{folder} holds {len(more) + 1} hosts, where one was expected")
    return first


def tabulate(entries: list[Entry], part: str = "") -> Results:
    request, defined = entries[0]["request"], entries[0]["manifest"]["benchmarks"]
    host, within = host_name(entries[0], part), part and f"{part}/"
    entries = [entries[0], *(request.get("baseline") or {}).get("entries", []), *entries[1:]]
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
                    within + entry["raw"],
                )
        elif entry["type"] == "skip":
            problems |= {
                (platform, benchmark, metric, number): (
                    "skipped",
                    entry["cause"],
                    entry["remedy"],
                    within + entry["raw"] if entry["raw"] else "",
                )
                for platform in request["platforms"]
                for benchmark in request["benchmarks"]
                if (layers(platform) or not request.get("baseline"))
                and entry["platform"] in (None, platform)
                and entry["benchmark"] in (None, benchmark)
                for metric in metrics_at(defined[benchmark], request["scale"])
                for number in range(1, request["rounds"] + 1)
            }

    benchmarks, platforms = ({name: n for n, name in enumerate(request[kind])} for kind in ("benchmarks", "platforms"))

    def order(key: tuple[str, str, str, int]) -> tuple[int, str, int, int]:
        return benchmarks[key[1]], key[2], platforms[key[0]], key[3]

    samples = []
    series: dict[Key, dict[int, float]] = {}
    for key in sorted(values, key=order):
        metric = defined[key[1]]["metrics"][key[2]]
        samples.append((host, *key[:3], metric["unit"], metric["better"], key[3], values[key]))
        series.setdefault(key[:3], {})[key[3]] = values[key]
    # What a resumed run went on to measure is no longer a problem.
    unresolved = [(host, *key, *problems[key]) for key in sorted(problems.keys() - values.keys(), key=order)]
    tables = pd.DataFrame(samples, columns=SAMPLE_COLUMNS), pd.DataFrame(unresolved, columns=PROBLEM_COLUMNS)
    return Results(entries, *tables, series, part)
