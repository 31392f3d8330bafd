"""The labels that an exported table or figure carries, since it will be read without the report around it."""

from tare_analysis.results import Results


def describe_scale(results: Results) -> str:
    scale, origin = results.request.scale, results.header.imported
    if origin and scale == "imported":
        return f"Imported from {origin.file}, at an unknown scale."
    if scale == "smoke":
        return f"Measured on {results.host} at smoke scale, which is too short to compare."
    return f"Measured on {results.host} at {scale} scale."


def list_labels(results: Results, benchmarks: list[str]) -> list[str]:
    """Return the run's scale and emulation, and which of these benchmarks are stand-ins."""
    labels = [describe_scale(results)]
    if emulated := [platform for platform in results.request.platforms if results.is_emulated(platform)]:
        labels.append(f"Not hardware performance, since emulated: {', '.join(emulated)}.")
    labels += [f"{name} is a stand-in for {results.stand_in(name)}." for name in benchmarks if results.stand_in(name)]
    return labels
