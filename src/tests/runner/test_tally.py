import pytest
from hypothesis import given
from hypothesis import strategies as st

from fake_machine import make_header, make_request
from tare_model.entries import Sample
from tare_model.journal import Journal
from tare_model.statistics import NO_PILOT, Pilot
from tare_runner.schedule.rounds import schedule_rounds
from tare_runner.schedule.tally import Distances


@given(st.lists(st.floats(-2, 2), min_size=2, max_size=30), st.sampled_from([NO_PILOT, Pilot(5), Pilot(5, True)]))
def test_the_running_interval_is_the_reports(values, pilot):
    logs = dict(enumerate(values, 1))
    distances = Distances(pilot)
    for number, log in logs.items():
        distances.add(number, log)
    assert distances.half_width == pytest.approx(pilot.half_width(logs), abs=1e-9)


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
def test_deciding_about_rounds_reads_each_entry_once(precision):
    request, entries = make_request(rounds=5, precision=precision, budget=200), CountedEntries()
    journal, now = Journal(make_header(request), entries), [0]
    for round_ in schedule_rounds(request, journal, entries.append, lambda line: None, lambda: now[0]):
        for platform in round_.platforms:
            now[0] += 1
            values = {"time": 3 if platform == "box" and round_.number % 2 else 1}
            entries.append(Sample(round=round_.number, platform=platform, benchmark="work", values=values, seconds=1))
    assert len(entries) > 100 and entries.reads <= len(entries)
