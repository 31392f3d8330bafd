import pytest

from fake_machine import make_header, make_request
from tare_model.entries import Extension, Sample
from tare_model.journal import Journal
from tare_runner.schedule.tally import Tally

REQUEST = make_request(rounds=10, budget=1000)


def noisy_journal(measured, rounds):
    """The platform has a value only in its first so many rounds, and those are far apart."""
    entries = [Extension.of_all(number, REQUEST.cases, ["work"]) for number in range(11, rounds + 1)]
    for number in range(1, rounds + 1):
        values = {"native": 1} | ({"box": 2.0 ** (-1) ** number} if number <= measured else {})
        for platform, value in values.items():
            entries.append(Sample(round=number, case=platform, benchmark="work", values={"time": value}))
    return Journal(make_header(REQUEST), *entries)


@pytest.mark.parametrize(
    ("measured", "rounds", "is_open"),
    [(10, 10, True), (5, 10, True), (4, 10, False), (1, 10, False), (10, 20, True), (10, 21, False)],
)
def test_a_metric_that_fails_in_most_rounds_is_not_waited_for(measured, rounds, is_open):
    journal = noisy_journal(measured, rounds)
    assert (("box", "work") in Tally(journal, journal.series[0]).find_open_cells()) == is_open
