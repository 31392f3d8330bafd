"""Tells which metrics of an imported table have a direction that nothing in the table gave."""

from tare_analysis.units import is_time
from tare_model.benchmark import Better
from tare_model.journal import Header

# The first release recorded its guesses only in this note, which names the first few.
FIRST_RELEASE_NOTE = "With no `better` and no unit of time, higher is taken as better for "


def is_guessed(header: Header, benchmark: str, metric: str) -> bool:
    if not (origin := header.imported):
        return False
    if origin.guessed:
        return metric in origin.guessed.get(benchmark, [])
    definition = header.manifest.benchmarks[benchmark].metrics[metric]
    notes = [note for note in origin.notes if note.startswith(FIRST_RELEASE_NOTE)]
    may_be_named = any(f"{benchmark} {metric}" in note or note.endswith(" more.") for note in notes)
    return may_be_named and definition.better == Better.HIGHER and not is_time(definition.unit)
