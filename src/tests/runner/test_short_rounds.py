"""Ending a pilot early, and short rounds, must not change a figure or the coverage of its interval."""

import random
import statistics

import pytest

from tare_model.contrast import Contrast, Term
from tare_model.intervals import Estimate
from tare_model.stop_rule import StopRule
from tare_runner.schedule.agreement import has_rare_stalls
from tare_runner.schedule.rounds import LEAST_SETTLING_ROUNDS

RULE = StopRule(rounds=10, budget=390, ends_early=True)


def estimate_after_pilot(chance, truth, noise):
    logs = {}
    for number in range(1, RULE.rounds + 1):
        logs[number] = chance.gauss(truth, noise)
        if number >= LEAST_SETTLING_ROUNDS and RULE.is_settled(Estimate.of(logs), in_pilot=True):
            break
    return Estimate.of(logs, RULE.pilot)


# These are the noises at which about half of the pilots end early, which is the hardest for an interval.
@pytest.mark.parametrize(("truth", "noise"), [(0, 0.003), (0, 0.005), (0.02, 0.007), (0.7, 0.05), (0.7, 0.09)])
def test_a_pilot_that_may_end_early_keeps_its_coverage(truth, noise):
    chance = random.Random(1)
    estimates = [estimate_after_pilot(chance, truth, noise) for _ in range(1000)]
    assert min(each.freedom for each in estimates) < RULE.rounds - 1
    assert statistics.fmean(abs(each.mean - truth) <= each.half_width() for each in estimates) >= 0.92


def compare_times(stall_chance, seed):
    chance = random.Random(seed)

    def time_rounds(stall_chance):
        runs = (chance.lognormvariate(0, 0.1) + 30 * (chance.random() < stall_chance) for _ in range(80 * 6))
        return {number: statistics.fmean(six) for number, six in enumerate(zip(*[runs] * 6, strict=True))}

    return Contrast([Term(1, time_rounds(stall_chance)), Term(-1, time_rounds(0))], sign=-1)


def test_a_stall_in_only_some_rounds_is_seen_and_plain_noise_is_not_taken_for_one():
    assert all(has_rare_stalls(compare_times(0.03, seed)) for seed in range(20))
    assert not any(has_rare_stalls(compare_times(0, seed)) for seed in range(20))
