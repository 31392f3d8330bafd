"""What turning each mechanism off wins. The runner chooses the remedies by it, and the report shows it."""

from dataclasses import dataclass
from enum import StrEnum

from tare_model.case import Case
from tare_model.explain_entries import Remedies, Survey, Switch
from tare_model.intervals import Interval, Position
from tare_model.journal import Journal
from tare_model.measured import Measured
from tare_model.switches import turn_off


class Blame(StrEnum):
    CAUSE = "cause"
    NO_CAUSE = "no cause"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, kw_only=True)
class Gain:
    case: Case
    benchmark: str
    metric: str
    switch: Switch
    # How much better the case performs without the mechanism, in percent of its performance with it.
    percent: float
    low: float
    high: float
    verdict: Blame


def judge_gain(interval: Interval, margin: float, may_hide_gain: bool) -> Blame:
    if interval.position(high=100 + margin) == Position.WITHIN:
        return Blame.INCONCLUSIVE if may_hide_gain else Blame.NO_CAUSE
    return Blame.CAUSE if interval.position(high=100) == Position.ABOVE else Blame.INCONCLUSIVE


def count_comparisons(journal: Journal) -> int:
    return max(1, sum(len(survey.switches) for survey in journal.select(Survey)))


def find_gains(journal: Journal) -> list[Gain]:
    """Return a gain for each mechanism and metric."""
    request, definitions = journal.header.request, journal.header.manifest.benchmarks
    measured, comparisons = Measured(journal, request.stop.pilot), count_comparisons(journal)

    def find_gain(case: Case, benchmark: str, metric: str, switch: Switch) -> Gain:
        on, off = (case.name, benchmark, metric), (switch.variant, benchmark, metric)
        interval = measured.compare(off, case.name).ratio.interval(comparisons)
        verdict = judge_gain(interval, request.stop.margin, any(map(measured.may_hide_cost, (on, off))))
        figures = {"percent": interval.relative - 100, "low": interval.low - 100, "high": interval.high - 100}
        return Gain(case=case, benchmark=benchmark, metric=metric, switch=switch, verdict=verdict, **figures)

    return [
        find_gain(journal.cases[survey.case], benchmark, metric, switch)
        for survey in journal.select(Survey)
        for benchmark in request.benchmarks
        for metric in definitions[benchmark].metrics_at(request.scale)
        for switch in survey.switches
    ]


def choose_remedies(journal: Journal) -> dict[tuple[str, str], tuple[list[str], Case]]:
    """By case and benchmark, return all that is a cause in any metric, and the case that has them turned off."""
    causes: dict[tuple[str, str], dict[str, Switch]] = {}
    for gain in find_gains(journal):
        if gain.verdict == Blame.CAUSE:
            causes.setdefault((gain.case.name, gain.benchmark), {})[gain.switch.name] = gain.switch
    remedies = {}
    for (name, benchmark), switches in causes.items():
        case, names = journal.cases[name], sorted(switches)
        platform = turn_off(case.platform, (switches[name] for name in names), journal.header.manifest.engines)
        remedies[name, benchmark] = names, case.on_platform(platform)
    return remedies


def last_remedies(journal: Journal) -> Remedies | None:
    """Return the plan that counts. A resumed run makes another if its further rounds have changed the causes."""
    return next((entry for entry in reversed(journal.entries) if isinstance(entry, Remedies)), None)
