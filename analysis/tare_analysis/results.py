"""Reads a result folder into tables, and compares each case with its reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from tare_analysis.accounting import describe_record, list_missing_values
from tare_analysis.problems import MISSING, Problem, RoundKey, find_problems
from tare_model.benchmark import Benchmark, Metric
from tare_model.case import Case, compare_with, list_references
from tare_model.contrast import Contrast
from tare_model.engine import Kind
from tare_model.entries import Sample, ScheduleNote
from tare_model.errors import TareError, errors_in
from tare_model.folders import machine_folders, machines_without_results
from tare_model.journal import Header, Journal, Series
from tare_model.journal_file import read_journal, read_journals
from tare_model.machine import Machine
from tare_model.measured import Key, Measured
from tare_model.platform import NATIVE
from tare_model.request import Request
from tare_model.sizing import Sized

EACH_REFERENCE = "each case's reference"
SAMPLE_COLUMNS = ["host", "platform", "benchmark", "metric", "unit", "better", "round", "value", "case"]
PROBLEM_COLUMNS = ["host", "platform", "benchmark", "metric", "round", "status", "cause", "remedy", "raw", "case"]


@dataclass(frozen=True)
class Results:
    """One series of cases on one host."""

    # It has this series' entries alone, and begins with notes on the state of the record.
    journal: Journal
    # The journal of all the series.
    whole: Journal
    # By name, each with the reference that it is compared with here.
    cases: dict[str, Case]
    measured: Measured
    samples: pd.DataFrame
    # It has a row for each value that is missing because it failed, was skipped, or is lost from the journal.
    problems: pd.DataFrame
    # In a run on several machines: this machine's folder, and the machines that have no results yet.
    machine_folder: str = ""
    absent_machines: tuple[str, ...] = ()
    contrasts: dict[tuple[Key, str], Contrast] = field(default_factory=dict)

    @property
    def header(self) -> Header:
        return self.journal.header

    @property
    def request(self) -> Request:
        return self.header.request

    @property
    def host(self) -> str:
        return host_name(self.header, self.machine_folder)

    @property
    def series(self) -> dict[Key, dict[int, float]]:
        """The samples again, by figure and round."""
        return self.measured.values

    @cached_property
    def measurements(self) -> list[Sample]:
        return list(self.journal.select(Sample))

    @cached_property
    def printed_units(self) -> dict[str, dict[str, str]]:
        return self.journal.printed_units

    @cached_property
    def failures(self) -> dict[Key, dict[int, str]]:
        """The cause of each round that failed and was not made good, by figure."""
        causes: dict[Key, dict[int, str]] = {}
        for row in self.problems[self.problems["status"] == "failed"].itertuples():
            causes.setdefault((row.case, row.benchmark, row.metric), {})[row.round] = row.cause
        return causes

    @cached_property
    def references(self) -> list[str]:
        return list(dict.fromkeys(case.reference for case in self.cases.values()))

    @cached_property
    def common_parts(self) -> set[str]:
        """The parts that the names of all cases have, such as the one platform on which versions ran."""
        is_plain = all(case.name == case.platform for case in self.cases.values())
        return set() if is_plain else set.intersection(*(set(name.split("/")) for name in self.cases))

    @cached_property
    def reference(self) -> str:
        """What a sentence calls the reference: what the names of all references share, and other cases lack."""
        first, *others = (name.split("/") for name in self.references)
        shared = [part for part in first if part not in self.common_parts and all(part in each for each in others)]
        return "/".join(shared) or (EACH_REFERENCE if others else self.references[0])

    @cached_property
    def compares_platforms(self) -> bool:
        cases = (case for case in self.cases.values() if not case.is_control)
        return any(case.platform != self.cases[case.reference].platform for case in cases)

    @property
    def possible_references(self) -> list[str]:
        return list_references(list(self.cases.values()))

    @property
    def neighbour(self) -> str:
        """The neighbour that even the first reference has, so that no figure is of an idle machine."""
        return self.request.cases[0].neighbour

    def against(self, reference: str | None) -> "Results":
        """Return the same run with its ratios taken against another case, platform or label, if one is named."""
        cases = {case.name: case for case in compare_with(list(self.cases.values()), reference)} if reference else {}
        return replace(self, cases=cases) if cases and cases != self.cases else self

    def against_native(self) -> "Results":
        """Return the run as compared with native. A run that has none keeps its references."""
        return self.against(NATIVE if NATIVE in self.possible_references else None)

    @cached_property
    def failed_benchmarks(self) -> set[tuple[str, str]]:
        return {(case, benchmark) for case, benchmark, _ in self.failures}

    def has_failed(self, case: str, benchmark: str) -> bool:
        return (case, benchmark) in self.failed_benchmarks

    def is_saturated(self, case: str, benchmark: str) -> bool:
        """Return whether the load generator may have set the pace on either side of this case's ratio."""
        return any((name, benchmark) in self.measured.saturated for name in (case, self.cases[case].reference))

    def may_hide_cost(self, case: str, benchmark: str) -> bool:
        """Neither the rounds that did not fail nor a saturated generator can show that there is no cost."""
        return self.has_failed(case, benchmark) or self.is_saturated(case, benchmark)

    def definition(self, benchmark: str) -> Benchmark:
        return self.header.manifest.benchmarks[benchmark]

    def metric(self, benchmark: str, metric: str) -> Metric:
        return with_printed_unit(self.definition(benchmark).metrics[metric], self.printed_units, benchmark, metric)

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

    def case_title(self, case: str) -> str:
        return f"{case} (emulated)" if self.is_emulated(case) else case

    def is_unpaired(self, case: str) -> bool:
        """Return whether it did not take turns with its reference, so that their rounds share only numbers."""
        return self.measured.batch_of(case) != self.measured.batch_of(self.cases[case].reference)

    def is_emulated(self, case: str) -> bool:
        """Return whether its figure rests on emulation, in its own stack or in that of its reference."""
        own = self.journal.cases.get(case) or Case.of_platform(case, NATIVE)
        reference = self.cases.get(self.cases.get(case, own).reference, own)
        names, known = [*own.platform.engine_names, *reference.platform.engine_names], self.header.manifest.engines
        if native_machine(self.header).emulated or (names and self.header.machine.emulated):
            return True
        vm = self.request.machines.vm and self.request.machines.vm.machine
        engines = [known[name] for name in names if name in known]
        return any(engine.emulated or (engine.kind == Kind.MANAGED and vm and vm.emulated) for engine in engines)

    @cached_property
    def emulated_cases(self) -> list[str]:
        return list(filter(self.is_emulated, self.cases))

    def contrast(self, benchmark: str, metric: str, weights: Mapping[str, float]) -> Contrast:
        return self.measured.contrast(benchmark, metric, weights)

    def compare(self, key: Key) -> Contrast:
        """Return a figure against its reference."""
        if (place := (key, self.cases[key[0]].reference)) not in self.contrasts:
            self.contrasts[place] = self.measured.compare(*place)
        return self.contrasts[place]

    def level(self, key: Key) -> Contrast:
        """Return a figure by itself."""
        if (key, "") not in self.contrasts:
            self.contrasts[key, ""] = self.contrast(*key[1:], {key[0]: 1})
        return self.contrasts[key, ""]


