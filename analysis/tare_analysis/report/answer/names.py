"""What a reader would call a run, its cases, and the subjects and metrics of its benchmarks."""

import re
from typing import NamedTuple

from tare_analysis.results import Results
from tare_analysis.wording import join_with_and, one_line, shorten
from tare_model.case import join_name, list_labels
from tare_model.platform import NATIVE
from tare_model.units import parse_unit
from tare_model.workload import describe_workloads

SUBJECTS = ("CPU", "processes", "memory", "disk", "network", "start-up")
MOST_NAMES = 3
# What a single --metric is called in the files.
UNNAMED_METRIC = "value"
# A title counts the platforms whose names have more letters than this.
LONGEST_NAMES = 44


def describe_workload_in_full(results: Results) -> str:
    """Return what the user's own workload runs, or nothing if the run has none."""
    return one_line(describe_workloads(results.request.workloads))


def name_few(names: list[str]) -> str:
    if len(names) > MOST_NAMES:
        names = [*names[: MOST_NAMES - 1], f"{len(names) - MOST_NAMES + 1} more"]
    return join_with_and(names)


def describe_platforms(results: Results) -> str:
    """Return the platforms that are compared and their reference, or those that ran if none are."""
    cases = [case for case in results.cases.values() if not case.is_control] or list(results.cases.values())
    # An explanation adds variants, and a platform that was skipped is not compared.
    asked = {case.name for case in results.request.cases} & {key[0] for key in results.series}
    cases = [case for case in cases if case.name in asked] or cases
    compared = (case for case in cases if case.platform != results.cases[case.reference].platform)
    references = {name_platform(results, case.reference) for case in compared}
    names = [
        name for name in dict.fromkeys(name_platform(results, case.name) for case in cases) if name not in references
    ]
    text = join_with_and(names) if len("".join(names)) <= LONGEST_NAMES or not names[1:] else f"{len(names)} platforms"
    against = name_few([shorten(name, 40) for name in sorted(references)])
    return " against ".join(filter(None, [shorten(text, 60), against]))


def name_workload(results: Results) -> str:
    return shorten(one_line(describe_workloads(results.request.workloads)), 110)


def describe_cases(results: Results) -> str:
    """Return what ran and what was compared, such as "make: new against old on x86"."""
    workloads, cases, benchmarks = results.request.workloads, results.cases.values(), results.request.benchmarks
    texts: dict[str, str] = {}
    for key, workload in workloads.items():
        texts.setdefault(list_labels([key])[0], one_line(workload.definition.description))
    is_one = len(set(texts.values())) < 2
    what = next(iter(texts.values()), "" if benchmarks[1:] else "".join(benchmarks)) if is_one else ""
    # A title that has no room for the name of the image leaves it out.
    what = shorten(what if len(what) <= 60 else what.rpartition(", in ")[0] or what, 60)
    compared = describe_platforms(results)
    if len(texts) > 1:
        named = {label: label if is_one else f"{label} ({shorten(text, 30)})" for label, text in texts.items()}
        reference = named.pop(results.reference, "")
        labels = name_few(list(named.values())) + (f" against {reference}" if reference else "")
        compared = labels if compared == NATIVE else f"{labels}, in {compared}"
    title = ": ".join(filter(None, [what, compared]))
    title += "" if results.header.imported and results.host == "imported" else f" on {results.host}"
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
    platform, values = ([part for part in shared if (part == own[0]) == is_first] for is_first in (True, False))
    where = " ".join(f"{word} {join_with_and(parts)}" for word, parts in (("on", platform), ("with", values)) if parts)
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
        if metric == UNNAMED_METRIC and is_workload(results, benchmark):
            unit = parse_unit(results.metric(benchmark, metric).unit)
            label = "throughput" if unit.is_rate else "time" if unit.is_time else label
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
