"""Takes an explanation through its steps: the survey, the rounds, the remedies, the counts and the profiles."""

import math
from dataclasses import replace

from tare_model.case import Case
from tare_model.entries import AddedCases, Sample
from tare_model.explain_entries import Remedies, Remedy
from tare_model.gains import Blame, choose_remedies, find_gains, last_remedies
from tare_model.journal import Journal
from tare_model.measured import Measured
from tare_model.statistics import t_quantile
from tare_model.stop_rule import StopRule
from tare_runner.explain.counting import gather_evidence
from tare_runner.explain.profiling import profile_remainders
from tare_runner.explain.survey import survey_cases, widen_surveys
from tare_runner.schedule.conductor import Conductor

LEAST_FRESH_ROUNDS = 3


def plan_remedies(journal: Journal) -> tuple[list[Remedy], list[Case]]:
    """Return the remedies, and the cases of their fresh rounds. Each runs only the benchmarks that it is needed for."""
    suffix = f"/fresh{len(journal.series) if journal.series[1:] else ''}"
    remedies, fresh = [], dict[str, Case]()
    for (name, benchmark), (mechanisms, remedied) in choose_remedies(journal).items():
        reference = journal.cases[remedied.reference]
        # A remedy may lead back to the reference, which cannot be compared with itself.
        own_name = remedied.name + suffix if remedied.name != reference.name else ""
        remedy = Remedy(case=name, benchmark=benchmark, mechanisms=mechanisms, remedied=remedied.name, fresh=own_name)
        remedies.append(replace(remedy, unremedied=own_name and name + suffix))
        for case in (reference, journal.cases[name], remedied) if own_name else ():
            renamed = replace(case, name=case.name + suffix, reference=reference.name + suffix, benchmarks=[])
            if benchmark not in (benchmarks := fresh.setdefault(renamed.name, renamed).benchmarks):
                benchmarks.append(benchmark)
    return remedies, list(fresh.values())


def count_fresh_rounds(journal: Journal) -> int:
    """Return as many as the main ones. Under a budget, fewer do if they would show a gain of half the size."""
    stop = journal.header.request.stop
    measured, most = (
        Measured(journal, stop.pilot),
        min(stop.rounds, max((each.round for each in journal.select(Sample)), default=0)),
    )
    causes = [gain for gain in find_gains(journal) if gain.verdict == Blame.CAUSE and not gain.is_covered]
    gains = [measured.compare((each.switch.variant, each.benchmark, each.metric), each.case.name) for each in causes]

    def is_enough(rounds: int) -> bool:
        errors = ((each.ratio.error * math.sqrt(each.rounds / rounds), each.ratio.mean) for each in gains)
        return all(t_quantile(rounds - 1) * error <= mean / 2 for error, mean in errors)

    return next(filter(is_enough, range(LEAST_FRESH_ROUNDS, most) if stop.budget else []), most)


def measure_remedies(conductor: Conductor) -> None:
    """Measure them afresh. The rounds that chose them would flatter them, since luck had a part in the choice."""
    ledger, journal = conductor.ledger, conductor.ledger.journal
    (remedies, cases), earlier = plan_remedies(journal), last_remedies(journal)
    if not earlier or [replace(each, fresh="", unremedied="") for each in earlier.remedies] != [
        replace(each, fresh="", unremedied="") for each in remedies
    ]:
        stop = StopRule(rounds=count_fresh_rounds(journal), margin=conductor.request.stop.margin)
        ledger.writer.append(AddedCases(cases=cases, stop=stop), Remedies(remedies=remedies))
    if cases:
        ledger.say(f"measuring in fresh rounds: {', '.join(dict.fromkeys(each.remedied for each in remedies))}")
        conductor.measure(len(journal.series) - 1)


def explain(conductor: Conductor) -> None:
    """Do whatever the journal lacks."""
    survey_cases(conductor)
    # If the fresh rounds show the slices to be wrong, the main rounds lose their values too.
    withdrawals = -1
    while withdrawals != conductor.ledger.withdrawals:
        conductor.measure()
        withdrawals = conductor.ledger.withdrawals
        widen_surveys(conductor)
        if withdrawals == conductor.ledger.withdrawals:
            measure_remedies(conductor)
    gather_evidence(conductor)
    profile_remainders(conductor)
