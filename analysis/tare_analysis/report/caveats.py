"""What a reader must know about a run before trusting its figures."""

from collections.abc import Iterator

from tare_analysis.report.answer.costs import compares_platforms
from tare_analysis.report.answer.names import name_platform
from tare_analysis.report.interval_caveats import describe_intervals
from tare_analysis.report.trust import conditions
from tare_analysis.results import Results, native_machine
from tare_analysis.summary import Row
from tare_analysis.wording import join_with_and, listed
from tare_model.compose import LIMITS, describe_differences, wants_limits
from tare_model.entries import Launch, Resume, Sample, ScheduleNote
from tare_model.intervals import Verdict

# A quota lets a platform that was idle run freely for up to 0.1 s, which is over a tenth of a run this short.
SHORT_UNDER_QUOTA = 1


def describe_missing_mechanisms(results: Results) -> Iterator[str]:
    platforms: dict[str, dict[str, None]] = {}
    lacking, asked = results.journal.missing_mechanisms, [case.name for case in results.request.cases]
    for case, missing in lacking.items():
        # An explanation's variants lack what their platform does.
        if results.request.explain and case not in asked and missing in map(lacking.get, asked):
            continue
        platforms.setdefault(join_with_and(missing), {})[name_platform(results, case)] = None
    if platforms:
        clauses = "; ".join(f"{join_with_and([*names])} ran without {missing}" for missing, names in platforms.items())
        yield f"Not stock on this machine: {clauses}."


def describe_dropped_limits(results: Results) -> Iterator[str]:
    services = results.request.workload.compose if results.request.workload else []
    if not any(name in service.limits for service in services for name in LIMITS):
        return
    engines = results.header.manifest.engines
    measured = {sample.case: results.cases[sample.case].platform for sample in results.measurements}
    innermost = {case: platform.stack(engines)[-1] for case, platform in measured.items() if platform.layers}
    if free := [name for name, engine in innermost.items() if engine.is_virtual_machine or not wants_limits(engine)]:
        yield f"The Compose file's limits on CPU and memory did not apply on {join_with_and(free)}."


def describe_changed_settings(results: Results) -> Iterator[str]:
    if results.request.workload and (services := results.request.workload.compose):
        asked = {case.name for case in results.request.cases}
        measured = {each.case: results.cases[each.case].platform for each in results.measurements if each.case in asked}
        yield from describe_differences(services, measured, results.header.manifest.engines)


def describe_short_runs_under_quota(results: Results) -> Iterator[str]:
    limits = {launch.case: launch.facts.get("cpu_limit", "none") for launch in results.journal.select(Launch)}
    short = [
        f"{results.title(sample.benchmark)} on {sample.case}"
        for sample in results.measurements
        if limits.get(sample.case, "none") != limits.get(results.cases[sample.case].reference, "none")
        and sample.seconds < SHORT_UNDER_QUOTA
    ]
    if short and results.request.scale != "smoke":
        yield f"A CPU quota costs more in sustained work than it did in the short runs of {listed(short)}."


def describe_tools_warnings(results: Results) -> Iterator[str]:
    places: dict[str, list[Sample]] = {}
    for sample in results.measurements:
        for text in sample.warnings:
            places.setdefault(text, []).append(sample)
    for text, samples in places.items():
        benchmarks = listed(results.title(sample.benchmark) for sample in samples)
        yield f"In {benchmarks} on {listed(sample.case for sample in samples)}, {text}."


def list_grave_warnings(results: Results) -> Iterator[str]:
    """Yield what keeps the figures from meaning what they seem to."""
    if results.request.scale == "smoke":
        yield "Smoke scale only shows that things work. Its figures are too short to compare."
    if emulated := results.emulated_cases:
        yield f"The figures of {', '.join(emulated)} are emulated. They are not hardware performance."
    yield from describe_tools_warnings(results)
    yield from describe_dropped_limits(results)
    yield from describe_changed_settings(results)
    yield from describe_missing_mechanisms(results)
    yield from describe_short_runs_under_quota(results)
    if not results.journal.finished:
        yield "This run is unfinished. `tare resume` completes it."
    if results.absent_machines:
        yield f"There are no results yet from {', '.join(results.absent_machines)}."
    if results.header.imported:
        yield from results.header.imported.notes
    yield from conditions.list_warnings(results)


