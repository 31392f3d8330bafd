"""A trace is one figure over the runs of one timeline. This builds them, and finds their changes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tare_analysis.gate.matching import list_sides
from tare_analysis.gate.sides import Side, align_runs
from tare_analysis.history.points import LevelChange, RunPoint
from tare_analysis.history.runs import Run, group_runs
from tare_analysis.provenance import describe_with_facts
from tare_analysis.report.answer.names import full_title
from tare_analysis.stats.change_points import FEWEST_POINTS, Course, find_courses
from tare_analysis.wording import counted, listed
from tare_model.intervals import Interval
from tare_model.setup import Difference, Setup, Topic, compare_setups

# The cause of a failure is given for this many runs.
MOST_CAUSES = 3


@dataclass(frozen=True)
class Trace:
    points: Sequence[RunPoint]
    course: Course

    @property
    def side(self) -> Side:
        return self.points[-1].side

    @property
    def case(self) -> str:
        return self.side.results.case_title(self.side.key[0])

    @property
    def metric(self) -> str:
        return full_title(self.side.results, *self.side.key[1:])

    @property
    def is_judged(self) -> bool:
        return len(self.points) >= FEWEST_POINTS

    @property
    def changes(self) -> list[LevelChange]:
        changes, express = [], self.points[-1].express
        for shift in self.course.shifts:
            level, points = self.course.levels[shift.first - 1], self.points[shift.first : shift.last + 1]
            # Without logarithms, it is a share of the figure's largest value.
            size = 100 * shift.size if self.side.size else Interval.around(shift.size, 0).relative - 100
            changes.append(LevelChange(points, express(level), express(level + shift.size), size))
        return changes

    @property
    def strays(self) -> list[tuple[RunPoint, float]]:
        """Each single run that lies far off its level, with its distance as a change of performance in percent."""
        return [(self.points[at], Interval.around(size, 0).relative - 100) for at, size in self.course.strays.items()]

    def describe_strays(self) -> str:
        runs = ", ".join(f"{point.run.name} ({point.describe_change(percent)})" for point, percent in self.strays)
        title = self.side.results.title(*self.side.key[1:])
        return f"{title} on {self.case}: {counted(len(self.strays), 'single run')} far off the level: {runs}."


@dataclass(frozen=True)
class Timeline:
    title: str
    runs: Sequence[Run]
    traces: Sequence[Trace]

    @property
    def changes(self) -> list[tuple[Trace, LevelChange]]:
        """The worst comes first."""
        changes = [(trace, change) for trace in self.traces for change in trace.changes]
        return sorted(changes, key=lambda pair: pair[1].percent)

    def summarize(self) -> str:
        runs, judged = counted(len(self.runs), "run"), sum(trace.is_judged for trace in self.traces)
        if not judged:
            return f"{runs}. No figure has the {FEWEST_POINTS} values that it takes to look for a change."
        found = counted(len(self.changes), "change") if self.changes else "no change found"
        rest = f" {len(self.traces) - judged} more have too few values." if judged < len(self.traces) else ""
        return f"{runs}, and {found} in {counted(judged, 'figure')}.{rest}"

    def list_caveats(self) -> Iterator[str]:
        if names := [run.name for run in self.runs if not run.results.journal.finished]:
            yield f"Unfinished, and shown with the rounds so far: {listed(names)}."
        if names := [run.name for run in self.runs if run.results.failures]:
            yield f"Rounds that failed are left out, in {listed(names)}."
        # The newest failures matter most.
        for run in [run for run in self.runs if run.results.failures][-MOST_CAUSES:]:
            (case, benchmark, _), causes = next(iter(run.results.failures.items()))
            yield f"In {run.name}, {run.results.title(benchmark)} failed on {case}: {next(iter(causes.values()))}"
        if names := [run.name for run in self.runs if run.results.measured.saturated]:
            yield f"A saturated load generator may hide a change, in {listed(names)}."
        if self.runs[0].results.request.scale == "smoke":
            yield "Smoke scale is too short to compare."
        if self.runs[0].results.header.imported:
            yield "Imported tables have no date, so they are in the order given, or in that of their names' numbers."
        yield from (trace.describe_strays() for trace in self.traces if trace.strays)


def list_differences(old: Setup, new: Setup, side: Side) -> list[Difference]:
    """Return those that can bear on this figure. Another platform's engine, for one, cannot."""
    cases = [side.case, side.results.cases[side.case.reference]]
    owners = {"", side.key[1], *(name for case in cases for name in (case.name, *case.platform.engine_names))}
    differences = [
        each for each in compare_setups([old, new]) if each.owner in owners and each.topic != Topic.INCIDENTAL
    ]
    return sorted(differences, key=lambda difference: list(Topic).index(difference.topic))


def collect_points(runs: Sequence[Run], absolute: bool) -> list[list[RunPoint]]:
    """Return each figure's points. A metric that turned round, or became emulated, begins another figure."""
    figures: dict[tuple[object, ...], list[RunPoint]] = {}
    set_ups = [{} if run.results.header.imported else describe_with_facts(run.results) for run in runs]
    aligned = align_runs([list_sides(run.results, absolute) for run in runs])
    for number, (run, sides) in enumerate(zip(runs, aligned, strict=True), 1):
        for name, side in sides.items():
            if math.isnan((estimate := side.estimate()).mean):
                continue
            meaning = (
                side.metric.better,
                (absolute or side.is_difference) and side.metric.unit,
                run.results.is_emulated(side.key[0]),
            )
            points = figures.setdefault((*name, *meaning), [])
            before = set_ups[(points[-1].number if points else number) - 1]
            differences = list_differences(before, set_ups[number - 1], side)
            points.append(RunPoint(run, number, side, estimate, differences))
    return list(figures.values())


def build_timelines(runs: Sequence[Run], absolute: bool = False) -> list[Timeline]:
    """Without `absolute`, each figure is relative to its own run's reference, which cancels a slower day."""
    groups = group_runs(runs, absolute)
    figures = {title: collect_points(some, absolute) for title, some in groups.items()}
    # One search covers all the timelines, so that its bound on false changes holds for the whole page.
    courses = iter(find_courses([[point.estimate for point in points] for some in figures.values() for points in some]))
    return [
        Timeline(title, groups[title], [Trace(points, next(courses)) for points in some])
        for title, some in figures.items()
    ]
