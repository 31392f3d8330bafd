"""How much a run measured, and where and when."""

import re
from collections import Counter

from tare_analysis.report.engine_versions import describe_engines
from tare_analysis.results import Results, list_answers
from tare_analysis.sizing import list_steps
from tare_analysis.wording import counted


def describe_effort(results: Results) -> str:
    origin, request = results.header.imported, results.request
    if origin:
        scale = "" if request.scale == "imported" else f", measured at {request.scale} scale"
        return f"{counted(len(results.samples), 'value')} from {origin.file}{scale}."
    if request.sizing:
        steps = [step for answer in list_answers(results.whole) for step in list_steps(results, answer)]
        return f"A search of {counted(len(steps), 'step')}." if steps else "A search."
    # After the pilot, a benchmark may sit out some rounds and take part in later ones.
    measured = {(sample.benchmark, sample.round) for sample in results.measurements}
    counts = Counter(benchmark for benchmark, _ in measured).values()
    fewest, most = min(counts, default=0), max(counts, default=0)
    rounds = counted(most, "round") if fewest == most else f"{fewest} to {most} rounds"
    study = "" if request.workloads or request.study == request.scale else f" of the study {request.study}"
    aim = f", aiming at ±{request.stop.precision:g}%" if request.stop.precision else ""
    return f"{rounds}{study} at {request.scale} scale{aim}. {describe_engines(results.journal)}".strip()


def describe_setting(results: Results) -> str:
    header, machine = results.header, results.header.machine
    if header.imported:
        return ""
    era = f" Tools and engines are from the era {header.request.era}." if header.request.era else ""
    hardware = f"{machine.cpu}, {machine.cpus} CPUs, {machine.memory_gib} GiB, Linux {machine.kernel}"
    started = re.sub(r"T(\d\d:\d\d):\d\d\+00:00", r" at \1 UTC", header.started)
    return f"{hardware}. Started {started}.{era}"
