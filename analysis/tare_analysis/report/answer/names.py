"""What a reader would call a run, its cases, and the subjects and metrics of its benchmarks."""

import re
from typing import NamedTuple

from tare_analysis.results import Results
from tare_analysis.wording import join_with_and, one_line, shorten
from tare_model.case import join_name, list_labels
from tare_model.workload import describe_workloads

SUBJECTS = ("CPU", "processes", "memory", "disk", "network", "start-up")
MOST_NAMES = 3


def describe_workload_in_full(results: Results) -> str:
    """Return what the user's own workload runs, or nothing if the run has none."""
    return one_line(describe_workloads(results.request.workloads))


def name_few(names: list[str]) -> str:
    if len(names) > MOST_NAMES:
        names = [*names[: MOST_NAMES - 1], f"{len(names) - MOST_NAMES + 1} more"]
    return join_with_and(names)


def describe_cases(results: Results) -> str:
    """Return what ran and what varied, such as "make: new against old on x86" or "quick on x86, by threads"."""
    workloads, cases = results.request.workloads, results.cases.values()
    texts: dict[str, str] = {}
    for key, workload in workloads.items():
        texts.setdefault(list_labels([key])[0], one_line(workload.definition.description))
    is_one = len(set(texts.values())) < 2
    title = shorten(next(iter(texts.values()), ""), 60) or results.request.study
    if len(texts) > 1:
        named = {label: label if is_one else f"{label} ({shorten(text, 30)})" for label, text in texts.items()}
        reference = named.pop(results.reference, "")
        labels = name_few(list(named.values())) + (f" against {reference}" if reference else "")
        title = f"{title}: {labels}" if is_one else labels
    title += f" on {results.host}"
    if keys := list(dict.fromkeys(key for case in cases for key in case.point)):
        title += f", by {join_with_and(keys)}"
    has_neighbours = any(case.neighbour != results.neighbour for case in cases)
    return f"{title}, alone and beside a neighbour" if has_neighbours else title


def shorten_case(results: Results, name: str) -> str:
    """Return a case's name without the parts that all cases have."""
    return shorten(join_name(*(part for part in name.split("/") if part not in results.common_parts)) or name, 40)


def name_platform(results: Results, name: str) -> str:
    """Return the platform as the user named it, without what a sweep has set."""
    case = results.cases.get(name)
    return name.partition("/")[0] if case and name != case.platform else name


class Names(NamedTuple):
    """What a sentence calls a case and its reference, and the words for what they share."""

    who: str
    whom: str
    where: str


def name_comparison(results: Results, name: str) -> Names:
    case = results.cases[name]
    own, other = name.split("/"), case.reference.split("/")
    who, whom = [part for part in own if part not in other], [part for part in other if part not in own]
    if case.neighbour and len(who) == 1 and not whom and not results.cases[case.reference].neighbour:
        return Names(shorten_case(results, case.reference), "alone", f"beside the {case.neighbour} neighbour")
    shared = [part for part in own if part in other and part not in results.common_parts]
    where = " ".join(f"{'on' if part == own[0] else 'with'} {part}" for part in shared)
    return Names(join_name(*who) or name, join_name(*whom) or case.reference, where)


def is_workload(results: Results, benchmark: str) -> bool:
    return bool(results.request.workload and results.request.workload.name == benchmark)


def has_named_metrics(results: Results, benchmark: str) -> bool:
    definition = results.definition(benchmark)
    return is_workload(results, benchmark) and not definition.application and len(definition.metrics) > 1


def subject_of(results: Results, benchmark: str) -> str:
    """Return one of SUBJECTS, or else the benchmark's own name, which then heads a finding by itself."""
    definition = results.definition(benchmark)
    if definition.subject:
        return definition.subject
    if is_workload(results, benchmark):
        return "Your workload"
    return benchmark


def label_of(results: Results, benchmark: str, metric: str) -> str:
    """Return what a sentence calls the metric, under its subject's heading."""
    if not (label := results.metric(benchmark, metric).label):
        label = metric.replace("_", " ")
        if is_workload(results, benchmark):
            # A percentile keeps its small letter.
            label = label if re.match(r"p\d", label) else label.capitalize()
        elif subject_of(results, benchmark) != benchmark:
            label = f"{benchmark} {label}"
    original = results.stand_in(benchmark)
    return f"{label} (stand-in for {original})" if original else label


def full_title(results: Results, benchmark: str, metric: str) -> str:
    """Return the readable name together with the one that the CSV files have."""
    label, title = results.metric(benchmark, metric).label, results.title(benchmark, metric)
    return f"{label}: {title}" if label else title
