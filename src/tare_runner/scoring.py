"""Turns what one run of a tool printed into values, or a cause."""

import functools
from dataclasses import dataclass, field, replace
from typing import Any

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import NeighbourWork, Usage
from tare_runner.conversion import keep_to_units, take_readings
from tare_runner.own_output import read_own_output
from tare_runner.parsers import Metrics, ParseError, apply, extras, parse


@dataclass(frozen=True)
class Measurement:
    output: str
    # The tool's time, with its preparation.
    seconds: float
    values: Metrics = field(default_factory=dict)
    # Why some metrics, or all, have no value, and the exit status of a step that failed.
    cause: str = ""
    status: int = 0
    # What the parser gave beside the score: `distributions`, `details`, `timeline` and `warnings`.
    extras: dict[str, Any] = field(default_factory=dict)
    # The platform cannot take another benchmark.
    broken: bool = False
    # The tool ran to its end.
    completed: bool = False
    usage: Usage | None = None
    cgroup: dict[str, float] = field(default_factory=dict)
    neighbour: NeighbourWork | None = None
    slices: int = 0
    # How long a user's command itself ran, without the time that it took to reach its platform, and its CPU time.
    stopwatch_seconds: float = 0
    cpu_seconds: float = 0

    def in_units(self, benchmark: ScaledBenchmark, first_units: dict[str, str]) -> "Measurement":
        """Return it in the units that the tool printed first, or as a failure if it cannot be given in them."""
        try:
            values, more = keep_to_units(self.values, self.extras, benchmark.metrics, first_units)
        except ParseError as error:
            return replace(self, values={}, extras={}, cause=str(error))
        return replace(self, values=values, extras=more)


def score(benchmark: ScaledBenchmark, output: str, seconds: float) -> Measurement:
    definition, tool, result = benchmark.definition, benchmark.definition.tool, Measurement(output, seconds)
    try:
        if definition.is_users_own:
            timed, parsed, more = apply(tool, functools.partial(read_own_output, definition), output)
            result = replace(result, stopwatch_seconds=timed.seconds, cpu_seconds=timed.cpu_seconds)
        else:
            parsed, more = parse(tool, output), extras(tool, output)
        scored = {
            name: parsed[name]
            for name, metric in benchmark.metrics.items()
            if name in parsed and (parsed[name] > 0 or metric.may_be_zero)
        }
        values, more = take_readings(scored, more, benchmark.metrics)
    except ParseError as error:
        return replace(result, cause=str(error), completed=True)
    missing = ", ".join(name for name in benchmark.metrics if name not in values)
    cause = missing and f"{tool} gave no score for {missing}: it was zero, too fast to time, or absent"
    return replace(result, values=values, cause=cause, extras=more, completed=True)
