"""The search of `tare size`, on simulated servers whose needs are known."""

import math
import random
from dataclasses import replace

import pytest

from fake_machine import make_ledger, make_request
from tare_model.case import Case
from tare_model.entries import AddedCases, Failure, Sample
from tare_model.sizing import Attempt, Goal, Sizing
from tare_model.stop_rule import StopRule
from tare_runner.size.lost_steps import skip_lost_steps
from tare_runner.size.search import FRESH, ROUNDS, Search
from tare_runner.size.steps import RATES

GOAL = Goal(text="p99<20", metric="p99", limit=20, is_ceiling=True)
LADDERS = {
    "cpus": ["4", "3", "2", "1.5", "1", "0.75", "0.5", "0.25", "0.1"],
    "memory": [f"{16 << n}m" for n in range(8)][::-1],
}


def simulate(seed, noise, steepness, least_cpus=None):
    """Return the answer, and the smallest values that truly hold."""
    chance, rounds = random.Random(seed), {}
    cpus, mib = least_cpus or math.exp(chance.uniform(-1.5, 0.3)), math.exp(chance.uniform(3, 6))

    def measure(point, series):
        if int(point.get("memory", "9999m")[:-1]) < mib:
            return Attempt([], "killed")
        typical, keys = GOAL.limit * (cpus / float(point["cpus"])) ** steepness, [(str(point), each) for each in series]
        for key in keys:
            rounds.setdefault(key, [typical * chance.lognormvariate(0, noise) for _ in range(ROUNDS[key[1]])])
        values = [value for key in keys for value in rounds[key]]
        return Attempt([Sample(round=1, case="", benchmark="", values={"p99": value}) for value in values], "")

    needs = {"cpus": cpus, "memory": mib}
    truth = {
        key: [each for each in values if float(each.removesuffix("m")) >= needs[key]] for key, values in LADDERS.items()
    }
    return Search([GOAL], LADDERS, measure).find(), {key: len(values) - 1 for key, values in truth.items()}


def count_spare_steps(answer, truth):
    return [truth[key] - LADDERS[key].index(value) for key, value in answer.point.items()]


@pytest.mark.parametrize(("noise", "steepness"), [(0.05, 1), (0.3, 1), (0.3, 4), (0.6, 1)])
def test_at_most_one_recommendation_in_twenty_fails_its_target(noise, steepness):
    spare = [
        count_spare_steps(answer, truth)
        for answer, truth in (simulate(n, noise, steepness) for n in range(300))
        if answer.holds
    ]
    assert len(spare) > 200 and sum(min(each) < 0 for each in spare) <= 0.05 * len(spare)


def test_with_little_noise_it_lands_within_one_step_and_names_the_next():
    for seed in range(100):
        answer, truth = simulate(seed, 0.05, 1)
        assert answer.holds and all(-1 <= steps <= 1 for steps in count_spare_steps(answer, truth))
        assert (
            LADDERS["cpus"].index(answer.next_steps["cpus"]["cpus"]) == LADDERS["cpus"].index(answer.point["cpus"]) + 1
        )


def test_no_setting_holds_what_needs_more_than_the_machine_has():
    assert not simulate(1, 0.05, 1, least_cpus=5)[0].holds


@pytest.mark.parametrize("capacity", RATES)
def test_the_highest_rate_is_found_without_flooding_the_server(capacity):
    tried = set()

    def measure(point, series):
        tried.add(rate := int(point["rate"]))
        values = [(5 if rate <= capacity else 500) + n / 100 for each in series for n in range(ROUNDS[each])]
        return Attempt([Sample(round=1, case="", benchmark="", values={"p99": value}) for value in values], "")

    answer = Search([GOAL], {"rate": list(map(str, RATES))}, measure).find()
    assert (answer.point, answer.holds) == ({"rate": str(capacity)}, True)
    assert max(tried) <= max(40, 4 * capacity) and len(tried) <= 11


def test_a_rate_with_a_growing_queue_does_not_hold_though_its_latency_is_still_low():
    def measure(point, series):
        sample = Sample(round=1, case="", benchmark="", values={"p99": 5}, overloaded=int(point["rate"]) > 227)
        rounds = range(sum(ROUNDS[each] for each in series))
        return Attempt([replace(sample, values={"p99": 5 + number / 10}) for number in rounds], "")

    answer = Search([GOAL], {"rate": list(map(str, RATES))}, measure).find()
    assert (answer.point, answer.holds, answer.next_steps) == ({"rate": "200"}, True, {"rate": {"rate": "250"}})


def test_a_step_that_is_given_up_could_not_have_held():
    chance, lost = random.Random(1), 0
    for _ in range(2000):
        # The closest case has two rounds that barely miss, and others that are all alike.
        values = [GOAL.limit * (1 + chance.expovariate(1000)) for _ in range(2)]
        level, noise = GOAL.limit * chance.random(), chance.choice([0, 0.01, 1])
        values += [level * chance.lognormvariate(0, noise) for _ in range(ROUNDS[FRESH] - 2)]
        samples = [Sample(round=1, case="", benchmark="", values={"p99": value}) for value in values]
        samples[:2] = [replace(sample, overloaded=True) for sample in samples[:2]]
        lost += Attempt(samples[:2], "").is_lost([GOAL])
        assert not Attempt(samples, "").holds([GOAL])
    assert lost == 2000


def measured(number, latency, overloaded=True):
    return Sample(round=number, case="step", benchmark="work", values={"p99": latency}, overloaded=overloaded)


@pytest.mark.parametrize(
    ("entries", "goes_on"),
    [
        ([measured(1, 900)], True),
        ([measured(1, 900), measured(2, 900)], False),
        ([measured(1, 900), measured(2, 5)], True),
        ([measured(1, 900, False), measured(2, 900, False)], True),
        ([Failure(round=1, case="step", benchmark="work", metrics=["p99"], cause="killed", raw="")], False),
        ([measured(number, 900) for number in range(1, 6)], True),
    ],
)
def test_a_step_ends_after_a_failure_or_two_misses_with_a_growing_queue(entries, goes_on):
    step = AddedCases(cases=[Case.of_platform("step", "step")], stop=StopRule(rounds=ROUNDS[FRESH]))
    ledger = make_ledger(replace(make_request(), sizing=Sizing(goals=[GOAL])), step, *entries)
    skip_lost_steps(ledger, ledger.journal.series[1])
    assert ledger.can_run("step", "work") == goes_on