def with_printed_unit(metric: Metric, units: dict[str, dict[str, str]], benchmark: str, name: str) -> Metric:
    """A metric that was given no unit has the one that its tool printed."""
    printed = units.get(benchmark, {}).get(name)
    return replace(metric, unit=printed) if printed and not metric.unit else metric


def native_machine(header: Header) -> Machine:
    return baseline.machine if (baseline := header.request.machines.baseline) else header.machine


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


def load_against(folder: Path, reference: str | None) -> list[Results]:
    runs = load_all(folder)
    with errors_in(folder):
        return [run.against(reference) for run in runs]


def load(folder: Path) -> Results:
    first, *others = load_all(folder)
    if others:
        raise TareError(f"{folder} holds {len(others) + 1} hosts, where one was expected")
    return first


def list_answers(whole: Journal) -> list[Sized]:
    """Return how the latest search on each platform has ended."""
    return list({entry.platform: entry for entry in whole.select(Sized)}.values())


def tabulate(whole: Journal, machine_folder: str = "") -> Results:
    """Return the results of the series that was asked for. Those of a search are the rounds of its answers."""
    names = {answer.case for answer in list_answers(whole)}
    answered = [replace(each, cases=[case for case in each.cases if case.name in names]) for each in whole.series]
    return tabulate_series(whole, [each for each in answered if each.cases] or whole.series[:1], machine_folder)


def tabulate_series(whole: Journal, chosen: Sequence[Series], machine_folder: str) -> Results:
    header, series = whole.header, replace(chosen[0], cases=[case for each in chosen for case in each.cases])
    journal, cases = whole.of_series(series), {case.name: case for case in series.cases}
    journal.entries[:0] = [ScheduleNote(text=text) for text in describe_record(whole)]
    host, measured, units = (
        host_name(header, machine_folder),
        Measured(journal, series.stop.pilot),
        journal.printed_units,
    )
    benchmark_places, case_places = (
        {name: n for n, name in enumerate(names)} for names in (header.request.benchmarks, cases)
    )

    def order(key: RoundKey) -> tuple[int, str, int, int]:
        return benchmark_places[key[1]], key[2], case_places[key[0]], key[3]

    values = {(*key, n): value for key, by_round in measured.values.items() for n, value in by_round.items()}
    samples = []
    for key in sorted(values, key=order):
        metric = with_printed_unit(header.manifest.benchmarks[key[1]].metrics[key[2]], units, *key[1:3])
        platform = str(cases[key[0]].platform)
        samples.append((host, platform, *key[1:3], metric.unit, metric.better.value, key[3], values[key], key[0]))
    problems: dict[RoundKey, Problem] = {}
    for each in chosen:
        problems |= dict.fromkeys(list_missing_values(journal, each), MISSING)
        problems |= find_problems(journal, each, machine_folder)
    # What a resumed run went on to measure is no longer a problem.
    unresolved = [
        (host, str(cases[key[0]].platform), *key[1:], *problems[key], key[0])
        for key in sorted(problems.keys() - values.keys(), key=order)
    ]
    tables = pd.DataFrame(samples, columns=SAMPLE_COLUMNS), pd.DataFrame(unresolved, columns=PROBLEM_COLUMNS)
    return Results(journal, whole, cases, measured, *tables, machine_folder)
