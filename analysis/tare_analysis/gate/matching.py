"""Finds each figure of the old run in the new one, and refuses those that cannot be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tare_analysis.directions import is_guessed
from tare_analysis.gate.sides import Figures, Side, align_runs
from tare_analysis.gate.workloads import list_workload_changes
from tare_analysis.results import Results
from tare_analysis.stats.intervals import Estimate
from tare_analysis.wording import fold_name, listed
from tare_model.errors import UsageError

# The old and the new run of one host.
Pair = tuple[Results, Results]


@dataclass(frozen=True)
class Match:
    """A figure that at least one of the runs was asked to measure."""

    old: Side | None
    new: Side | None
    # The new one if there is one. It gives the names.
    side: Side

    @cached_property
    def estimates(self) -> tuple[Estimate, Estimate]:
        return self.old.estimate() if self.old else Estimate(), self.new.estimate() if self.new else Estimate()


def describe_neighbour(results: Results) -> str:
    return results.request.neighbour or "none"


def list_sides(results: Results, absolute: bool) -> Figures:
    """Return what a run was asked to measure, by its names in any letter case."""
    platforms = results.request.platforms
    keys = [(platform, benchmark, metric) for benchmark, metric, _ in results.metrics() for platform in platforms]
    return {
        tuple(map(fold_name, key)): Side(results, key, absolute)
        for key in keys
        if key in results.series or not results.header.imported
    }


def require_same_reference(old: Results, new: Results) -> None:
    if fold_name(old.reference) != fold_name(new.reference):
        raise UsageError(
            f"the old run's ratios are to {old.reference}, and the new run's to {new.reference}. Choose a platform "
            "that both have with --reference, or use --absolute"
        )
    if describe_neighbour(old) != describe_neighbour(new):
        raise UsageError(
            f"the neighbour is {describe_neighbour(old)} in the old run and {describe_neighbour(new)} in the new, so "
            "their ratios are to different references. To see what a neighbour costs, use --absolute"
        )


def require_comparable(old: Side, new: Side) -> None:
    name = f"{new.results.title(*new.key[1:])} on {new.key[0]}"
    if old.results.is_emulated(old.key[0]) != new.results.is_emulated(new.key[0]):
        raise UsageError(f"{name} is emulated in one run and not in the other, so they cannot be compared")
    guessed = [is_guessed(side.results.header, *side.key[1:]) for side in (old, new)]
    if all(guessed) or (any(guessed) and old.metric.better != new.metric.better):
        raise UsageError(
            f"nothing says whether higher or lower is better for {name}, so a loss cannot be told from a gain. "
            "Import the table again with --better or a column better, or leave the figure out with --only"
        )
    for field in ("better", "unit") if new.absolute else ("better",):
        before, after = getattr(old.metric, field), getattr(new.metric, field)
        if before != after:
            raise UsageError(f"{name} has {field} '{before}' in the old run and '{after}' in the new")


def pair_hosts(old: Sequence[Results], new: Sequence[Results]) -> list[Pair]:
    if len(old) == len(new) == 1:
        return [(old[0], new[0])]
    before, after = ({fold_name(run.host): run for run in runs} for runs in (old, new))
    if before.keys() != after.keys():
        raise UsageError(f"the old run has the hosts {', '.join(before)}, and the new one {', '.join(after)}")
    return [(run, after[host]) for host, run in before.items()]


def select_matches(matches: list[Match], patterns: Sequence[str]) -> list[Match]:
    """Keep the figures that any pattern names. A misspelt pattern must not leave its figures unguarded."""
    for pattern in patterns:
        if not any(match.side.is_gated and match.side.matches(pattern) for match in matches):
            examples = listed("/".join(match.side.key) for match in matches if match.side.is_gated)
            raise UsageError(f"--only '{pattern}' matches no figure that can be compared. The runs have: {examples}")
    return [match for match in matches if any(map(match.side.matches, patterns))] if patterns else matches


def match_figures(pairs: Sequence[Pair], absolute: bool, only: Sequence[str] = ()) -> list[Match]:
    """A workload that changed has each figure twice: as a ratio, and as values, which show what the ratio cancels."""
    matches = []
    for old, new in pairs:
        if not absolute:
            require_same_reference(old, new)
        for as_values in [False, True] if not absolute and list_workload_changes(old, new) else [absolute]:
            before, after = align_runs([list_sides(old, as_values), list_sides(new, as_values)])
            matches += [Match(before.get(name), after.get(name), side) for name, side in (before | after).items()]
    matches = select_matches(matches, only)
    for match in matches:
        if match.old and match.new and match.new.is_gated:
            require_comparable(match.old, match.new)
    return matches
