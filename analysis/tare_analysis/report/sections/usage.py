"""CPU, memory and energy while the benchmarks ran."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tare_analysis.numerals import amount
from tare_analysis.report.figures.drawing import BLUE, INK, ORANGE, WIDTH, YELLOW, Axis, Drawing, Line
from tare_analysis.report.sections.energy import build_block as compare_energy
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_model.entries import Sample, Usage

Values = NDArray[np.float64]
COLUMNS = {
    "host_cpu": "Host CPU, %",
    "platform_cpu": "Platform CPU, %",
    "steal": "Steal, %",
    "iowait": "I/O wait, %",
    "host_memory": "Host memory, MiB",
    "platform_memory": "Platform memory, MiB",
}
WAITS = {
    "throttled": "Throttled, s",
    "cpu": "Waiting for CPU, s",
    "memory": "Waiting for memory, s",
    "io": "Waiting for I/O, s",
}
KEY = {"host": INK, "platform": BLUE, "I/O wait": YELLOW, "steal": ORANGE}
PANELS = {
    "CPU, %": {"host_cpu": INK, "platform_cpu": BLUE, "iowait": YELLOW, "steal": ORANGE},
    COLUMNS["host_memory"]: {"host_memory": INK},
    COLUMNS["platform_memory"]: {"platform_memory": BLUE},
}
LEFT, PANEL, MOST_POINTS = 40, 72, 200


class Watched(NamedTuple):
    """A sample during which the machine was read."""

    sample: Sample
    usage: Usage


def watched(results: Results) -> list[Watched]:
    return [Watched(sample, sample.usage) for sample in results.measurements if sample.usage and sample.usage.series]


def steps(entries: Sequence[Watched], name: str) -> tuple[Values, Values]:
    """Each step's seconds and value, end to end. The value is NaN where it could not be read."""
    series = [entry.usage.series for entry in entries]
    seconds = [end - start for one in series for start, end in itertools.pairwise([0, *one["seconds"]])]
    values = [value for one in series for value in one.get(name, [math.nan] * len(one["seconds"]))]
    return np.array(seconds, dtype=float), np.array(values, dtype=float)


def statistics(entries: Sequence[Watched], name: str) -> tuple[float, float, float]:
    """Mean, standard deviation and maximum, with each step weighed by its length."""
    seconds, values = steps(entries, name)
    known = ~np.isnan(values) & (seconds > 0)
    if not known.any():
        return math.nan, math.nan, math.nan
    seconds, values = seconds[known], values[known]
    mean = np.average(values, weights=seconds)
    return float(mean), math.sqrt(np.average((values - mean) ** 2, weights=seconds)), float(values.max())


def steady_growth(mebibytes: Sequence[float], least_points: int) -> float:
    """How much memory grew, if it did so from each fifth of the time to the next. A ramp that levels off does not."""
    if len(mebibytes) < least_points:
        return 0
    levels = [float(np.median(part)) for part in np.array_split(mebibytes, 5)]
    growth = levels[-1] - levels[0]
    return growth if growth >= max(8, levels[0] / 50) and np.diff(levels).min() >= growth / 10 else 0


def timeline(case: str, entries: Sequence[Watched]) -> Drawing:
    ends = np.cumsum(steps(entries, "host_cpu")[0])
    across = Axis(0, float(ends[-1]) or 1, LEFT, WIDTH - 12)
    # What was not read gets no empty panel.
    panels = {
        title: colours
        for title, colours in PANELS.items()
        if not all(np.isnan(steps(entries, key)[1]).all() for key in colours)
    }
    shapes = list(across.across(len(panels) * PANEL, "seconds in benchmarks, with the rounds end to end"))
    # Where steps are joined, the highest stands for them all.
    starts = np.arange(0, len(ends), math.ceil(len(ends) / MOST_POINTS))
    edges = np.repeat([0, *np.maximum.reduceat(ends, starts)], 2)[1:-1]
    for place, (title, colours) in enumerate(panels.items()):
        heights = {colour: np.fmax.reduceat(steps(entries, key)[1], starts) for key, colour in colours.items()}
        lines = [Line(list(zip(edges, values.repeat(2), strict=True)), colour) for colour, values in heights.items()]
        shapes += Axis.holding(lines, PANEL * (place + 1), PANEL * place + 18).plot(across, title, lines)
    return Drawing(f"usage {case}", WIDTH, len(panels) * PANEL + 28, shapes).with_title(f"Readings of {case}", KEY)


