"""Accounts for each cost: the share of each mechanism, what is left, and what the remedy achieved."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import geometric_mean

from tare_analysis.factors import TIMES, format_times
from tare_analysis.report.explanation.leads import ProfilePair
from tare_analysis.report.explanation.outcomes import RemedyOutcome, find_outcome
from tare_analysis.report.explanation.points import Costs, Points
from tare_analysis.results import Results, tabulate_series
from tare_analysis.units import quantity
from tare_model.explain_entries import Survey
from tare_model.gains import Blame, Gain, count_comparisons, find_gains, last_surveys
from tare_model.intervals import Verdict
from tare_model.mechanism import Mechanism
from tare_model.switches import mechanism_of
from tare_model.units import parse_unit

# Nobody can picture the shares of a larger cost as percentages.
LARGEST_PERCENT = 400


@dataclass(frozen=True)
class Share:
    gain: Gain
    mechanism: Mechanism
    # With the engine's name, if the platform has several.
    title: str
    points: Points
    # What replaces the mechanism is surely worse, so its share is no part of the cost.
    is_worse_when_off: bool

    @property
    def is_cause(self) -> bool:
        return self.gain.verdict == Blame.CAUSE


@dataclass(frozen=True, kw_only=True)
class Account:
    """One metric on one platform."""

    survey: Survey
    reference: str
    benchmark: str
    metric: str
    unit: str
    # The reference's typical value, of which a point is a hundredth.
    reference_value: float
    cost: Points
    # The verdict that its interval gives, whether or not it is emulated.
    verdict: Verdict
    shares: list[Share]
    # The cost with every mechanism off.
    remainder: Points
    # What turning all of them off wins, beyond the sum of what each wins alone.
    interaction: Points
    # Of a stack: what each layer adds to those outside it.
    layers: list[tuple[str, Points]]
    outcome: RemedyOutcome | None
    # Of the case with every mechanism off, and of the reference.
    profiles: ProfilePair | None

    @property
    def case(self) -> str:
        return self.survey.case

    @property
    def is_in_units(self) -> bool:
        """Whether the cost is so large that its shares are given as amounts, and not in percent."""
        return self.cost.size > LARGEST_PERCENT

    @property
    def is_rate(self) -> bool:
        return parse_unit(self.unit).is_rate

    def in_units(self, points: float) -> str:
        """Rates do not add up, so the shares of one are multiples of the reference's time."""
        times = abs(points) / 100
        size = format_times(times) + TIMES if self.is_rate else quantity(times * self.reference_value, self.unit, 2)
        return ("-" if points < 0 else "") + size

    @property
    def causes(self) -> list[Share]:
        causes = (share for share in self.shares if share.is_cause)
        return sorted(causes, key=lambda share: (share.gain.is_covered, -share.gain.percent))

    @property
    def has_interaction(self) -> bool:
        """Whether `all_off` is a case of its own. Its interaction then includes the gains of what was no suspect."""
        return bool(self.shares[1:] or self.survey.others)

    @property
    def interaction_title(self) -> str:
        return "the others" if self.survey.others else "their interaction"

    @property
    def weight(self) -> tuple[float, float]:
        """How much it deserves a headline. The near end of each interval counts, so that noise does not lead."""
        return sum(share.gain.low for share in self.causes), self.cost.low if self.cost.low > 0 else 0


