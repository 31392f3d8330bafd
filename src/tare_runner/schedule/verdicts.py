"""Says each verdict as it settles, so that a run can be read, or stopped, before its end."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from tare_model.contrast import Contrast
from tare_model.entries import Sample
from tare_model.intervals import Interval, Position, Verdict
from tare_model.measured import Key
from tare_model.statistics import t_quantile
from tare_model.stop_rule import TAIL_IN_PILOT
from tare_runner.schedule.pursuit import list_judged_claims
from tare_runner.schedule.tally import LAUNCH, Cell, Tally

# The opening of a run has at least the rounds that a first verdict usually needs, within these seconds.
OPENING_ROUNDS, OPENING_SECONDS = 4, 30


def widen(contrast: Contrast) -> Interval:
    """Return an interval that may be read after every round of the pilot."""
    estimate = contrast.estimate
    more = (t_quantile(estimate.freedom, TAIL_IN_PILOT) - t_quantile(estimate.freedom)) * estimate.error
    return Interval.around(estimate.mean, estimate.half_width() + more)


@dataclass
class Announcer:
    tally: Tally
    # By the text of a claim, or by figure, the verdict that was said last.
    said: dict[str | Key, str] = field(default_factory=dict)

    @property
    def is_on(self) -> bool:
        """Only a run that looks at its figures anyway says its verdicts."""
        header, stop = self.tally.journal.header, self.tally.series.stop
        return bool(stop.budget) and not (stop.fixed_goal or header.request.workloads or header.machine.emulated)

    def choose_opening(self, prices: Mapping[Cell, float]) -> list[str]:
        """Return the quickest benchmarks, if the first verdict would otherwise take long. They go first."""
        stop = self.tally.series.stop
        can_open = self.is_on and not self.is_for_claims and OPENING_ROUNDS <= stop.least_rounds < stop.rounds
        if not can_open or any(self.tally.journal.select(Sample)):
            return []
        costs = defaultdict[str, float](float)
        for (_, name), seconds in prices.items():
            costs[name] += seconds * stop.least_rounds
        names = sorted(costs.keys() - {LAUNCH}, key=lambda name: (costs[name], name))
        totals = itertools.accumulate(costs[name] for name in names)
        fitting = [name for name, total in zip(names, totals, strict=True) if costs[LAUNCH] + total <= OPENING_SECONDS]
        return fitting if sum(costs.values()) > 2 * OPENING_SECONDS else []

    @property
    def is_for_claims(self) -> bool:
        return bool(self.tally.journal.header.request.pursued_claims)

    def list_news(self, round_number: int) -> list[str]:
        """Return the lines to say after a round."""
        describe = self.describe_claims if self.is_for_claims else self.describe_figures
        return list(describe(in_pilot=round_number < self.tally.series.stop.rounds)) if self.is_on else []

    def is_new(self, subject: str | Key, verdict: str) -> bool:
        before, self.said[subject] = self.said.get(subject), verdict
        return before != verdict

    def describe_claims(self, in_pilot: bool) -> Iterator[str]:
        stop, measured = self.tally.series.stop, self.tally.measured
        for claim, contrast in list_judged_claims(self.tally):
            interval = widen(contrast) if in_pilot else contrast.ratio.interval()
            position = interval.position(claim.low, claim.high or math.inf)
            if position == Position.OPEN or stop.count_rounds_to_clear(contrast.ratio, contrast.rounds, claim.limits):
                continue
            keys = ((each, claim.benchmark, metric) for each in claim.platforms for metric in claim.metrics)
            if position == Position.WITHIN and any(map(measured.may_hide_cost, keys)):
                continue
            if self.is_new(claim.text, verdict := "reproduced" if position == Position.WITHIN else "contradicted"):
                yield f"{verdict}: {claim.text}"

    def judge(self, key: Key, in_pilot: bool) -> Verdict:
        """Return the figure's verdict if that is safe."""
        stop, measured, reference = self.tally.series.stop, self.tally.measured, self.tally.references[key[0]]
        contrast = measured.compare(key, reference)
        if not contrast.estimate.freedom or stop.count_rounds_needed(contrast.estimate, contrast.rounds):
            return Verdict.INCONCLUSIVE
        verdict = (widen(contrast) if in_pilot else contrast.estimate.interval()).verdict(stop.margin)
        # As its interval narrows, a small difference may yet turn out to lie within the margin.
        is_small = abs(contrast.estimate.mean) < math.log1p(stop.margin / 100)
        may_be_equivalent = is_small and not any(
            measured.may_hide_cost((each, *key[1:])) for each in (key[0], reference)
        )
        return verdict if may_be_equivalent == (verdict == Verdict.EQUIVALENT) else Verdict.INCONCLUSIVE

    def describe_figures(self, in_pilot: bool) -> Iterator[str]:
        self.tally.catch_up()
        manifest = self.tally.journal.header.manifest
        cases = [
            case.name
            for case in self.tally.series.cases
            if not (case.is_reference or case.is_control) and case.platform.is_known(manifest.engines)
            if not any(engine.emulated for engine in case.platform.stack(manifest.engines))
        ]
        for benchmark, name in dict.fromkeys(key[1:] for key in self.tally.measured.values):
            metric, news = manifest.benchmarks[benchmark].metrics[name], dict[Verdict, list[str]]()
            for key in [] if metric.part else [(case, benchmark, name) for case in cases]:
                if (verdict := self.judge(key, in_pilot)) != Verdict.INCONCLUSIVE and self.is_new(key, verdict):
                    news.setdefault(verdict, []).append(key[0])
            if news:
                clauses = "; ".join(f"{verdict} on {', '.join(names)}" for verdict, names in news.items())
                yield f"settled: {metric.label or name} ({benchmark}) is {clauses}"
