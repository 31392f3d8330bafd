"""The labels that an exported table or figure carries, since it will be read without the report around it."""

from collections.abc import Collection

from tare_analysis.report.answer.names import name_platform, name_workload
from tare_analysis.results import Results


def describe_scale(results: Results) -> str:
    scale, origin = results.request.scale, results.header.imported
    if origin and scale == "imported":
        return f"Imported from {origin.file}, at an unknown scale."
    if scale == "smoke":
        return f"Measured on {results.host} at smoke scale, which is too short to compare."
    return f"Measured on {results.host} at {scale} scale."


def list_labels(results: Results, text: str = "", shown: Collection[str] = ()) -> list[str]:
    """Return the workload, the scale, what was emulated or not stock, and the stand-ins that the text names.

    If a figure has only the cases in `shown`, nothing is said of the others.
    """
    labels, shown = [describe_scale(results)], shown or results.whole.cases
    labels[:0] = [f"Workload: {name_workload(results)}"] if results.request.workloads else []
    if emulated := [case for case in results.emulated_cases if case in shown]:
        labels.append(f"Emulated, and so not hardware performance: {', '.join(emulated)}.")
    lacking = (case for case in results.journal.missing_mechanisms if case in shown)
    if unusual := dict.fromkeys(name_platform(results, case) for case in lacking):
        labels.append(f"Not stock on this machine: {', '.join(unusual)}.")
    if saturated := sorted({benchmark for case, benchmark in results.measured.saturated if case in shown}):
        labels.append(f"A saturated load generator may hide a cost in {', '.join(saturated)}.")
    named = (name for name in results.request.benchmarks if results.stand_in(name) and name in text)
    return labels + [f"{name} is a stand-in for {results.stand_in(name)}." for name in named]
