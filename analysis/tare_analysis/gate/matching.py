"""Finds each figure of the old run in the new one, and refuses those that cannot be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tare_analysis.directions import is_guessed
from tare_analysis.gate.sides import Figures, Side, align_runs
from tare_analysis.provenance import list_workload_changes
from tare_analysis.results import Results
from tare_analysis.wording import fold_name, listed
from tare_model.errors import UsageError
from tare_model.intervals import Estimate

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


def list_sides(results: Results, absolute: bool) -> Figures:
    """Return what a run was asked to measure, by its names in any letter case."""
    keys = [(case, benchmark, metric) for benchmark, metric, _ in results.metrics() for case in results.cases]
    return {
        tuple(map(fold_name, key)): Side(results, key, absolute)
        for key in keys
        if key in results.series or not results.header.imported
    }


def require_same_references(old: Results, new: Results) -> None:
    earlier = {fold_name(name): case for name, case in old.cases.items()}
    pairs = [(earlier[fold_name(name)], case) for name, case in new.cases.items() if fold_name(name) in earlier]
    for before, after in pairs or [(old.request.cases[0], new.request.cases[0])]:
        if fold_name(before.reference) != fold_name(after.reference):
            raise UsageError(
                f"the old run's ratios are to {before.reference}, and the new run's to {after.reference}. Choose a "
                "platform that both have with --reference, or use --absolute"
            )
        if before.neighbour != after.neighbour:
            raise UsageError(
                f"the neighbour is {before.neighbour or 'none'} in the old run and {after.neighbour or 'none'} in the "
                "new, so their ratios are to different references. To see what a neighbour costs, use --absolute"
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
            require_same_references(old, new)
        for as_values in [False, True] if not absolute and list_workload_changes(old, new) else [absolute]:
            before, after = align_runs([list_sides(old, as_values), list_sides(new, as_values)])
            matches += [Match(before.get(name), after.get(name), side) for name, side in (before | after).items()]
    matches = select_matches(matches, only)
    for match in matches:
        if match.old and match.new and match.new.is_gated:
            require_comparable(match.old, match.new)
    return matches
