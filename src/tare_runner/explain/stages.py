"""Takes an explanation through its stages: the survey, the rounds with the variants, the remedies and the counting."""

import itertools
from dataclasses import replace

from tare_model.entries import Sample
from tare_model.explain_entries import Remedies
from tare_model.gains import choose_remedies
from tare_model.stages import last_remedies, remedy_rounds, with_variants
from tare_runner.explain.counting import gather_evidence
from tare_runner.explain.survey import survey_platforms
from tare_runner.explain.writers import RemedyWriter, StageWriter, VariantWriter
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.preparation import find_pair_obstacle
from tare_runner.schedule.series import Series


def begin_stage(asked: Series, writer: StageWriter) -> Series:
    """Return the stage's rounds. They do the very work of the run that was asked for, and keep its skips."""
    recorded = writer.journal.header.request
    # A resumed run may have other limits than its journal, and has its own way to the other machines.
    request = replace(
        asked.request,
        platforms=recorded.platforms,
        benchmarks=recorded.benchmarks,
        rounds=recorded.rounds,
        seed=recorded.seed,
        precision=recorded.precision,
        budget=asked.request.budget if recorded.budget else None,
    )
    ledger = Ledger(writer, asked.ledger.say)
    ledger.skipped |= asked.ledger.skipped
    return replace(asked, request=request, ledger=ledger)


def measure_variants(asked: Series) -> Series:
    """Return the run that was asked for, with the plans that these rounds ended with."""
    whole = asked.ledger.writer
    series = begin_stage(asked, VariantWriter(whole, with_variants(whole.journal)))
    variants = [platform for platform in series.request.platforms if platform not in asked.request.platforms]
    for platform, name in itertools.product(variants, series.request.benchmarks):
        obstacle = find_pair_obstacle(series.request, series.sandbox, platform, name)
        if obstacle and series.ledger.can_run(platform, name):
            series.ledger.skip(obstacle, platform, name)
    return replace(asked, benchmarks=series.run().benchmarks)


def measure_remedies(asked: Series) -> None:
    """Measure them afresh. The rounds that chose them would flatter them, since luck had a part in the choice."""
    whole = asked.ledger.writer
    main = with_variants(whole.journal)
    remedies, earlier = choose_remedies(main), last_remedies(whole.journal)
    if not earlier or earlier.remedies != remedies:
        rounds = min(asked.request.rounds, max((sample.round for sample in main.select(Sample)), default=0))
        whole.append(Remedies(remedies=remedies, rounds=rounds))
    if not (stage := remedy_rounds(whole.journal)):
        return
    series = begin_stage(asked, RemedyWriter(whole, stage))
    series.ledger.skipped |= stage.left_out
    series.ledger.say(f"measuring in fresh rounds: {', '.join(dict.fromkeys(each.remedied for each in remedies))}")
    series.run()


def explain(asked: Series) -> None:
    """Do whatever the journal lacks."""
    survey_platforms(asked)
    asked = measure_variants(asked)
    measure_remedies(asked)
    gather_evidence(asked)