@dataclass(frozen=True)
class Explanation:
    shown: Results

    @cached_property
    def results(self) -> Results:
        """The main rounds. They are always taken against the run's own references."""
        return replace(self.shown, cases={case.name: case for case in self.shown.whole.series[0].cases})

    @cached_property
    def fresh(self) -> Results | None:
        whole = self.shown.whole
        has_rounds = whole.series[1:] and whole.series[-1].cases
        return tabulate_series(whole, whole.series[-1:], self.shown.machine_folder) if has_rounds else None

    @cached_property
    def surveys(self) -> list[Survey]:
        return last_surveys(self.results.journal)

    @cached_property
    def gains(self) -> list[Gain]:
        """A cause that the fresh rounds contradict was chance."""

        def is_contradicted(gain: Gain) -> bool:
            outcome = gain.verdict == Blame.CAUSE and self.find_outcome(gain.case.name, gain.benchmark, gain.metric)
            return bool(outcome and outcome.contradicts(gain))

        gains = find_gains(self.results.journal)
        return [replace(gain, verdict=Blame.INCONCLUSIVE) if is_contradicted(gain) else gain for gain in gains]

    @cached_property
    def profiles(self) -> dict[tuple[str, str], ProfilePair]:
        places = ((survey.all_off, name) for survey in self.surveys for name in self.results.request.benchmarks)
        return {place: pair for place in places if (pair := ProfilePair.of(self.results, *place))}

    @cached_property
    def accounts(self) -> list[Account]:
        """There is one for each figure that could be compared with the reference."""
        return [
            self.make_account(survey, benchmark, metric)
            for survey in self.surveys
            for benchmark, metric, _ in self.results.metrics()
            if self.results.compare((survey.case, benchmark, metric)).logs
        ]

    @cached_property
    def headlines(self) -> list[Account]:
        """The most telling metric of each platform and benchmark, with the largest causes first."""
        groups: dict[tuple[str, str], list[Account]] = {}
        for account in self.accounts:
            groups.setdefault((account.case, account.benchmark), []).append(account)

        def rank(account: Account) -> tuple[bool, tuple[float, float]]:
            return not self.results.metric(account.benchmark, account.metric).part, account.weight

        return sorted((max(group, key=rank) for group in groups.values()), key=rank, reverse=True)

    def make_share(self, gain: Gain, costs: Costs) -> Share:
        platform, switch = gain.case.platform, gain.switch
        mechanism = mechanism_of(switch, platform, self.results.header.manifest.engines)
        title = (
            f"{mechanism.title} in {platform.engine_names[switch.layer]}" if platform.layers[1:] else mechanism.title
        )
        points = costs.combine([gain.case.name], [switch.variant], count_comparisons(self.results.journal))
        if gain.verdict == Blame.CAUSE and not points.low > 0:
            # The tangent fails where the case's rounds differ manyfold, and the gain's own interval does not.
            left = self.results.compare((switch.variant, gain.benchmark, gain.metric)).ratio.mean
            points = replace(points, low=costs.from_log(left - math.log1p(gain.low / 100)) - costs.from_log(left))
        return Share(gain, mechanism, title, points, gain.high < -self.results.request.stop.margin)

    def find_outcome(self, case: str, benchmark: str, metric: str) -> RemedyOutcome | None:
        return find_outcome(self.results, self.fresh, case, benchmark, metric)

    def make_account(self, survey: Survey, benchmark: str, metric: str) -> Account:
        results, name, case = self.results, survey.case, self.results.cases[survey.case]
        costs, key = Costs(results, benchmark, metric), (name, benchmark, metric)
        gains = (gain for gain in self.gains if (gain.case.name, gain.benchmark, gain.metric) == key)
        shares = [self.make_share(gain, costs) for gain in gains]
        variants = [share.gain.switch.variant for share in shares if not share.is_worse_when_off]
        # All off wins cost(case) - cost(all off), and each variant wins cost(case) - cost(variant).
        interaction = costs.combine([name, *variants], [survey.all_off, *[name] * len(variants)])
        stacks = [case.reference, *(case.on_platform(each).name for each in case.platform.outer_stacks), name]
        # From outside, only the innermost layer is started, so a stack does not hold the cost of the outer ones.
        has_layers = (
            stacks[2:]
            and results.cases[case.reference].platform.is_native
            and not results.definition(benchmark).outside
        )
        layers = [
            (engine, costs.combine([stacks[place + 1]], [stacks[place]]))
            for place, engine in enumerate(case.platform.engine_names if has_layers else [])
        ]
        verdict = results.compare(key).ratio.interval().verdict(results.request.stop.margin)
        if verdict == Verdict.EQUIVALENT and results.may_hide_cost(name, benchmark):
            verdict = Verdict.INCONCLUSIVE
        return Account(
            survey=survey,
            reference=case.reference,
            benchmark=benchmark,
            metric=metric,
            unit=results.metric(benchmark, metric).unit,
            reference_value=geometric_mean(results.series[case.reference, benchmark, metric].values()),
            cost=costs.of(name),
            verdict=verdict,
            shares=shares,
            remainder=costs.of(survey.all_off),
            interaction=interaction,
            layers=layers,
            outcome=self.find_outcome(*key),
            profiles=self.profiles.get((survey.all_off, benchmark)),
        )
