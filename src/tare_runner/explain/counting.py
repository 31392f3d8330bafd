"""Counts what each benchmark does in a case. It has launches of its own, after every timed value is in."""

import functools
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tare_model.benchmark import Fixed, ScaledBenchmark
from tare_model.case import Case
from tare_model.entries import Sample
from tare_model.explain_entries import Counts
from tare_model.gains import last_remedies
from tare_model.switches import list_explained
from tare_runner.explain.counter_output import NotCounted, parse_trace, parse_usage, split_output
from tare_runner.explain.side_launch import DidNotStart, side_launch
from tare_runner.machine.counters import MachineCounters
from tare_runner.measure import StepFailed, Trial
from tare_runner.sandbox.channel import PlatformBroken
from tare_runner.schedule.conductor import Conductor
from tare_runner.schedule.launcher import RunningCase
from tare_runner.scoring import score

COUNTER = "tare-count"
# Slices are counted for about this long.
COUNTING_SECONDS = 0.5
# Tracing can slow a program a hundredfold, so strace lets go after this long.
TRACING_SECONDS = 2
PROCESSES, CALLS = "processes", "system_calls"


def behind(trial: Trial, mode: str, *before: str) -> Trial:
    """Return the trial with the counter before its tool."""
    definition = trial.benchmark.definition
    command = [*before, COUNTER, mode, "served" if definition.port else "alone", *definition.command]
    benchmark = replace(trial.benchmark, definition=replace(definition, command=command))
    return replace(trial, benchmark=benchmark, outputs=[], limit=trial.limit + TRACING_SECONDS)


def has_counter(conductor: Conductor) -> bool:
    return Path(conductor.sandbox.manifest.program(COUNTER)).exists()


def find_why_not_inside(conductor: Conductor, trial: Trial) -> str:
    if not trial.folder:
        return "this benchmark starts the engine itself, whose daemons do part of the work"
    if not has_counter(conductor):
        return "this installation has no counter"
    return ""


def average(runs: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Return the mean of what every run has."""
    return {name: statistics.fmean(run[name] for run in runs) for name in runs[0] if all(name in run for run in runs)}


def count_usage(conductor: Conductor, trial: Trial, counts: Counts) -> Counts:
    benchmark, reason = trial.benchmark, find_why_not_inside(conductor, trial)
    machine, counted = MachineCounters(conductor.sandbox.workspace.path), trial if reason else behind(trial, "usage")
    trial.prepare()
    # The first slice of a launch also fills caches, which the timed ones share among many.
    if benchmark.turns > 1:
        trial.run_slice()
        trial.outputs.clear()
    runs, until = 0, trial.clock() + COUNTING_SECONDS
    while not runs or (runs < benchmark.turns and trial.clock() < until):
        with machine.counting():
            counted.run_tool()
        counted.tidy()
        runs += 1
    trial.clear_up()
    counters, outputs = {name: total / runs for name, total in machine.totals().items()}, counted.outputs
    try:
        if not reason:
            parts = list(map(split_output, outputs))
            outputs = [own for own, _ in parts]
            counters |= average([parse_usage(text) for _, text in parts])
    except NotCounted as error:
        reason = str(error)
    values = average([score(benchmark, output, 0).values for output in outputs])
    uncounted = counts.uncounted | machine.uncounted | ({PROCESSES: reason} if reason else {})
    return replace(counts, runs=runs, counters=counters, values=values, uncounted=uncounted)


def trace_calls(conductor: Conductor, trial: Trial, counts: Counts) -> Counts:
    if reason := find_why_not_inside(conductor, trial):
        raise NotCounted(reason)
    trial.prepare()
    (traced := behind(trial, str(TRACING_SECONDS))).run_tool()
    trial.clear_up()
    calls, is_whole = parse_trace(split_output(traced.outputs[0])[1])
    return replace(counts, system_calls=calls, traced_seconds=0 if is_whole else TRACING_SECONDS)


Step = Callable[[Conductor, Trial, Counts], Counts]
STEPS: dict[str, Step] = {PROCESSES: count_usage, CALLS: trace_calls}


def take_step(
    conductor: Conductor, running: RunningCase, name: str, benchmark: ScaledBenchmark, counts: Counts
) -> Counts:
    """What fails is named in the counts. Only a platform that no longer answers raises an error."""
    trial = running.make_trial(benchmark.name, conductor.request.method.timeout)
    try:
        return STEPS[name](conductor, trial, counts)
    except StepFailed as failure:
        if trial.failed(failure).broken:
            raise PlatformBroken(failure.cause, failure.output) from None
        return replace(counts, uncounted=counts.uncounted | {name: failure.cause})
    except NotCounted as error:
        return replace(counts, uncounted=counts.uncounted | {name: str(error)})


def runs_for_fixed_time(benchmark: ScaledBenchmark) -> bool:
    slices = benchmark.definition.slices
    return slices.fixed == Fixed.TIME if slices and benchmark.turns else bool(benchmark.parameters.get("time"))


def count_case(conductor: Conductor, case: Case, benchmarks: Sequence[ScaledBenchmark]) -> list[Counts]:
    begin = functools.partial(Counts, case=case.name)
    counts = {each.name: begin(benchmark=each.name, is_timed=runs_for_fixed_time(each)) for each in benchmarks}
    # A command that is not sliced may run only once in each fresh start.
    is_once_only = any(each.definition.is_users_own and not each.turns for each in benchmarks)
    for names in [[name] for name in STEPS] if is_once_only else [list(STEPS)]:
        waiting = [(name, benchmark) for benchmark in benchmarks for name in names]
        try:
            with side_launch(conductor, case, benchmarks) as running:
                while waiting:
                    name, benchmark = waiting[0]
                    counts[benchmark.name] = take_step(conductor, running, name, benchmark, counts[benchmark.name])
                    waiting.pop(0)
        except (DidNotStart, PlatformBroken) as error:
            for name, benchmark in waiting:
                lacking = counts[benchmark.name]
                counts[benchmark.name] = replace(lacking, uncounted=lacking.uncounted | {name: str(error)})
    return list(counts.values())


def gather_evidence(conductor: Conductor) -> None:
    """Count in each case that is explained, in its reference, and with each remedy."""
    journal, explained = conductor.ledger.journal, list_explained(conductor.request.cases)
    names = [name for case in explained for name in (case.reference, case.name)]
    wanted = {(sample.case, sample.benchmark) for sample in journal.select(Sample) if sample.case in names}
    for remedy in plan.remedies if (plan := last_remedies(journal)) else []:
        names.append(remedy.remedied if remedy.remedied in journal.cases else remedy.fresh)
        wanted.add((names[-1], remedy.benchmark))
    wanted -= {(counts.case, counts.benchmark) for counts in journal.select(Counts)}
    paced = conductor.pacer.pace_benchmarks()
    for case in map(journal.cases.__getitem__, dict.fromkeys(names)):
        if benchmarks := [each for each in paced if each.work == case.work and (case.name, each.name) in wanted]:
            conductor.ledger.say(f"counting on {case.name}")
            conductor.ledger.writer.append(*count_case(conductor, case, benchmarks))
