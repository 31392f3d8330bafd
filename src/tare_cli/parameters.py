"""Checks the parameters that a study sets, and estimates how long a benchmark then takes."""

import math
import re
from collections.abc import Mapping
from typing import Any

from tare_cli.toml_file import naming, require_type
from tare_model.errors import UsageError, require_known
from tare_runner.needs import sizes


def settable(definition: Mapping[str, Any], scale: str) -> dict[str, float]:
    """The numbers that the command names, with their defaults, and the estimate of its time."""
    found = {}
    for name, value in definition["scales"][scale].items():
        if isinstance(value, str):
            value = float(value) if re.fullmatch(r"[\d.]+", value) else sizes().get(value.removeprefix("$"))
        if type(value) in (int, float) and name in definition["parameters"]:
            found[name] = value
    return found | {"seconds": float(definition["scales"][scale]["seconds"])}


def checked(definition: Mapping[str, Any], scale: str, given: Mapping[str, Any]) -> dict[str, Any]:
    defaults = settable(definition, scale)
    for name, value in given.items():
        with naming(f"at {scale} scale"):
            require_known("parameter", name, defaults)
        require_type(name, value, type(defaults[name]))
        # Zero means "none" only to the tools whose own scales use it.
        none = any(one.get(name) == 0 for one in definition["scales"].values())
        # With no time, something else must end the run.
        least = "0 or more" if none and (name != "time" or any(given.values())) else "above 0"
        if not (0 < value < 1e15 or (value == 0 and least == "0 or more")):
            raise UsageError(f"{name} must be {least} and below 1e15, and is {value}")
    # More of anything may take longer, and the time limit follows from this.
    ratios = {name: value / defaults[name] for name, value in given.items() if defaults[name] and value}
    growth = math.prod(ratio if name == "time" else max(ratio, 1) for name, ratio in ratios.items())
    return {"seconds": max(defaults["seconds"] * growth, given.get("time", 0)), **given}
