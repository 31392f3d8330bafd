"""What turning each mechanism off wins. The runner chooses the remedies by it, and the report shows it."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from tare_model.benchmark import Better
from tare_model.entries import Failure, Sample
from tare_model.explain_entries import Remedy, Survey, Switch
from tare_model.journal import Journal
from tare_model.platform import Platform
from tare_model.statistics import Pilot, have_ratios, t_coverage
from tare_model.switches import turn_off


class Blame(StrEnum):
    CAUSE = "cause"
    NO_CAUSE = "no cause"
    INCONCLUSIVE = "inconclusive"


@functools.cache
def corrected_t(freedom: int, comparisons: int) -> float:
    """Return the half-width, in standard errors, at which so many intervals all hold 95 times in 100 (Bonferroni)."""
    low, high = 1.9, 13.0 * comparisons
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if t_coverage(middle, freedom) < 1 - 0.05 / comparisons else (low, middle)
    return high


def estimate_mean(by_round: Mapping[int, float], pilot: Pilot, comparisons: int) -> tuple[float, float]:
    """Return the mean and the half-width of its corrected interval. What the rounds cannot give is NaN."""
    mean = math.fsum(by_round.values()) / len(by_round) if by_round else math.nan
    if len(by_round) < 2:
        return mean, math.nan
    error, freedom = pilot.standard_error(by_round)
    return mean, corrected_t(freedom, comparisons) * error


@dataclass(frozen=True, kw_only=True)
class Gain:
    platform: Platform
    benchmark: str
    metric: str
    switch: Switch
    # How much better the platform performs without the mechanism, in percent of its performance with it.
    percent: float
    low: float
    high: float
    verdict: Blame


def judge_gain(low: float, high: float, margin: float, may_hide_gain: bool) -> Blame:
    if high <= margin:
        # The rounds that are left say nothing of one that hung or crashed, and a saturated generator hides a gain.
        return Blame.INCONCLUSIVE if may_hide_gain else Blame.NO_CAUSE
    return Blame.CAUSE if low > 0 else Blame.INCONCLUSIVE


def count_comparisons(journal: Journal) -> int:
    return max(1, sum(len(survey.switches) for survey in journal.select(Survey)))


def find_gains(journal: Journal) -> list[Gain]:
    """Return a gain for each mechanism and metric. The journal is one that `with_variants` returned."""
    request, definitions = journal.header.request, journal.header.manifest.benchmarks
    values: dict[tuple[str, str, str], dict[int, float]] = {}
    for sample in journal.select(Sample):
        for metric, value in sample.values.items():
            values.setdefault((sample.platform, sample.benchmark, metric), {})[sample.round] = value
    failed = {
        (failure.platform, failure.benchmark, metric)
        for failure in journal.select(Failure)
        for metric in failure.metrics
        if failure.round not in values.get((failure.platform, failure.benchmark, metric), {})
    }
    saturated = {
        (sample.platform, sample.benchmark, metric)
        for sample in journal.select(Sample)
        for metric in sample.values
        if sample.saturated
    }
    comparisons = count_comparisons(journal)

    def find_gain(platform: Platform, benchmark: str, metric: str, switch: Switch) -> Gain:
        keys = (platform, benchmark, metric), (switch.variant, benchmark, metric)
        on, off = (values.get(key, {}) for key in keys)
        sign = 1 if definitions[benchmark].metrics[metric].better == Better.HIGHER else -1
        # A gain is a ratio, so a value of zero or below leaves none.
        rounds = [number for number in on if number in off] if have_ratios(on, off) else []
        logs = {number: sign * (math.log(off[number]) - math.log(on[number])) for number in rounds}
        mean, half = estimate_mean(logs, request.pilot, comparisons)
        percent, low, high = (100 * math.expm1(min(log, 700)) for log in (mean, mean - half, mean + half))
        verdict = judge_gain(low, high, request.margin, not (failed | saturated).isdisjoint(keys))
        figures = {"percent": percent, "low": low, "high": high}
        return Gain(platform=platform, benchmark=benchmark, metric=metric, switch=switch, verdict=verdict, **figures)

    return [
        find_gain(survey.platform, benchmark, metric, switch)
        for survey in journal.select(Survey)
        for benchmark in request.benchmarks
        for metric in definitions[benchmark].metrics_at(request.scale)
        for switch in survey.switches
    ]


def choose_remedies(journal: Journal) -> list[Remedy]:
    """For each platform and benchmark, turn off together all that is a cause in any of its metrics."""
    causes: dict[tuple[Platform, str], dict[str, Switch]] = {}
    for gain in find_gains(journal):
        if gain.verdict == Blame.CAUSE:
            causes.setdefault((gain.platform, gain.benchmark), {})[gain.switch.name] = gain.switch
    remedies = []
    for (platform, benchmark), switches in causes.items():
        names = sorted(switches)
        remedied = turn_off(platform, (switches[name] for name in names), journal.header.manifest.engines)
        remedies.append(Remedy(platform=platform, benchmark=benchmark, mechanisms=names, remedied=remedied))
    return remedies
