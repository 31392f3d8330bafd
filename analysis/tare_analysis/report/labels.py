"""The labels that an exported table or figure carries, since it will be read without the report around it."""

from tare_analysis.report.answer.names import name_platform
from tare_analysis.results import Results


def describe_scale(results: Results) -> str:
    scale, origin = results.request.scale, results.header.imported
    if origin and scale == "imported":
        return f"Imported from {origin.file}, at an unknown scale."
    if scale == "smoke":
        return f"Measured on {results.host} at smoke scale, which is too short to compare."
    return f"Measured on {results.host} at {scale} scale."


def list_labels(results: Results, text: str = "") -> list[str]:
    """Return the scale, the platforms that were emulated or not stock, and the stand-ins that the text names."""
    labels = [describe_scale(results)]
    if results.emulated_cases:
        labels.append(f"Emulated, and so not hardware performance: {', '.join(results.emulated_cases)}.")
    if unusual := dict.fromkeys(name_platform(results, case) for case in results.journal.missing_mechanisms):
        labels.append(f"Not stock on this machine: {', '.join(unusual)}.")
    if saturated := sorted({benchmark for _, benchmark in results.measured.saturated}):
        labels.append(f"A saturated load generator may hide a cost in {', '.join(saturated)}.")
    named = (name for name in results.request.benchmarks if results.stand_in(name) and name in text)
    return labels + [f"{name} is a stand-in for {results.stand_in(name)}." for name in named]
