"""Reads a result folder into tables, and compares each platform with the reference."""

import math
import statistics
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from tare_analysis.accounting import describe_record, list_missing_values
from tare_analysis.problems import MISSING, RoundKey, find_problems
from tare_analysis.stats import rounding
from tare_analysis.stats.intervals import Estimate, log_ratios
from tare_model.benchmark import Benchmark, Better, Combine, Metric
from tare_model.combining import choose_combine
from tare_model.engine import Kind
from tare_model.entries import Sample, ScheduleNote
from tare_model.errors import TareError, require_known
from tare_model.folders import machine_folders, machines_without_results
from tare_model.journal import Header, Journal, read_journal, read_journals
from tare_model.machine import Machine
from tare_model.platform import NATIVE, Platform
from tare_model.request import Request
from tare_model.statistics import have_ratios

SAMPLE_COLUMNS = ["host", "platform", "benchmark", "metric", "unit", "better", "round", "value"]
PROBLEM_COLUMNS = ["host", "platform", "benchmark", "metric", "round", "status", "cause", "remedy", "raw"]
# A percentile is nearly always one of times.
TIMES = (Combine.TIME, Combine.PERCENTILE)
# The platform, benchmark and metric of one figure.
Key = tuple[str, str, str]


@dataclass(frozen=True)
class Results:
    """One run on one host."""

    # It begins with notes on the state of the record, and with the entries of a borrowed native.
    journal: Journal
    samples: pd.DataFrame
    # It has a row for each value that is missing because it failed, was skipped, or is lost from the journal.
    problems: pd.DataFrame
    # These are the samples again, by round.
    series: dict[Key, dict[int, float]]
    # The platform that `logs` and `estimate` compare with.
    reference: Platform = NATIVE
    # In a run on several machines: this machine's folder, and the machines that have no results yet.
    machine_folder: str = ""
    absent_machines: tuple[str, ...] = ()

    @property
    def header(self) -> Header:
        return self.journal.header

    @property
    def request(self) -> Request:
        return self.header.request

    @property
    def host(self) -> str:
        return host_name(self.header, self.machine_folder)

    @cached_property
    def measurements(self) -> list[Sample]:
        return list(self.journal.select(Sample))

    @cached_property
    def printed_units(self) -> dict[str, dict[str, str]]:
        return self.journal.printed_units

    @cached_property
    def steps(self) -> dict[Key, dict[int, float]]:
        """What each round's value was rounded to, where that is known."""
        steps: dict[Key, dict[int, float]] = {}
        for sample in self.measurements:
            for metric, step in sample.steps.items():
                steps.setdefault((sample.platform, sample.benchmark, metric), {})[sample.round] = step
        return steps

    @cached_property
    def failures(self) -> dict[Key, dict[int, str]]:
        """The cause of each round that failed and was not made good, by figure."""
        causes: dict[Key, dict[int, str]] = {}
        for row in self.problems[self.problems["status"] == "failed"].itertuples():
            causes.setdefault((row.platform, row.benchmark, row.metric), {})[row.round] = row.cause
        return causes

    def against(self, reference: str) -> "Results":
        """Return the same run with its ratios taken against another of its platforms."""
        require_known("reference platform", reference, self.request.platforms)
        return self if reference == self.reference else replace(self, reference=Platform(reference))

    def against_native(self) -> "Results":
        """Return the run as compared with native. An imported table may have none, and then keeps its reference."""
        return self.against(NATIVE) if NATIVE in self.request.platforms else self

    @cached_property
    def failed_benchmarks(self) -> set[tuple[str, str]]:
        return {(platform, benchmark) for platform, benchmark, _ in self.failures}

    def has_failed(self, platform: str, benchmark: str) -> bool:
        return (platform, benchmark) in self.failed_benchmarks

    @cached_property
    def saturated_benchmarks(self) -> set[tuple[str, str]]:
        return {(sample.platform, sample.benchmark) for sample in self.measurements if sample.saturated}

    def is_saturated(self, platform: str, benchmark: str) -> bool:
        """Return whether the load generator may have set the pace on either side of this platform's ratio."""
        return any((name, benchmark) in self.saturated_benchmarks for name in (platform, self.reference))

    def may_hide_cost(self, platform: str, benchmark: str) -> bool:
        """Neither the rounds that did not fail nor a saturated generator can show that there is no cost."""
        return self.has_failed(platform, benchmark) or self.is_saturated(platform, benchmark)

    def definition(self, benchmark: str) -> Benchmark:
        return self.header.manifest.benchmarks[benchmark]

    def metric(self, benchmark: str, metric: str) -> Metric:
        return with_printed_unit(self.definition(benchmark).metrics[metric], self.printed_units, benchmark, metric)

    def sign(self, benchmark: str, metric: str) -> int:
        return 1 if self.metric(benchmark, metric).better == Better.HIGHER else -1

    def metrics(self) -> list[tuple[str, str, Metric]]:
        """Return each benchmark's name with each of its metrics, in the order of the study."""
        return [
            (benchmark, name, self.metric(benchmark, name))
            for benchmark in self.request.benchmarks
            for name in self.definition(benchmark).metrics_at(self.request.scale)
        ]

    def stand_in(self, benchmark: str) -> str:
        """Return the paper's tool that a benchmark stands in for, or nothing."""
        definition = self.header.manifest.benchmarks.get(benchmark)
        return definition.stand_in if definition else ""

    def title(self, benchmark: str, metric: str = "") -> str:
        """Return the name under which a benchmark or its metric appears in tables."""
        name = f"{benchmark} {metric}".rstrip()
        return f"{name} (stand-in for {original})" if (original := self.stand_in(benchmark)) else name

    def platform_title(self, platform: str) -> str:
        return f"{platform} (emulated)" if self.is_emulated(platform) else platform

    def is_unpaired(self, platform: str) -> bool:
        """Return whether it did not take turns with the reference, so that their rounds share only numbers."""
        if self.header.imported and self.header.imported.unpaired:
            return platform != self.reference
        return bool(self.request.baseline) and Platform(platform).is_native != self.reference.is_native

    def is_emulated(self, platform: str) -> bool:
        """Return whether its figure rests on emulation, in its own stack or in that of the reference."""
        names = [*Platform(platform).engine_names, *self.reference.engine_names]
        if native_machine(self.header).emulated or (names and self.header.machine.emulated):
            return True
        vm = self.request.vm.machine if self.request.vm else None
        engines = [self.header.manifest.engines[name] for name in names if name in self.header.manifest.engines]
        return any(engine.emulated or (engine.kind == Kind.MANAGED and vm and vm.emulated) for engine in engines)

    @cached_property
    def emulated_platforms(self) -> list[Platform]:
        return [platform for platform in self.request.platforms if self.is_emulated(platform)]

    def has_ratio(self, platform: str, benchmark: str, metric: str) -> bool:
        """Return whether its values and the reference's are all above zero. If not, differences.py compares them."""
        return have_ratios(*(self.series.get((each, benchmark, metric), {}) for each in (platform, self.reference)))

    def levels(self, platform: str, benchmark: str, metric: str) -> dict[int, float]:
        """Return the logarithm of each round's performance, which is higher for better. Zero leaves none."""
        if not (values := self.series.get((platform, benchmark, metric))) or not have_ratios(values):
            return {}
        sign = self.sign(benchmark, metric)
        return {number: sign * math.log(value) for number, value in values.items()}

    def logs(self, platform: str, benchmark: str, metric: str) -> dict[int, float]:
        """Return the logarithm of each round's performance relative to the reference, if it has a ratio."""
        if not (values := self.series.get(key := (platform, benchmark, metric))) or not self.has_ratio(*key):
            return {}
        if self.is_unpaired(platform):
            reference = Estimate.of(self.levels(self.reference, benchmark, metric)).mean
            return {number: level - reference for number, level in self.levels(platform, benchmark, metric).items()}
        reference_values = self.series.get((self.reference, benchmark, metric), {})
        return log_ratios(values, reference_values, self.metric(benchmark, metric).better)

    def rounding_errors(self, platform: str, benchmark: str, metric: str) -> list[float]:
        """Return how far rounding may have moved its mean, and that of the reference, in the metric's unit."""
        keys = (platform, benchmark, metric), (self.reference, benchmark, metric)
        (own, other), steps = (self.series.get(key, {}) for key in keys), [self.steps.get(key, {}) for key in keys]
        tick = 0.0
        if own and platform != self.reference and choose_combine(metric, self.metric(benchmark, metric)) in TIMES:
            tick = rounding.find_hidden_step(own, other, max(steps[0].values(), default=0))
        return [rounding.find_error(own, steps[0], tick), rounding.find_error(other, steps[1], tick)]

    def estimate(self, platform: str, benchmark: str, metric: str) -> Estimate:
        if self.is_unpaired(platform):
            reference = Estimate.of(self.levels(self.reference, benchmark, metric))
            estimate = Estimate.of(self.levels(platform, benchmark, metric)).minus(reference)
        else:
            estimate = Estimate.of(self.logs(platform, benchmark, metric), self.request.pilot)
        if not estimate.freedom or platform == self.reference:
            return estimate
        errors = zip(self.rounding_errors(platform, benchmark, metric), (platform, self.reference), strict=True)
        shares = (error / statistics.fmean(self.series[each, benchmark, metric].values()) for error, each in errors)
        return replace(estimate, rounding=sum(shares))


