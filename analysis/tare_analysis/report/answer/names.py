"""The subject that a benchmark belongs to, and what a reader would call each of its metrics."""

import re

from tare_analysis.results import Results
from tare_analysis.wording import one_line, shorten
from tare_model.workload import describe_workloads

SUBJECTS = ("CPU", "processes", "memory", "disk", "network", "start-up")


def describe_workload_in_full(results: Results) -> str:
    """Return what the user's own workload runs, or nothing if the run has none."""
    return one_line(describe_workloads(results.request.workloads))


def describe_workload(results: Results) -> str:
    return shorten(describe_workload_in_full(results), 60)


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


def find_label(results: Results, benchmark: str, metric: str) -> str:
    """Return the metric's readable name, or nothing if it has none."""
    return results.metric(benchmark, metric).label


def label_of(results: Results, benchmark: str, metric: str) -> str:
    """Return what a sentence calls the metric, under its subject's heading."""
    if not (label := find_label(results, benchmark, metric)):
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
    label, title = find_label(results, benchmark, metric), results.title(benchmark, metric)
    return f"{label}: {title}" if label else title
