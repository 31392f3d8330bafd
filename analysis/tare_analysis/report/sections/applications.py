"""Applications of several processes: when each module starts, their load over time, and the best split."""

import itertools
import math
import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from tare_analysis.factors import Factor
from tare_analysis.numerals import amount, round_to
from tare_analysis.report.figures.drawing import BLUE, GREEN, WIDTH, Axis, Drawing, Line
from tare_analysis.report.figures.rows import Mark, draw_rows
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.summary import estimate_level
from tare_analysis.tables import Table
from tare_model.measured import Key

PHASES = {"first": "first run", "rerun": "re-run"}
COLOURS = {"first": BLUE, "rerun": GREEN}
LEFT, PITCH, PANEL = 90, 8, 70
# By phase, as application_log.timeline gives them.
Timeline = dict[str, dict[str, Any]]


def gantt(name: str, rounds: Sequence[Timeline]) -> Drawing:
    """Each module's mean start and end, from the moment that the engine was asked for containers."""
    marks = []
    for module, phase in itertools.product(rounds[0]["first"]["spans"], PHASES):
        start, end = (fmean(one[phase]["spans"][module][side] for one in rounds) for side in (0, 1))
        marks.append(Mark(module if phase == "first" else "", COLOURS[phase], end, start=start))
    axis, bottom = Axis(0, max(mark.value for mark in marks) or 1, LEFT, WIDTH - 12), PITCH * len(marks)
    shapes = [*axis.across(bottom, "seconds"), *draw_rows(marks, axis, PITCH)]
    key = {words: COLOURS[phase] for phase, words in PHASES.items()}
    return Drawing(f"timeline {name}", WIDTH, bottom + 28, shapes).with_title(f"Starting {name}", key)


def load(name: str, rounds: Sequence[Timeline]) -> Drawing:
    series = [one["rerun"]["usage"] for one in rounds]
    across = Axis(0, max((point[0] for points in series for point in points), default=1), LEFT / 2, WIDTH - 12)
    shapes = list(across.across(2 * PANEL, "seconds of the re-run, with a line for each round"))
    for column, title in enumerate(("CPU, % of a core", "Memory, MiB"), 1):
        lines = [Line([(point[0], point[column]) for point in points], GREEN) for points in series]
        shapes += Axis.holding(lines, PANEL * column, PANEL * (column - 1) + 18).plot(across, title, lines)
    return Drawing(f"load {name}", WIDTH, 2 * PANEL + 28, shapes).with_title(f"The load of {name}")


def seconds(results: Results, key: Key) -> str:
    """The geometric mean, with its 95% interval."""
    middle, low, high = (amount(round_to(each, 3)) for each in estimate_level(results, key))
    return f"{middle} ({low} to {high})" if low else middle


def best_split(results: Results, benchmark: str, platforms: list[str], phase: str) -> str:
    """Of one stack of engines. The winner is picked from the data, so its lead says how sure that is."""
    totals = {one: results.series[one, benchmark, f"total_{phase}"] for one in platforms}
    best, second = sorted(totals, key=lambda one: fmean(map(math.log, totals[one].values())))[:2]
    lead = results.contrast(benchmark, f"total_{phase}", {best: 1, second: -1}).ratio.interval()
    against = Factor.of(lead).against(second)
    doubt = "" if lead.low > 100 else ", which does not tell the two apart"
    time = seconds(results, (best, benchmark, f"total_{phase}"))
    return f"on the {PHASES[phase]}, {best} starts soonest, in {time} s: {against}{doubt}"


def has_containers(results: Results, case: str) -> bool:
    """Without a container engine, a split is only groups of processes."""
    engines, platform = results.header.manifest.engines, results.cases[case].platform
    innermost = engines.get(platform.engine_names[-1]) if platform.layers else None
    return bool(innermost and innermost.enters_image)


def overview(results: Results, benchmark: str, rounds: dict[str, list[Timeline]]) -> tuple[Block, list[str]]:
    columns = [(part, phase) for phase in PHASES for part in ("launch", "start", "total")]
    lines = [
        [
            results.case_title(platform),
            str(some[0]["first"]["containers"] if has_containers(results, platform) else 0),
        ]
        + [seconds(results, (platform, benchmark, f"{part}_{phase}")) for part, phase in columns]
        for platform, some in rounds.items()
    ]
    words = {"launch": "Engine", "start": "Application", "total": "Whole"}
    headings = ["Platform", "Containers", *(f"{words[part]}, {PHASES[phase]}, s" for part, phase in columns)]
    stacks: dict[str, list[str]] = {}
    for platform in rounds:
        # A sweep's curves say which of its points is best.
        if has_containers(results, platform) and not (results.is_emulated(platform) or results.cases[platform].point):
            stacks.setdefault(re.sub(r"@\w+", "", platform), []).append(platform)
    title = results.title(benchmark)
    found = [
        f"The best split of {title} under {stack}: "
        + "; ".join(best_split(results, benchmark, platforms, phase) for phase in PHASES)
        + "."
        for stack, platforms in stacks.items()
        if len(platforms) > 1
    ]
    return Block(title, " ".join(found), [], [Table(f"start-up {title}", headings, "lrrrrrrr", lines)]), found


def build_section(results: Results) -> Section:
    blocks, found = [], []
    for benchmark in results.request.benchmarks:
        # A benchmark may start an application and score only how it runs.
        if "total_first" not in results.definition(benchmark).metrics_at(results.request.scale):
            continue
        rounds: dict[str, list[Timeline]] = {platform: [] for platform in results.cases}
        for entry in results.measurements:
            if entry.benchmark == benchmark and entry.timeline:
                rounds[entry.case].append(entry.timeline)
        if not (rounds := {name: some for name, some in rounds.items() if some and not results.cases[name].is_control}):
            continue
        block, sentences = overview(results, benchmark, rounds)
        blocks.append(block)
        found += sentences
        for platform, some in rounds.items():
            name = f"{results.title(benchmark)} on {results.case_title(platform)}"
            blocks.append(Block(name, "", [gantt(name, some), load(name, some)], folded=True))
    text = (
        "The engine's time lasts until every container is up, and the application's from then until every process is "
        "ready. Before a first run their files are dropped from the page cache. Times are geometric means, with 95% "
        "intervals. CPU and memory are those of the application's own processes."
    )
    return Section("applications", "Applications", text, blocks, " ".join(found))
