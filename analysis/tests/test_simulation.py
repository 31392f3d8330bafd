"""The analysis together with the runner's own schedule."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulation
from tare_model.intervals import Estimate
from tare_model.statistics import Pilot


@given(st.lists(st.floats(-1, 1), min_size=2, max_size=30), st.builds(Pilot, st.integers(2, 10), st.booleans()))
def test_a_pilot_never_makes_an_interval_narrower(values, pilot):
    logs = dict(enumerate(values, 1))
    assert Estimate.of(logs, pilot).half_width() >= Estimate.of(logs).half_width()


@pytest.mark.parametrize("options", [{"rounds": 4}, {"precision": 1.5, "budget": 1e6}, {"precision": 1, "budget": 29}])
def test_intervals_cover_the_truth_under_drift_and_skewed_noise(options):
    held, _ = simulation.coverage(simulation.REQUEST.with_options(**options), (0.02, 0.02), 800)
    assert 93 <= held <= 97


def test_stopping_at_a_verdict_decides_most_claims_and_gives_no_more_wrong_ones():
    request = simulation.REQUEST.with_options(rounds=6, budget=61)
    # On the claim's edge, a 95% interval of fixed rounds gives each verdict 2.5 times in 100.
    assert sum(simulation.judge_claim(request, 0.95, (0.02, 0.04), 300)[:2]) <= 6.5
    reproduced, contradicted, rounds = simulation.judge_claim(request, 0.99, (0.02, 0.04), 50)
    assert reproduced >= 90 and not contradicted and rounds < 24


def test_a_hundred_metrics_raise_few_false_alarms_and_one_regression_is_still_found():
    assert simulation.alarms(simulation.REQUEST, [0] * 100, 0, (0.02, 0.02), 100) <= 5
    assert simulation.alarms(simulation.REQUEST, [20] + [0] * 99, 3, (0.02, 0.02), 10) == 100
