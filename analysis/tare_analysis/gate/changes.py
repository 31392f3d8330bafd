"""The regression gate: whether a figure has surely lost more than is allowed between two runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from tare_analysis.report.trust.conditions import neighbour
from tare_analysis.results import Key, Results
from tare_analysis.stats.intervals import Estimate, Interval, t_quantile
from tare_analysis.wording import folded
from tare_model.benchmark import Metric
from tare_model.errors import UsageError
from tare_model.platform import CONTROL, NATIVE


class Outcome(StrEnum):
    """The worst comes first."""

    REGRESSED = "regressed"
    LOST = "no value"
    UNSURE = "unsure"
    DROPPED = "not run"
    NEW = "new"
    IMPROVED = "improved"
    HELD = "held"


FAILING = (Outcome.REGRESSED, Outcome.LOST)


@dataclass(frozen=True)
class Change:
    title: str
    platform: str
    outcome: Outcome
    # In percent of native, or with `absolute` in the metric's unit.
    old: float
    new: float
    # New performance in percent of the old.
    interval: Interval


def difference(old: Estimate, new: Estimate, comparisons: int) -> Interval:
    """Welch's interval, widened by Bonferroni's rule so that all of them hold together 95 times in 100."""
    gap = new.minus(old)
    return Interval.around(
        gap.mean, t_quantile(gap.freedom, 0.025 / comparisons) * gap.error if gap.freedom else math.nan
    )


def judge(interval: Interval, most_loss: float) -> Outcome:
    # Rounding must not turn exactly the allowed loss into more.
    limit = 100 - most_loss - 1e-9
    if interval.high < limit:
        return Outcome.REGRESSED
    if interval.low > 100 + 1e-9:
        return Outcome.IMPROVED
    return Outcome.HELD if interval.low >= limit else Outcome.UNSURE


@dataclass(frozen=True)
class Side:
    results: Results
    key: Key
    absolute: bool

    @property
    def metric(self) -> Metric:
        return self.results.metric(*self.key[1:])

    @property
    def sign(self) -> int:
        return 1 if self.metric.better == "higher" else -1

    def estimate(self) -> Estimate:
        if self.absolute:
            return Estimate.of(self.results.levels(*self.key), self.results.request.pilot_rounds)
        return self.results.estimate(*self.key)

    def figure(self, estimate: Estimate) -> float:
        return math.exp(self.sign * estimate.mean) if self.absolute else estimate.interval().relative


def sides(results: Results, absolute: bool) -> dict[tuple[str, ...], Side]:
    """What a run was asked to measure, by its names in any letter case."""
    platforms = [name for name in results.request.platforms if name != CONTROL and (absolute or name != NATIVE)]
    keys = [(platform, benchmark, metric) for benchmark, metric, _ in results.metrics() for platform in platforms]
    return {
        tuple(map(folded, key)): Side(results, key, absolute)
        for key in keys
        if key in results.series or not results.header.imported
    }


def require_comparable(old: Side, new: Side) -> None:
    name = f"{new.results.title(*new.key[1:])} on {new.key[0]}"
    if old.results.is_emulated(old.key[0]) != new.results.is_emulated(new.key[0]):
        raise UsageError(f"{name} is emulated in one run and not in the other, so they cannot be compared")
    if neighbour(old.results) != neighbour(new.results) and not new.absolute:
        raise UsageError(
            f"the neighbour is {neighbour(old.results)} in the old run and {neighbour(new.results)} in the new, so "
            "their ratios are to different natives. To see what a neighbour costs, use --absolute"
        )
    for field in ("better", "unit") if new.absolute else ("better",):
        if getattr(old.metric, field) != getattr(new.metric, field):
            raise UsageError(
                f"{name} has {field} '{getattr(old.metric, field)}' in the old run "
                f"and '{getattr(new.metric, field)}' in the new"
            )


def pair_hosts(old: Sequence[Results], new: Sequence[Results]) -> list[tuple[Results, Results]]:
    if len(old) == len(new) == 1:
        return [(old[0], new[0])]
    before, after = ({folded(one.host): one for one in runs} for runs in (old, new))
    if before.keys() != after.keys():
        raise UsageError(f"the old run has the hosts {', '.join(before)}, and the new one {', '.join(after)}")
    return [(one, after[host]) for host, one in before.items()]


def find_changes(pairs: Sequence[tuple[Results, Results]], most_loss: float, absolute: bool = False) -> list[Change]:
    """Without `absolute`, each figure is first taken relative to its own run's native, which cancels a slower day."""
    matched = []
    for old_run, new_run in pairs:
        before, after = sides(old_run, absolute), sides(new_run, absolute)
        for name, side in (before | after).items():
            if name in before and name in after:
                require_comparable(before[name], side)
            old, new = (one[name].estimate() if name in one else Estimate() for one in (before, after))
            matched.append((side, name in after, old, new))
    comparisons = sum(bool(old.freedom and new.freedom) for _, _, old, new in matched)
    found = []
    for side, asked, old, new in matched:
        interval = difference(old, new, comparisons)
        if math.isnan(old.mean) and math.isnan(new.mean):
            continue
        if math.isnan(new.mean):
            outcome = Outcome.LOST if asked else Outcome.DROPPED
        else:
            outcome = Outcome.NEW if math.isnan(old.mean) else judge(interval, most_loss)
        host = f"{side.results.host}: " * (len(pairs) > 1)
        platform = side.key[0] + " (emulated)" * side.results.is_emulated(side.key[0])
        title = host + side.results.title(*side.key[1:])
        found.append(Change(title, platform, outcome, side.figure(old), side.figure(new), interval))
    return sorted(found, key=lambda change: list(Outcome).index(change.outcome))


def require_evidence(found: Sequence[Change], absolute: bool) -> None:
    """A gate that could not have failed must not pass."""
    if any(one.outcome in FAILING or not math.isnan(one.interval.low) for one in found):
        return
    if any(one.outcome == Outcome.UNSURE for one in found):
        raise UsageError("nothing can be compared: an interval needs two rounds in each run")
    hint = "" if absolute else " besides native. To compare native itself, use --absolute"
    raise UsageError(f"nothing can be compared: the runs have no platform and metric in common{hint}")
