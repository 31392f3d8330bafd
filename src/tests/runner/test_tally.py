import pytest

from fake_machine import make_ledger, make_request
from tare_model.entries import Sample
from tare_runner.schedule.rounds import schedule_rounds


class CountedEntries(list):
    """Counts how many entries are read from it."""

    reads = 0

    def __iter__(self):
        self.reads += len(self)
        return super().__iter__()

    def __getitem__(self, part):
        self.reads += len(found := super().__getitem__(part))
        return found


@pytest.mark.parametrize("precision", [None, 0.001])
def test_deciding_about_rounds_does_not_read_the_whole_journal_in_each(precision):
    request, entries = make_request(rounds=5, precision=precision, budget=200), CountedEntries()
    ledger, now = make_ledger(request), [0]
    ledger.journal.entries = entries
    for round_ in schedule_rounds(ledger.journal.series[0], ledger, lambda: now[0]):
        for case in round_.cases:
            now[0] += 1
            values = {"time": 3 if case.name == "box" and round_.number % 2 else 1}
            entries.append(Sample(round=round_.number, case=case.name, benchmark="work", values=values, seconds=1))
    # Once for its seconds, and once for its values.
    assert len(entries) > 100 and entries.reads <= 2 * len(entries)
