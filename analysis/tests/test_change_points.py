"""The search for steps and slides. checks/figures/change_points.py measures its error rates closely."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from change_points import METRICS, NOISES, RUNS, placement_rate
from tare_analysis.stats.change_points import find_courses
from tare_model.intervals import Estimate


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


def make_noisy(truth, error=math.nan):
    values = truth + np.random.default_rng(2).normal(0, 0.003, len(truth))
    return [Estimate(value, error, 5 if error > 0 else 0) for value in values]


@pytest.mark.parametrize("error", [math.nan, 0.003])
@pytest.mark.parametrize(
    ("count", "strays"),
    [(10, [2]), (20, [3, 5, 16]), (20, [9]), (20, [11]), (60, [4, 6, 8, 15, 22, 27, 36, 40, 44, 51, 55, 58])],
)
def test_single_runs_far_off_are_named_and_hide_no_step(count, strays, error):
    truth = -0.05 * (np.arange(count) >= count // 2)
    truth[strays] += np.resize([-0.6, -0.3, -0.9, 0.4], len(strays))
    (course,) = find_courses([make_noisy(truth, error)])
    assert [(shift.first, shift.last) for shift in course.shifts] == [(count // 2, count // 2)]
    assert course.shifts[0].size == pytest.approx(-0.05, abs=0.006) and list(course.strays) == strays


def test_bad_runs_that_come_in_pairs_are_dips_and_hide_no_step():
    truth, pairs = -0.1 * (np.arange(80) >= 40), [5, 14, 22, 31, 47, 56, 64, 73]
    for first in pairs:
        truth[first : first + 2] -= 0.6
    assert spans(make_noisy(truth)) == [(at, at) for at in sorted([40, *pairs, *(first + 2 for first in pairs)])]


@pytest.mark.parametrize("levels", [[0, -0.2] * 16, -0.06 * np.arange(18)], ids=["up and down", "a staircase"])
def test_any_number_of_steps_is_found(levels):
    assert spans(make_noisy(np.repeat(levels, 4))) == [(at, at) for at in range(4, 4 * len(levels), 4)]


def test_the_last_digit_of_rounded_values_makes_no_stray_run():
    values = np.log([100, 100, 101, 100, 100, 100, 101, 100, 100, 99, 100, 100, 100, 100])
    (course,) = find_courses([list(map(Estimate, values))])
    assert not course.shifts and not course.strays


MEANS = st.floats(-20, 20)
POINTS = st.builds(Estimate, MEANS) | st.builds(Estimate, MEANS, st.floats(0, 5), st.integers(1, 40))


@given(st.lists(POINTS, min_size=1, max_size=14))
def test_any_series_gets_finite_levels_and_shifts_that_do_not_overlap(points):
    (course,) = find_courses([points])
    places = [place for shift in course.shifts for place in range(shift.first, shift.last + 1)]
    assert np.isfinite(course.levels).all() and places == sorted(set(places) & set(range(1, len(points))))
