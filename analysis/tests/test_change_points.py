"""The search for steps and slides. checks/figures/change_points.py measures its error rates closely."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from change_points import METRICS, NOISES, RUNS, placement_rate
from tare_analysis.stats.change_points import find_courses
from tare_analysis.stats.intervals import Estimate


def spans(points):
    return [(shift.first, shift.last) for shift in find_courses([points])[0].shifts]


def test_runs_that_differ_by_more_than_their_intervals_are_still_steady():
    chance, noise = np.random.default_rng(1), NOISES["days differ by 3 errors"]
    courses = [course for _ in range(4) for course in noise.simulate(chance, np.zeros((METRICS, RUNS)))]
    assert sum(bool(course.shifts) for course in courses) <= 1


def test_a_step_of_three_errors_among_fifty_metrics_is_usually_placed():
    assert placement_rate(3, range(5, 16), histories=4) >= 0.7


def test_a_run_with_a_wide_interval_is_no_step_and_one_with_a_narrow_interval_is():
    steady = [Estimate(0.001 * (-1) ** number, 0.002, 5) for number in range(12)]
    assert spans([*steady, Estimate(-0.2, 0.2, 5)]) == []
    assert spans([*steady, Estimate(-0.2, 0.002, 5)]) == [(12, 12)]


def test_a_move_well_within_the_intervals_is_no_change():
    assert spans([Estimate(0.001 * (number > 5), 0.02, 5) for number in range(12)]) == []


@pytest.mark.parametrize("count", range(1, 8))
def test_equal_values_have_no_change(count):
    assert spans([Estimate(0.5)] * count) == spans([Estimate(0.5, 0, 3)] * count) == []


def test_a_long_history_has_each_of_its_steps_and_its_slide():
    truth = np.concatenate([np.zeros(40), np.full(40, -0.1), np.linspace(-0.1, -0.4, 61), np.full(59, -0.2)])
    values = truth + np.random.default_rng(1).normal(0, 0.005, len(truth))
    first, slide, last = spans([Estimate(value, 0.005, 5) for value in values])
    assert (first, last) == ((40, 40), (141, 141)) and slide == pytest.approx((81, 140), abs=4)


def test_a_slide_that_bends_is_one_change():
    values = np.log(np.linspace(98, 68, 20)) + np.random.default_rng(1).normal(0, 0.001, 20)
    assert spans([Estimate(value, 0.001, 5) for value in values]) == [(1, 19)]


MEANS = st.floats(-20, 20)
POINTS = st.builds(Estimate, MEANS) | st.builds(Estimate, MEANS, st.floats(0, 5), st.integers(1, 40))


@given(st.lists(POINTS, min_size=1, max_size=14))
def test_any_series_gets_finite_levels_and_shifts_that_do_not_overlap(points):
    (course,) = find_courses([points])
    places = [place for shift in course.shifts for place in range(shift.first, shift.last + 1)]
    assert np.isfinite(course.levels).all() and places == sorted(set(places) & set(range(1, len(points))))