def cell(entries: Sequence[Watched], name: str) -> str:
    mean, deviation, most = statistics(entries, name)
    digits = 0 if "memory" in name else 1
    return "" if math.isnan(mean) else f"{mean:.{digits}f} ± {deviation:.{digits}f}, max {most:.{digits}f}"


def energy(title: str, entries: Sequence[Watched]) -> list[list[str]]:
    lines = []
    for meter in dict.fromkeys(meter for entry in entries for meter in entry.usage.joules):
        read = [entry.usage for entry in entries if meter in entry.usage.joules]
        joules, seconds = sum(one.joules[meter] for one in read), sum(one.seconds for one in read)
        lines.append([title, meter, str(len(read)), amount(joules / len(read)), amount(joules / seconds)])
    return lines


def waiting(title: str, entries: Sequence[Watched]) -> list[str]:
    """Return a row of the mean seconds of a measurement, and of those in which it was held back."""
    # The platform's own cgroup says more than the machine's counters, which also see the other platforms.
    readings = [entry.sample.cgroup or entry.usage.stalls for entry in entries]
    columns = [[reading[name] for reading in readings if name in reading] for name in WAITS]
    means = [amount(float(np.mean(values))) if values else "" for values in columns]
    return [title, amount(float(np.mean([entry.usage.seconds for entry in entries]))), *means]


def block(results: Results, platform: str, entries: list[Watched]) -> Block:
    groups: dict[str, list[Watched]] = {}
    for entry in entries:
        groups.setdefault(results.title(entry.sample.benchmark), []).append(entry)
    lines = [[title, *(cell(some, name) for name in COLUMNS)] for title, some in ({"all": entries} | groups).items()]
    tables = [Table(f"usage {platform}", ["Benchmark", *COLUMNS.values()], "lrrrrrr", lines)]
    if any(entry.sample.cgroup or entry.usage.stalls for entry in entries):
        waits = [waiting(*item) for item in groups.items()]
        tables.append(Table(f"waits {platform}", ["Benchmark", "Measured, s", *WAITS.values()], "lrrrrr", waits))
    if metered := [line for item in groups.items() for line in energy(*item)]:
        headings = ["Benchmark", "Meter", "n", "Mean energy, J", "Mean power, W"]
        tables.append(Table(f"energy {platform}", headings, "llrrr", metered))
    heading = results.case_title(platform)
    return Block(heading, "", [timeline(platform, entries)], tables, folded=True)


def build_section(results: Results) -> Section:
    entries = watched(results)
    groups = {name: [one for one in entries if one.sample.case == name] for name in results.cases}
    usages = [entry.usage for entry in results.measurements if entry.usage]
    cost = 100 * sum(one.cost for one in usages) / (sum(one.seconds for one in usages) or 1)
    text = (
        "Mean ± standard deviation, and maximum, of readings about a second apart. CPU is in percent of all the host's "
        "CPUs. The platform is every process of its launch: engine, guest, tool and network peer. "
        + "The host's figures include the neighbour. " * bool(results.header.neighbours)
        + (
            "Energy is that of the whole meter, idle power included. "
            if any(one.joules for one in usages)
            else "This machine has no energy meter that could be read. "
        )
        + f"Taking the readings cost {cost:.2f}% of one core."
    )
    blocks = [block(results, name, some) for name, some in groups.items() if some]
    if comparison := compare_energy(results):
        blocks.insert(0, comparison)
    return Section("usage", "CPU, memory and energy", text, blocks)
