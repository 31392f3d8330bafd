"""An explanation's journal holds two runs: the rounds with the variants, and the fresh rounds of the remedies."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

from tare_model.entries import Entry
from tare_model.errors import TareError
from tare_model.explain_entries import Remedies, RemedyEntry, Survey, VariantEntry
from tare_model.journal import Header, Journal
from tare_model.request import Request
from tare_model.serialization import DecodeError


def make_journal(header: Header, request: Request, entries: Iterable[Entry]) -> Journal:
    journal = Journal(replace(header, request=request))
    journal.add(*entries)
    try:
        for entry in journal.entries:
            journal.header.validate(entry)
    except DecodeError as error:
        raise TareError(f"the journal is damaged: an entry of its explanation {error}") from None
    return journal


def add_variants(request: Request, surveys: Iterable[Survey]) -> Request:
    platforms = [*request.platforms, *(variant for survey in surveys for variant in survey.variants)]
    # With a precision, each further round has every platform, so that a variant never lacks its platform's value.
    precision = request.precision or (1.0 if request.budget else None)
    return replace(request, platforms=list(dict.fromkeys(platforms)), precision=precision)


def with_variants(journal: Journal) -> Journal:
    """Return the main rounds as an ordinary run, which has the variants among its platforms."""
    if not journal.header.request.explain:
        return journal
    entries = (entry.entry if isinstance(entry, VariantEntry) else entry for entry in journal.entries)
    return make_journal(journal.header, add_variants(journal.header.request, journal.select(Survey)), entries)


def last_remedies(journal: Journal) -> Remedies | None:
    """Return the plan that counts. A resumed run makes another if its further rounds have changed the causes."""
    return next((entry for entry in reversed(journal.entries) if isinstance(entry, Remedies)), None)


def remedy_rounds(journal: Journal) -> Journal | None:
    """Return the fresh rounds as an ordinary run, or None if there is no remedy to measure."""
    asked, plan = journal.header.request, last_remedies(journal)
    # A remedy may lead back to the reference, which cannot be compared with itself.
    if not plan or not (remedies := [each for each in plan.remedies if each.remedied != asked.reference_platform]):
        return None
    request = replace(
        asked,
        platforms=list(dict.fromkeys([asked.reference_platform, *(remedy.remedied for remedy in remedies)])),
        benchmarks=list(dict.fromkeys(remedy.benchmark for remedy in remedies)),
        rounds=plan.rounds,
        seed=asked.seed + 1,
        budget=None,
        precision=None,
    )
    start = next(place for place, entry in enumerate(journal.entries) if entry is plan)
    entries = (entry.entry for entry in journal.entries[start:] if isinstance(entry, RemedyEntry))
    # Each remedy runs only the benchmarks that it was chosen for, and the reference runs them all.
    wanted = {(platform, each.benchmark) for each in remedies for platform in (each.remedied, asked.reference_platform)}
    left_out = frozenset(itertools.product(request.platforms, asked.benchmarks)) - wanted
    return replace(make_journal(journal.header, request, entries), left_out=left_out)