def with_printed_unit(metric: Metric, units: dict[str, dict[str, str]], benchmark: str, name: str) -> Metric:
    """A metric that was given no unit has the one that its tool printed."""
    printed = units.get(benchmark, {}).get(name)
    return replace(metric, unit=printed) if printed and not metric.unit else metric


def native_machine(header: Header) -> Machine:
    return header.request.baseline.machine if header.request.baseline else header.machine


def host_name(header: Header, machine_folder: str = "") -> str:
    """Return the host's name in tables. An emulated host must not pass for the real one in any of them."""
    name = f"{header.request.host}@{machine_folder}" if machine_folder else header.request.host
    return f"{name}:emulated" if native_machine(header).emulated else name


def load_all(folder: Path) -> list[Results]:
    """Return the folder's run, or one for each host of an imported table or of a run on several machines."""
    if names := machine_folders(folder):
        absent = tuple(machines_without_results(folder))
        return [replace(tabulate(read_journal(folder / name), name), absent_machines=absent) for name in names]
    return [tabulate(journal) for journal in read_journals(folder)]


def load(folder: Path) -> Results:
    first, *others = load_all(folder)
    if others:
        raise TareError(f"{folder} holds {len(others) + 1} hosts, where one was expected")
    return first


def tabulate(journal: Journal, machine_folder: str = "") -> Results:
    header, request = journal.header, journal.header.request
    missing = list_missing_values(journal)
    notes = [ScheduleNote(text=text) for text in describe_record(journal)]
    borrowed = request.baseline.entries if request.baseline else []
    journal = replace(journal, entries=[*notes, *borrowed, *journal.entries])
    host = host_name(header, machine_folder)
    benchmark_places = {name: place for place, name in enumerate(request.benchmarks)}
    platform_places = {str(name): place for place, name in enumerate(request.platforms)}

    def order(key: RoundKey) -> tuple[int, str, int, int]:
        return benchmark_places[key[1]], key[2], platform_places[key[0]], key[3]

    values = {
        (str(sample.platform), sample.benchmark, metric, sample.round): value
        for sample in journal.select(Sample)
        for metric, value in sample.values.items()
    }
    samples, units = [], journal.printed_units
    series: dict[Key, dict[int, float]] = {}
    for key in sorted(values, key=order):
        metric = with_printed_unit(header.manifest.benchmarks[key[1]].metrics[key[2]], units, *key[1:3])
        samples.append((host, *key[:3], metric.unit, metric.better.value, key[3], values[key]))
        series.setdefault(key[:3], {})[key[3]] = values[key]
    # What a resumed run went on to measure is no longer a problem.
    problems = dict.fromkeys(missing, MISSING) | find_problems(journal, machine_folder)
    unresolved = [
        (host, str(key[0]), *key[1:], *problems[key]) for key in sorted(problems.keys() - values.keys(), key=order)
    ]
    tables = pd.DataFrame(samples, columns=SAMPLE_COLUMNS), pd.DataFrame(unresolved, columns=PROBLEM_COLUMNS)
    return Results(journal, *tables, series, request.reference_platform, machine_folder)
