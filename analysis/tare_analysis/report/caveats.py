"""What a reader must know about a run before trusting its figures."""

import math
from collections.abc import Iterator

from tare_analysis.report.trust import conditions
from tare_analysis.results import Results, native_machine
from tare_analysis.stats.intervals import Verdict
from tare_analysis.summary import Row
from tare_analysis.wording import listed
from tare_model.entries import Resume, Sample
from tare_model.platform import NATIVE


def looks_tied(row: Row) -> bool:
    """No width at all, or too little to print from fewer than six rounds, the least at which a sign test holds 95%."""
    return math.isclose(row.ci_low, row.ci_high, rel_tol=1e-3 if row.n < 6 else 1e-9)


def places(results: Results, rows: list[Row]) -> str:
    return listed(f"{results.title(row.benchmark, row.metric)} on {row.platform}" for row in rows)


def warnings(results: Results, rows: list[Row]) -> Iterator[str]:
    if results.header.imported:
        yield "These values were imported. The intervals hold if each round started every platform afresh, in turn."
        yield from results.header.imported.notes
    if results.absent_machines:
        yield f"There are no results yet from {', '.join(results.absent_machines)}."
    if peer := results.request.peer:
        yield f"The network tests crossed a real link, to {peer.destination}."
    if not results.journal.finished:
        yield "This run is unfinished. `tare resume` completes it."
    if emulated := [platform for platform in results.request.platforms if results.is_emulated(platform)]:
        yield f"The figures of {', '.join(emulated)} are emulated. They are not hardware performance."
    yield from conditions.warnings(results)
    if baseline := results.request.baseline:
        apart = ", ".join(dict.fromkeys(row.platform for row in rows if row.n and results.is_unpaired(row.platform)))
        yield (
            f"{apart or 'The platforms'} could not be interleaved with native, which is borrowed from the run of "
            f"{baseline.started}. So the intervals are unpaired (Welch's), and whatever else changed between the "
            "two runs counts as cost."
        )
    vm = results.request.vm
    if vm or baseline:
        ours, theirs = (
            (vm.machine if vm and vm.machine else results.header.machine).cpu,
            native_machine(results.header).cpu,
        )
        if ours != theirs:
            yield f"Native ran on '{theirs}', and the guest sees '{ours}'. Make sure that these are one machine."
    if native_machine(results.header).virtual and not results.is_emulated(NATIVE):
        yield "This machine is itself a virtual machine, so native is not bare metal."
    if results.request.scale == "smoke":
        yield "Smoke scale only shows that things work. Its figures are too short to compare."
    if results.request.rounds < 2:
        yield "One round gives no interval. Use --rounds."
    judged = [row for row in rows if not math.isnan(row.ci_low) and row.verdict != Verdict.EMULATED]
    if len(judged) >= 40:
        yield (
            f"Each of these {len(judged)} intervals is at 95%. If nothing differed, about {len(judged) // 20} would "
            "still say slower or faster."
        )
    if tied := [row for row in judged if looks_tied(row)]:
        where = places(results, tied)
        yield (
            f"Every round gave nearly the same ratio for {where}. Rounded values do that, and so does chance in a "
            "few rounds, so the interval may be too narrow. Use more --rounds."
        )
    if results.header.other_runs or any(entry.other_runs for entry in results.journal.select(Resume)):
        yield "Another run of Tare was using this machine when this one started."
    kinds = [type(entry) for entry in results.journal.entries]
    if Resume in kinds and Sample in kinds[kinds.index(Resume) :]:
        yield "This run was resumed, so a round may pair values taken far apart."
    if results.problems["cause"].str.startswith("hung").any():
        yield "If a tool was only slow, `tare resume` with a longer --timeout tries it again."
    if unpaired := [row for row in rows if row.n and math.isnan(row.relative)]:
        where = places(results, unpaired)
        yield f"Native has no value of the same round to compare with, for {where}."
    if precision := results.request.precision:
        # A hair's allowance for the runner's own t quantile.
        wide = [row for row in rows if row.ci_high > row.relative * (1 + precision / 100) * (1 + 1e-9)]
        if wide and results.journal.finished:
            where = listed(results.title(row.benchmark) for row in wide)
            yield f"±{precision:g}% was not reached for {where}. `tare resume` with a larger --budget adds rounds."


def problems(results: Results) -> Iterator[str]:
    """Each cause once, with where it applied."""
    for (status, cause, remedy), rows in results.problems.groupby(["status", "cause", "remedy"], sort=False):
        platforms = ", ".join(rows["platform"].unique())
        benchmarks = ", ".join(map(results.title, rows["benchmark"].unique()))
        if status == Verdict.SKIPPED and rows["benchmark"].nunique() == len(results.request.benchmarks):
            yield f"skipped {platforms}: {cause}. {remedy}"
        elif status == Verdict.SKIPPED:
            yield f"skipped {benchmarks} on {platforms}: {cause}. {remedy}"
        else:
            rounds = ", ".join(map(str, sorted(set(rows["round"]))))
            yield f"failed {benchmarks} on {platforms}, round {rounds}: {cause}"
