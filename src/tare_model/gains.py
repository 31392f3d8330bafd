"""What turning each mechanism off wins. The runner chooses the remedies by it, and the report shows it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from tare_model.case import Case
from tare_model.explain_entries import Remedies, Survey, Switch
from tare_model.intervals import Interval, Position, Verdict
from tare_model.journal import Journal
from tare_model.measured import Measured
from tare_model.mechanism import price_of
from tare_model.switches import mechanism_of, turn_off

# A mechanism that alone wins this share of all that can be won includes the other causes.
NEARLY_ALL = 0.9
# The mechanisms that are no suspects are tried one by one only for at least this share of all that can be won.
WORTH_ROUNDS = 0.1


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
    # It is largely the same cost as another cause, whose remedy is to be preferred.
    is_covered: bool = False

    @property
    def saving(self) -> float:
        """The share of the case's time that it saves."""
        return to_saving(100 + self.percent)


def to_saving(relative: float) -> float:
    return 1 - 100 / relative


def last_surveys(journal: Journal) -> list[Survey]:
    return list({survey.case: survey for survey in journal.select(Survey)}.values())


def judge_gain(interval: Interval, margin: float, may_hide_gain: bool) -> Blame:
    if interval.position(high=100 + margin) == Position.WITHIN:
        return Blame.INCONCLUSIVE if may_hide_gain else Blame.NO_CAUSE
    return Blame.CAUSE if interval.position(high=100) == Position.ABOVE else Blame.INCONCLUSIVE


def count_comparisons(journal: Journal) -> int:
    return max(1, sum(len(survey.switches) for survey in last_surveys(journal)))


def list_figures(journal: Journal) -> list[tuple[str, str]]:
    request, definitions = journal.header.request, journal.header.manifest.benchmarks
    return [(name, metric) for name in request.benchmarks for metric in definitions[name].metrics_at(request.scale)]


def mark_covered(journal: Journal, gains: Sequence[Gain], saving_of_all: float) -> list[Gain]:
    """Mark those of one figure's causes that its remedy does not need.

    One is not needed if it includes cheaper ones that win at least half as much, or if they leave it nothing to win.
    """
    causes = [gain for gain in gains if gain.verdict == Blame.CAUSE]
    most = max([0, *(gain.saving for gain in causes), saving_of_all])
    needed: list[Gain] = []
    for gain in sorted(causes, key=lambda gain: (price_of(gain.switch.parameter), -gain.saving)):
        won = sum(each.saving for each in needed)
        includes_cheaper = gain.saving >= NEARLY_ALL * most and won >= gain.saving / 2
        is_left_nothing = abs(most - won) < min(gain.saving / 2, (1 - won) * journal.header.request.stop.margin / 100)
        if not (includes_cheaper or is_left_nothing):
            replaced = mechanism_of(gain.switch, gain.case.platform, journal.header.manifest.engines).replaces
            needed = [*(each for each in needed if each.switch.parameter not in replaced), gain]
    return [replace(gain, is_covered=gain in causes and gain not in needed) for gain in gains]


def find_gains(journal: Journal) -> list[Gain]:
    """Return a gain for each mechanism and metric."""
    request = journal.header.request
    measured, comparisons = Measured(journal, request.stop.pilot), count_comparisons(journal)

    def find_gain(case: Case, benchmark: str, metric: str, switch: Switch) -> Gain:
        on, off = (case.name, benchmark, metric), (switch.variant, benchmark, metric)
        interval = measured.compare(off, case.name).ratio.interval(comparisons)
        verdict = judge_gain(interval, request.stop.margin, any(map(measured.may_hide_cost, (on, off))))
        percent, low, high = (each - 100 for each in (interval.relative, interval.low, interval.high))
        return Gain(
            case=case,
            benchmark=benchmark,
            metric=metric,
            switch=switch,
            percent=percent,
            low=low,
            high=high,
            verdict=verdict,
        )

    gains = []
    for survey in last_surveys(journal):
        for figure in list_figures(journal):
            own = [find_gain(journal.cases[survey.case], *figure, switch) for switch in survey.switches]
            all_off = measured.compare((survey.all_off, *figure), survey.case).ratio.interval()
            gains += mark_covered(journal, own, to_saving(all_off.relative))
    return gains


