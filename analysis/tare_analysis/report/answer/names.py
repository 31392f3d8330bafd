"""The subject that a benchmark belongs to, and what a reader would call each of its metrics."""

import re

from tare_analysis.results import Results
from tare_analysis.wording import one_line, shorten

SUBJECTS = ("CPU", "processes", "memory", "disk", "network", "start-up")
# The first release recorded no subjects or labels. These are for the default study in its result folders.
FIRST_RELEASE: dict[str, tuple[str, dict[str, str]]] = {
    "sysbench-cpu": ("CPU", {"events": "Finding primes"}),
    "sysbench-memory": ("memory", {"bandwidth": "Writing to memory"}),
    "sysbench-fileio": ("disk", {"writes": "Cached file writes"}),
    "sysbench-fsync": ("disk", {"writes": "Writes with fsync"}),
    "bonnie++": ("disk", {"seq_create": "Creating files", "ran_create": "Creating files in random order"}),
    "dbench": ("disk", {"throughput": "A file server's work"}),
    "fio": ("disk", {"read_iops": "Direct reads", "write_iops": "Direct writes"}),
    "iperf3-send": ("network", {"received": "Sending over TCP"}),
    "iperf3-receive": ("network", {"received": "Receiving over TCP"}),
    "iperf3-udp": ("network", {"received": "Sending over UDP"}),
    "ping": ("network", {"rtt_avg": "A round trip"}),
    "startup": ("start-up", {"mean": "Starting and stopping"}),
}


def describe_workload_in_full(results: Results) -> str:
    """Return what the user's own workload runs, or nothing if the run has none."""
    workload = results.request.workload
    return one_line(workload.definition.description) if workload else ""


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
    subject, labels = FIRST_RELEASE.get(benchmark, ("", {}))
    return subject if labels.keys() & definition.metrics.keys() else benchmark


def find_label(results: Results, benchmark: str, metric: str) -> str:
    """Return the metric's readable name, or nothing if it has none."""
    return results.metric(benchmark, metric).label or FIRST_RELEASE.get(benchmark, ("", {}))[1].get(metric, "")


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
