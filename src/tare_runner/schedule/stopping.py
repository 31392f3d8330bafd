"""Decides, after each round, which figures need another. docs/reference/method.md has the reasoning."""

import math
from collections.abc import Mapping

from tare_model.entries import Extension, Sample
from tare_model.journal import Journal
from tare_model.platform import CONTROL, Platform
from tare_model.request import Request
from tare_model.statistics import standard_deviation, t_95

# With no --precision, a figure is settled once its interval is within this many percent,
DEFAULT_PRECISION = 1.0
# or once its distance from the reference is this many times the interval's half-width.
CLEAR_DIFFERENCE = 5


def half_width(logs: Mapping[int, float], pilot: int) -> float:
    """Return the wider of the ordinary t interval of log ratios and Stein's, whose deviation is the pilot's."""
    stages = ([log for number, log in logs.items() if number <= pilot], list(logs.values()))
    widths = (t_95(len(stage) - 1) * standard_deviation(stage) for stage in stages if len(stage) > 1)
    return max(widths) / math.sqrt(len(logs))


def is_settled(logs: Mapping[int, float], request: Request) -> bool:
    width = half_width(logs, request.rounds)
    if request.precision:
        return width <= math.log1p(request.precision / 100)
    difference = abs(math.fsum(logs.values()) / len(logs))
    return width <= max(math.log1p(DEFAULT_PRECISION / 100), difference / CLEAR_DIFFERENCE)


def find_open_figures(request: Request, journal: Journal) -> set[tuple[str, Platform]]:
    """Return each benchmark and platform with an interval that is still too wide."""
    values: dict[tuple[str, str, Platform], dict[int, float]] = {}
    for sample in journal.select(Sample):
        for metric, value in sample.values.items():
            values.setdefault((sample.benchmark, metric, sample.platform), {})[sample.round] = value
    extensions, still_open = list(journal.select(Extension)), set()
    for (benchmark, metric, platform), by_round in values.items():
        reference = values.get((benchmark, metric, request.reference_platform), {})
        logs = {
            number: math.log(value / reference[number]) for number, value in by_round.items() if number in reference
        }
        # More rounds would not help what mostly fails.
        planned = request.rounds + sum(extension.includes(platform, benchmark) for extension in extensions)
        if (
            platform != request.reference_platform
            and len(logs) >= max(2, planned / 2)
            and not is_settled(logs, request)
        ):
            still_open.add((benchmark, platform))
    return still_open


def plan_extension(request: Request, journal: Journal, number: int) -> Extension:
    """Return what a round after the pilot should measure. It has no benchmarks if all is settled."""
    still_open = find_open_figures(request, journal)
    if request.precision:
        names = {benchmark for benchmark, _ in still_open}
        return Extension(round=number, benchmarks=[name for name in request.benchmarks if name in names])
    # The control is there to show the noise. Nobody waits for its answer, unless it is all that is compared.
    compared = [platform for platform in request.platforms if platform != CONTROL or len(request.platforms) == 2]
    platforms = {
        name: [request.reference_platform, *unsettled]
        for name in request.benchmarks
        if (unsettled := [platform for platform in compared if (name, platform) in still_open])
    }
    return Extension(round=number, benchmarks=list(platforms), platforms=platforms)