def others_may_be_causes(journal: Journal, survey: Survey) -> bool:
    """Return whether turning all off seems to win much more than the suspects do, in any figure."""
    stop, case, gains = journal.header.request.stop, journal.cases[survey.case], find_gains(journal)
    measured = Measured(journal, stop.pilot)

    def is_open(figure: tuple[str, str]) -> bool:
        own = [each for each in gains if (each.case, each.benchmark, each.metric) == (case, *figure)]
        winners = [each for each in own if each.verdict == Blame.CAUSE and not each.is_covered]
        # If no cause is sure yet, the suspect with the largest gain stands in for one.
        unsettled = (each for each in own if each.verdict == Blame.INCONCLUSIVE and each.percent > 0)
        winners = winners or sorted(unsettled, key=lambda each: each.percent)[-1:]
        # These weights give the case as it would be with all of them off. Times add up, and their logarithms do not.
        left = {case.name: len(winners) - 1} | {each.switch.variant: -1 for each in winners}
        left = {name: weight for name, weight in left.items() if weight}
        contrasts = [measured.contrast(*figure, left | {name: 1}) for name in (survey.all_off, case.reference)]
        further, rest = (each.estimate_share(each.size) if winners[1:] else each.estimate for each in contrasts)
        is_rest_sure = rest.mean > max(rest.half_width(), math.log1p(stop.margin / 100)) and rest.freedom > 0
        if not further.freedom:
            return is_rest_sure
        whole = to_saving(measured.compare((survey.all_off, *figure), case.name).ratio.interval().relative)
        is_large = whole - sum(each.saving for each in winners) > max(WORTH_ROUNDS * whole, stop.margin / 100)
        return is_large and (further.mean > further.half_width() or (is_rest_sure and further.mean > rest.mean / 2))

    return bool(survey.others) and any(map(is_open, list_figures(journal)))


def list_remainders(journal: Journal, survey: Survey) -> list[str]:
    """Return the benchmarks that are surely slower than on the reference, even with every mechanism turned off."""
    stop, reference = journal.header.request.stop, journal.cases[survey.case].reference
    measured = Measured(journal, stop.pilot)
    intervals = {
        each: measured.compare((survey.all_off, *each), reference).ratio.interval() for each in list_figures(journal)
    }
    return list(
        dict.fromkeys(name for (name, _), each in intervals.items() if each.verdict(stop.margin) == Verdict.SLOWER)
    )


def is_covered_but_for_noise(gain: Gain, gains: Sequence[Gain]) -> bool:
    """Return whether cheaper causes cover it in another metric of its benchmark, and are not settled in this one."""
    alike = [each for each in gains if (each.case, each.benchmark) == (gain.case, gain.benchmark)]
    unsettled = [each.switch for each in alike if each.metric == gain.metric and each.verdict == Blame.INCONCLUSIVE]
    metrics = {each.metric for each in alike if each.switch == gain.switch and each.is_covered}
    covers = [each for each in alike if each.metric in metrics and each.verdict == Blame.CAUSE and not each.is_covered]
    return bool(covers) and all(each.switch in unsettled for each in covers)


def choose_remedies(journal: Journal) -> dict[tuple[str, str], tuple[list[str], Case]]:
    """By case and benchmark, return all that is a cause in any metric, and the case that has them turned off."""
    causes: dict[tuple[str, str], dict[str, Switch]] = {}
    for gain in (gains := find_gains(journal)):
        if gain.verdict == Blame.CAUSE and not (gain.is_covered or is_covered_but_for_noise(gain, gains)):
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
