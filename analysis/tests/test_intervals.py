import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tare_analysis.stats.outliers import outliers
from tare_model.contrast import Contrast, Term
from tare_model.intervals import Interval

PAIRS = st.lists(st.tuples(st.floats(1e-3, 1e6), st.floats(1e-3, 1e6)), min_size=3, max_size=12)


def paired_interval(values, native, better):
    terms = [Term(1, dict(enumerate(values))), Term(-1, dict(enumerate(native)))]
    return Contrast(terms, 1 if better == "higher" else -1).ratio.interval()


def test_the_interval_is_a_t_interval_on_log_ratios():
    values, native = np.array([61, 58, 66, 60.0]), np.array([100, 97, 104, 99.0])
    low, high = stats.ttest_rel(np.log(values), np.log(native)).confidence_interval()
    found = paired_interval(values, native, "higher")
    assert (found.low, found.high) == pytest.approx((100 * math.exp(low), 100 * math.exp(high)))
    assert found.relative == pytest.approx(100 * stats.gmean(values / native))


@given(PAIRS)
def test_a_time_gives_the_same_figure_as_its_rate(pairs):
    values, native = np.array(pairs).T
    rate, time = paired_interval(values, native, "higher"), paired_interval(1 / values, 1 / native, "lower")
    assert (time.relative, time.low, time.high) == pytest.approx((rate.relative, rate.low, rate.high))


def test_intervals_cover_the_truth_95_times_in_100_under_drift():
    random = np.random.default_rng(1)
    covered = 0
    for _ in range(2000):
        drift = random.lognormal(0, 0.3, 4)
        found = paired_interval(
            0.6 * drift * random.lognormal(0, 0.05, 4), drift * random.lognormal(0, 0.05, 4), "higher"
        )
        covered += found.low < 60 < found.high
    assert 1860 <= covered <= 1940


def test_two_wild_rounds_give_a_wide_interval_and_no_overflow():
    assert paired_interval([1e-40, 1e40], [1, 1], "higher").verdict(3) == "inconclusive"


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (90, 99, "slower"),
        (101, 110, "faster"),
        (97.5, 99, "equivalent"),
        (97, 103, "equivalent"),
        (96, 101, "inconclusive"),
        (math.nan, math.nan, "inconclusive"),
    ],
)
def test_the_verdict(low, high, verdict):
    assert Interval((low + high) / 2, low, high).verdict(3) == verdict


def test_only_a_far_value_is_an_outlier():
    assert outliers([100, 101, 99, 100, 50]) == [False, False, False, False, True]
    assert not any(outliers([100, 100, 100, 101]))
