"""Takes an explanation through its steps: the survey, the rounds with the variants, the remedies and the counting."""

from dataclasses import replace

from tare_model.case import Case
from tare_model.entries import AddedCases, Sample
from tare_model.explain_entries import Remedies, Remedy
from tare_model.gains import choose_remedies, last_remedies
from tare_model.journal import Journal
from tare_model.stop_rule import StopRule
from tare_runner.explain.counting import gather_evidence
from tare_runner.explain.survey import survey_cases
from tare_runner.schedule.conductor import Conductor


def plan_remedies(journal: Journal) -> tuple[list[Remedy], list[Case]]:
    """Return the remedies, and the cases of their fresh rounds. Each runs only the benchmarks that it is needed for."""
    suffix = f"/fresh{len(journal.series) if journal.series[1:] else ''}"
    remedies, fresh = [], dict[str, Case]()
    for (name, benchmark), (mechanisms, remedied) in choose_remedies(journal).items():
        reference = journal.cases[remedied.reference]
        # A remedy may lead back to the reference, which cannot be compared with itself.
        own_name = remedied.name + suffix if remedied.name != reference.name else ""
        remedies.append(
            Remedy(case=name, benchmark=benchmark, mechanisms=mechanisms, remedied=remedied.name, fresh=own_name)
        )
        for case in (reference, remedied) if own_name else ():
            renamed = replace(case, name=case.name + suffix, reference=reference.name + suffix, benchmarks=[])
            fresh.setdefault(renamed.name, renamed).benchmarks.append(benchmark)
    return remedies, list(fresh.values())


def measure_remedies(conductor: Conductor) -> None:
    """Measure them afresh. The rounds that chose them would flatter them, since luck had a part in the choice."""
    ledger, journal = conductor.ledger, conductor.ledger.journal
    (remedies, cases), earlier = plan_remedies(journal), last_remedies(journal)
    if not earlier or [replace(each, fresh="") for each in earlier.remedies] != [
        replace(each, fresh="") for each in remedies
    ]:
        measured = max((sample.round for sample in journal.select(Sample)), default=0)
        stop = StopRule(rounds=min(conductor.request.stop.rounds, measured), margin=conductor.request.stop.margin)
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
        measure_remedies(conductor)
    gather_evidence(conductor)
