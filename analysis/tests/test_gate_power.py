"""How often the gate fails two simulated default runs. docs/figures.md quotes what this prints as a program."""

import functools
import math

import numpy as np
import pytest
from default_run import default_run
from journals import read
from scipy import stats

from tare_analysis.gate.changes import find_changes
from tare_analysis.gate.shared_loss import estimate_weighted_mean

# The first release's four rounds of launches had a median interval of 31%, which this much more noise gives.
LAUNCHES = {"sliced": False, "noise": 3.5}


@functools.lru_cache(maxsize=2)
def simulate(seed, docker_keeps, **options):
    return read(default_run(seed, docker_keeps, **options))


def find_failing(trial, docker_keeps, max_loss, **options):
    pair = simulate(trial, 1, **options), simulate(trial + 1, docker_keeps, **options)
    return [change for change in find_changes([pair], max_loss) if change.fails()]


def count_failures(trials, *arguments, **options):
    return sum(bool(find_failing(trial, *arguments, **options)) for trial in range(trials))


@pytest.mark.parametrize("max_loss", [3, 5])
def test_two_default_runs_that_differ_by_a_tenth_in_docker_fail(max_loss):
    assert [{change.platform for change in find_failing(trial, 0.9, max_loss)} for trial in range(20)] == [
        {"docker"}
    ] * 20


def test_a_loss_in_everything_is_found_even_when_each_figure_is_too_noisy():
    for trial in range(20):
        shared, *singles = find_failing(trial, 0.7, 3, **LAUNCHES)
        assert (shared.platform, shared.title) == ("docker", "12 figures together") and len(singles) < 6


def test_false_alarms_stay_under_5_percent_even_when_no_loss_is_allowed():
    assert count_failures(200, 1, 0) <= 10


def test_a_weighted_mean_of_series_with_the_same_rounds_has_the_t_interval_of_its_rounds():
    series, weights = np.random.default_rng(1).normal(size=(3, 8)), [0.5, 0.25, 0.25]
    estimate = estimate_weighted_mean([dict(enumerate(logs)) for logs in series], weights)
    low, high = stats.ttest_1samp(weights @ series, 0).confidence_interval()
    assert (estimate.interval().low, estimate.interval().high) == pytest.approx(
        (100 * math.exp(low), 100 * math.exp(high))
    )


def print_table(trials=400):
    for name, options, cases in (
        ("slices", {}, [(1, 3), (1, 0), (0.97, 3), (0.95, 3), (0.9, 5), (0.9, 3)]),
        ("launches", LAUNCHES, [(1, 0), (0.9, 3), (0.7, 3)]),
    ):
        for docker_keeps, max_loss in cases:
            failures = count_failures(trials, docker_keeps, max_loss, **options)
            print(f"| {name} | {1 - docker_keeps:.0%} | {max_loss} | {failures / trials:.1%} |", flush=True)


if __name__ == "__main__":
    print_table()
