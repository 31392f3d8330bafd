"""Judges each figure: whether it has surely lost more than is allowed between two runs.

The figures' intervals hold together 95 times in 100, and so do those of the losses that a platform's figures share.
Only one end of an interval can fail the gate, so each family raises a false alarm at most 2.5 times in 100.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from scipy.stats import fisher_exact

from tare_analysis.factors import TIME, Factor
from tare_analysis.gate.matching import Match, Pair, match_figures
from tare_analysis.gate.shared_loss import estimate_shared, group_by_case
from tare_analysis.gate.sides import Side
from tare_model.benchmark import Metric
from tare_model.intervals import Estimate, Interval, Position


class Outcome(StrEnum):
    """The worst comes first."""

    REGRESSED = "regressed"
    LOST = "no value"
    FAILED = "failed"
    UNSURE = "unsure"
    DROPPED = "not run"
    NEW = "new"
    IMPROVED = "improved"
    HELD = "held"


FAILING = (Outcome.REGRESSED, Outcome.LOST, Outcome.FAILED)


@dataclass(frozen=True, kw_only=True)
class Change:
    host: str
    case: str
    platform: str
    # A loss that a platform's figures share has neither.
    benchmark: str | None
    metric: str | None
    title: str
    is_emulated: bool
    outcome: Outcome
    # Whether the values themselves were judged, and not their ratios to the reference.
    absolute: bool
    # The metric. A shared loss counts as a time.
    definition: Metric
    # These are in percent of the reference, or with `absolute` in that unit.
    old: float
    new: float
    # A figure with a value of zero or below has no ratio. Then those are its differences from the reference.
    is_difference: bool = False
    # The new performance, in percent of the old. Such a figure has none.
    interval: Interval
    # Whether it had rounds enough in both runs.
    is_judged: bool = True
    # The cause of each round of the new run that failed, and how many rounds were tried.
    failures: dict[int, str]
    rounds: int

    @property
    def factor(self) -> Factor:
        """How many times as long the same work takes as in the old run."""
        return Factor.of(self.interval, self.definition)

    def fails(self, require_held: bool = False) -> bool:
        is_open = self.outcome in (Outcome.UNSURE, Outcome.DROPPED) or bool(self.failures)
        return self.outcome in FAILING or (require_held and is_open)


def difference(old: Estimate, new: Estimate, comparisons: int, factor: float = 0) -> Interval:
    """Return Welch's interval, widened by Bonferroni's rule so that all of them hold together 95 times in 100."""
    gap = new.minus(old)
    half = gap.half_width(comparisons)
    # Estimates that are no logarithms have a factor, which makes them shares of the old values.
    return Interval.of_share(factor * gap.mean, factor * half) if factor else Interval.around(gap.mean, half)


def judge(interval: Interval, max_loss: float) -> Outcome:
    if interval.position(high=100) == Position.ABOVE:
        return Outcome.IMPROVED
    outcomes = {Position.BELOW: Outcome.REGRESSED, Position.WITHIN: Outcome.HELD}
    return outcomes.get(interval.position(low=100 - max_loss), Outcome.UNSURE)


def has_new_failures(old: Side | None, new: Side | None) -> bool:
    """Return whether the new run failed where the old did not, or more often than chance explains."""
    if not new or not new.failures:
        return False
    if not old or not old.failures:
        return True
    counts = [[len(side.failures), side.rounds - len(side.failures)] for side in (new, old)]
    return bool(fisher_exact(counts, alternative="greater")[1] < 0.05)


def choose_outcome(match: Match, interval: Interval, max_loss: float) -> Outcome | None:
    """Return None for a figure of which there is nothing to say."""
    had_value, has_value = (not math.isnan(estimate.mean) for estimate in match.estimates)
    if had_value and not has_value:
        return Outcome.LOST if match.new else Outcome.DROPPED
    outcome = judge(interval, max_loss) if had_value else Outcome.NEW if has_value else None
    if outcome != Outcome.REGRESSED and has_new_failures(match.old, match.new):
        return Outcome.FAILED
    if outcome == Outcome.HELD and match.side.results.is_saturated(*match.side.key[:2]):
        return Outcome.UNSURE
    return outcome


def judge_figure(match: Match, comparisons: int, max_loss: float) -> Change | None:
    (old, new), side = match.estimates, match.side
    interval = difference(old, new, comparisons, side.size / match.old.own_size if match.old and side.size else 0)
    if not (outcome := choose_outcome(match, interval, max_loss)):
        return None
    case, benchmark, metric = side.key
    return Change(
        host=side.results.host,
        case=case,
        platform=str(side.case.platform),
        benchmark=benchmark,
        metric=metric,
        title=side.results.title(benchmark, metric),
        is_emulated=side.results.is_emulated(case),
        outcome=outcome,
        absolute=side.absolute,
        definition=side.metric,
        old=side.express(old),
        new=side.express(new),
        is_difference=side.is_difference,
        interval=Interval() if side.size else interval,
        is_judged=not math.isnan(interval.low),
        failures=match.new.failures if match.new else {},
        rounds=match.new.rounds if match.new else 0,
    )


def find_shared_losses(matches: Sequence[Match], max_loss: float) -> list[Change]:
    """Return a regression for each platform whose figures together lost too much, though none may show it alone."""
    groups, changes = group_by_case(matches), []
    for group in groups:
        old, new = (estimate_shared([sides[place] for sides in group]) for place in (0, 1))
        interval, side = difference(old, new, len(groups)), group[0][1]
        if judge(interval, max_loss) == Outcome.REGRESSED:
            change = Change(
                host=side.results.host,
                case=side.key[0],
                platform=str(side.case.platform),
                benchmark=None,
                metric=None,
                title=f"{len(group)} figures together",
                is_emulated=side.results.is_emulated(side.key[0]),
                outcome=Outcome.REGRESSED,
                absolute=side.absolute,
                definition=TIME,
                old=old.interval().relative,
                new=new.interval().relative,
                interval=interval,
                failures={},
                rounds=0,
            )
            # Values in different units have no mean.
            changes.append(replace(change, old=math.nan, new=math.nan) if side.absolute else change)
    return changes


def keep_worst(changes: Sequence[Change]) -> list[Change]:
    """Of a figure that was judged both as a ratio and by its values, keep the worse outcome, or the greater loss."""

    def rank(change: Change) -> tuple[int, float]:
        has_loss = change.outcome == Outcome.REGRESSED and not math.isnan(change.interval.high)
        return list(Outcome).index(change.outcome), change.interval.high if has_loss else 0

    worst: dict[tuple[str | None, ...], Change] = {}
    for change in changes:
        key = change.host, change.case, change.benchmark, change.metric
        worst[key] = min(worst.get(key, change), change, key=rank)
    return list(worst.values())


def find_changes(
    pairs: Sequence[Pair], max_loss: float, absolute: bool = False, only: Sequence[str] = ()
) -> list[Change]:
    """Without `absolute`, each figure is taken relative to its own run's reference, which cancels a slower day."""
    matches = match_figures(pairs, absolute, only)
    comparisons = sum(all(estimate.freedom for estimate in match.estimates) for match in matches)
    figures = filter(None, (judge_figure(match, comparisons, max_loss) for match in matches))
    changes = keep_worst([*find_shared_losses(matches, max_loss), *figures])
    return sorted(changes, key=lambda change: list(Outcome).index(change.outcome))
