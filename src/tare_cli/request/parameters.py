"""Checks the parameters that a study sets, and estimates how long a benchmark then takes."""

import re
from collections.abc import Mapping

from tare_cli.toml_file import require_type
from tare_cli.workload.http import MOST_RATE
from tare_model.benchmark import Benchmark, Parameters, estimate_seconds
from tare_model.errors import UsageError, errors_in, require_known
from tare_model.study import Study, merge_parameters


def resolve_parameters(
    study: Study, definitions: Mapping[str, Benchmark], scale: str, sizes: Mapping[str, int]
) -> dict[str, Parameters]:
    """Return what the study sets at this scale, by benchmark. `sizes` are the machine's, which a default may name."""
    of_paper = study.at_paper_scale.parameters if scale == "paper" else {}
    resolved = {}
    for name, overrides in merge_parameters(of_paper, study.parameters).items():
        defaults = settable_parameters(definitions[name], scale, sizes)
        with errors_in(f"parameters of {name}"):
            for key, value in overrides.items():
                with errors_in(f"at {scale} scale"):
                    require_known("parameter", key, defaults)
                require_type(key, value, type(defaults[key]))
                require_in_range(key, definitions[name], overrides)
        resolved[name] = {"seconds": estimate_seconds(defaults, overrides), **overrides}
    return resolved


def settable_parameters(benchmark: Benchmark, scale: str, sizes: Mapping[str, int]) -> dict[str, float]:
    """Return the defaults of the numbers that the command names, and the estimate of its time."""
    defaults = {}
    for name, value in benchmark.scales[scale].items():
        if isinstance(value, str):
            value = float(value) if re.fullmatch(r"[\d.]+", value) else sizes.get(value.removeprefix("$"))
        if type(value) in (int, float) and name in benchmark.parameter_names:
            defaults[name] = value
    return defaults | {"seconds": float(benchmark.scales[scale]["seconds"])}


def require_in_range(name: str, benchmark: Benchmark, overrides: Parameters) -> None:
    # Zero means "none" only to the tools whose own scales use it. With no time, something else must end the run.
    may_be_zero = any(scale.get(name) == 0 for scale in benchmark.scales.values())
    may_be_zero = may_be_zero and (name != "time" or any(overrides.values()))
    value = overrides[name]
    if name == "rate" and benchmark.is_service and value > MOST_RATE:
        raise UsageError(f"rate must be at most {MOST_RATE:,}, and is {value}")
    if not (0 < value < 1e15 or (value == 0 and may_be_zero)):
        raise UsageError(f"{name} must be {'0 or more' if may_be_zero else 'above 0'} and below 1e15, and is {value}")
