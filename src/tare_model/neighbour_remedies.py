"""What `explain` tries against a neighbour's cost: where, by which metric, and with which limits."""

from collections.abc import Iterator
from dataclasses import replace

from tare_model.case import Case
from tare_model.explain_entries import Trials
from tare_model.intervals import Verdict
from tare_model.journal import Journal
from tare_model.measured import Key, Measured
from tare_model.neighbour import Neighbour
from tare_model.parameter import read_cpu_list, write_cpu_list

# A neighbour with a quota gets this share of the machine's CPUs.
QUOTA_SHARE = 0.25


def last_trials(journal: Journal) -> Trials | None:
    """Return the plan that counts. A resumed run makes another if its further rounds have changed the costs."""
    return next((entry for entry in reversed(journal.entries) if isinstance(entry, Trials)), None)


def find_costs(journal: Journal) -> Iterator[Key]:
    """For each case and benchmark, yield the metric that the neighbour hurts most, if it surely hurts one."""
    request, definitions = journal.header.request, journal.header.manifest.benchmarks
    measured = Measured(journal, request.stop.pilot)
    for case in (case for case in request.cases if case.neighbour):
        for benchmark in request.benchmarks:
            metrics = definitions[benchmark].metrics_at(request.scale)
            keys = [(case.name, benchmark, name) for name, metric in metrics.items() if not metric.part]
            intervals = {key: measured.compare(key, case.reference).estimate.interval() for key in keys}
            # The near end of each interval counts, so that noise does not lead.
            costs = {key: e.high for key, e in intervals.items() if e.verdict(request.stop.margin) == Verdict.SLOWER}
            if costs:
                yield min(costs, key=costs.__getitem__)


def list_limits(cpus: set[int], workloads_cpus: str) -> dict[str, str]:
    """Return the value that each remedy gives the neighbour. Its `cpuset` is empty if no CPU can be spared."""
    ordered = sorted(cpus)
    kept = read_cpu_list(workloads_cpus) if workloads_cpus else set(ordered[: (len(ordered) + 1) // 2])
    return {"weight": "1", "cpuset": write_cpu_list(cpus - kept), "cpus": f"{QUOTA_SHARE * len(cpus):g}"}


def with_limit(case: Case, key: str, value: str) -> Case:
    neighbour = Neighbour.parse(case.neighbour)
    limited = str(replace(neighbour, limits={**neighbour.limits, key: value}))
    return replace(case, name=case.name.removesuffix(case.neighbour) + limited, neighbour=limited)
