import pytest
from tare_runner.schedule.stopping import Cell, find_open_cells

from fake_machine import make_header, make_request
from tare_model.entries import Extension, Sample
from tare_model.journal import Journal

REQUEST = make_request(rounds=10, budget=1000)


def noisy_journal(measured, rounds):
    """The platform has a value only in its first so many rounds, and those are far apart."""
    entries = [Extension(round=number, benchmarks=["work"]) for number in range(11, rounds + 1)]
    for number in range(1, rounds + 1):
        values = {"native": 1} | ({"box": 2.0 ** (-1) ** number} if number <= measured else {})
        for platform, value in values.items():
            entries.append(Sample(round=number, platform=platform, benchmark="work", values={"time": value}))
    return Journal(make_header(REQUEST), entries)


@pytest.mark.parametrize(
    ("measured", "rounds", "is_open"),
    [(10, 10, True), (5, 10, True), (4, 10, False), (1, 10, False), (10, 20, True), (10, 21, False)],
)
def test_a_metric_that_fails_in_most_rounds_is_not_waited_for(measured, rounds, is_open):
    assert (Cell("work", "box") in find_open_cells(REQUEST, noisy_journal(measured, rounds))) == is_open