def describe_link(results: Results, rows: list[Row]) -> Iterator[str]:
    if peer := results.request.machines.peer:
        yield f"The network tests crossed a real link, to {peer.destination}."
        return
    compared = [row for row in rows if row.n and not row.is_control and compares_platforms(results, row)]
    crossing = [row for row in compared if results.definition(row.benchmark).peer]
    # Where the network shows no cost, a real link would show none either.
    if any(row.verdict == Verdict.SLOWER for row in crossing):
        yield "The network is a virtual link with almost no delay of its own, so a real one would show smaller costs."


def describe_machines(results: Results, rows: list[Row]) -> Iterator[str]:
    header, vm, baseline = results.header, results.request.machines.vm, results.request.machines.baseline
    if baseline:
        launched = {case.name for case in results.request.select_launched(results.cases.values())}
        apart = ", ".join(dict.fromkeys(row.case for row in rows if row.n and row.case in launched))
        yield (
            f"{apart or 'The platforms'} could not be interleaved with native, which is borrowed from the run of "
            f"{baseline.started}. So the intervals between them are unpaired (Welch's), and whatever else changed "
            "between the two runs counts as cost."
        )
    guest_cpu, native_cpu = (vm.machine if vm and vm.machine else header.machine).cpu, native_machine(header).cpu
    if guest_cpu != native_cpu:
        yield f"Native ran on '{native_cpu}', and the guest sees '{guest_cpu}'. Make sure that these are one machine."
    if results.compares_platforms and native_machine(header).virtual and not native_machine(header).emulated:
        yield "This machine is itself a virtual machine, so native is not bare metal."
    if header.other_runs or any(resume.other_runs for resume in results.journal.select(Resume)):
        yield "Another run of Tare was using this machine when this one started."


def describe_import(results: Results) -> Iterator[str]:
    if (origin := results.header.imported) and not origin.unpaired:
        yield "These values were imported. The intervals hold if each round started every platform afresh, in turn."


def list_warnings(results: Results, rows: list[Row]) -> Iterator[str]:
    yield from describe_link(results, rows)
    yield from dict.fromkeys(note.text for note in results.journal.select(ScheduleNote))
    yield from describe_machines(results, rows)
    yield from describe_intervals(results, rows)
    kinds = [type(entry) for entry in results.journal.entries]
    # With slices, an open round is measured again as a whole.
    if not results.request.is_sliced and Resume in kinds and Sample in kinds[kinds.index(Resume) :]:
        yield "This run was resumed, so a round may pair values taken far apart."
    if results.problems["cause"].str.startswith("hung").any():
        yield "If a tool was only slow, `tare resume` with a longer --timeout tries it again."


def list_problems(results: Results) -> Iterator[str]:
    """Yield each cause once, with where it applied. Failures come before skips."""
    groups = results.problems.groupby(["status", "cause", "remedy"], sort=False)
    for (status, cause, remedy), rows in sorted(groups, key=lambda group: bool(group[0][0] == Verdict.SKIPPED)):
        platforms = ", ".join(rows["case"].unique())
        benchmarks = ", ".join(map(results.title, rows["benchmark"].unique()))
        if status == Verdict.SKIPPED and rows["benchmark"].nunique() == len(results.request.benchmarks):
            yield f"skipped {platforms}: {cause}. {remedy}"
        elif status == Verdict.SKIPPED:
            yield f"skipped {benchmarks} on {platforms}: {cause}. {remedy}"
        else:
            rounds = ", ".join(map(str, sorted(set(rows["round"]))))
            word = "failed" if status == Verdict.FAILED else "no value of"
            yield f"{word} {benchmarks} on {platforms}, round {rounds}: {cause}" + (f". {remedy}" if remedy else "")
