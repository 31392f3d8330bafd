"""Runs one benchmark through an agent, and turns what it printed into values or a cause."""

import itertools
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tare_runner.channel import Broken, Channel, gist
from tare_runner.manifest import Benchmark, fill, unknown_names
from tare_runner.parsers import Metrics, ParseError, extras, parse

MOST_GROWTH_STEPS = 8


@dataclass(frozen=True)
class Measurement:
    output: str
    # The tool's time, with its preparation.
    seconds: float
    values: Metrics = field(default_factory=dict)
    # Why some metrics, or all, have no value.
    cause: str = ""
    extras: dict[str, Any] = field(default_factory=dict)
    # The platform cannot take another benchmark.
    broken: bool = False
    # The tool ran to its end.
    completed: bool = False


def time_limit(expected: float) -> float:
    """Generous, since a Pi on an SD card is far slower than the estimates."""
    return 120 + 20 * expected


def score(benchmark: Benchmark, output: str) -> tuple[Metrics, str, dict[str, Any]]:
    try:
        parsed, more = parse(benchmark.tool, output), extras(benchmark.tool, output)
    except ParseError as error:
        return {}, str(error), {}
    # No ratio can be formed with zero.
    values = {name: parsed[name] for name in benchmark.metrics if parsed.get(name, 0) > 0}
    missing = ", ".join(name for name in benchmark.metrics if name not in values)
    cause = missing and f"{benchmark.tool} gave no score for {missing}: it was zero, too fast to time, or absent"
    return values, cause, more


def measure(
    channel: Channel, benchmark: Benchmark, values: Mapping[str, object], folder: str | None, limit: float
) -> Measurement:
    """Runs in an emptied `folder`, or with the agent's own path and environment when there is none."""
    values = {**values, **benchmark.parameters}
    if unknown := unknown_names(itertools.chain(benchmark.command, *benchmark.prepare), values):
        return Measurement("", 0, cause=f"its command names ${unknown[0]}, which is no parameter. A dollar sign is $$")
    within = ["within", folder] if folder else []
    steps = [[*within, *fill(step, values)] for step in [*benchmark.prepare, benchmark.command]]
    if folder:
        steps.insert(0, ["renew", folder])
        if benchmark.disk:
            if benchmark.prepare:
                steps.insert(-1, ["sync", "-f", folder])
            # The next tool, whichever it is, must not pay for this one's writes.
            steps.append(["renew", folder])
    tool = len(steps) - 1 - bool(folder and benchmark.disk)

    output, started = "", time.monotonic()
    for number, step in enumerate(steps):
        try:
            # A short limit for the tool must not cut off the flushing of what others have written.
            outcome = channel.job(step, limit if number == tool else max(limit, time_limit(benchmark.seconds)))
        except Broken as error:
            cause = error.cause if error.status is None else f"{error.cause}: {gist(error.output, 1) or 'no output'}"
            return Measurement(output + error.output, time.monotonic() - started, cause=cause, broken=True)
        if outcome.status:
            who = benchmark.tool if number == tool else "preparing" if number < tool else "clearing up"
            cause = f"{who} ended with status {outcome.status}: {gist(outcome.output) or 'no output'}"
            return Measurement(output + outcome.output, time.monotonic() - started, cause=cause)
        if number == tool:
            output = outcome.output
    return Measurement(output, time.monotonic() - started, *score(benchmark, output), completed=True)


def calibrate(
    channel: Channel, benchmark: Benchmark, values: Mapping[str, object], folder: str, limit: float
) -> Benchmark:
    """Grows the parameter that `grow` names until the tool can time every metric, and one step more for margin."""
    name = benchmark.parameters["grow"]
    for _ in range(MOST_GROWTH_STEPS):
        result = measure(channel, benchmark, values, folder, limit)
        if not result.completed:
            break
        benchmark = replace(
            benchmark, parameters=benchmark.parameters | {name: math.ceil(benchmark.parameters[name] * 1.5)}
        )
        if not result.cause:
            break
    return benchmark
