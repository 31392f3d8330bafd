import itertools
import math
import random

import pytest
from scipy import stats

from fake_machine import make_ledger, make_request, vary
from tare_model.entries import Sample
from tare_model.intervals import Estimate
from tare_model.plan import launch_orders
from tare_model.statistics import Pilot, t_quantile
from tare_runner.schedule.rounds import schedule_rounds

REQUEST = make_request(benchmarks=["calm", "noisy"], rounds=5, precision=2, budget=1e6)
NOISE = {"calm": 0.001, "noisy": 0.04}


def planned_orders(request):
    return list(itertools.islice(launch_orders(request.seed, request.cases), request.stop.rounds))


class Run:
    """Stands in for the platforms. Each measurement takes a second."""

    def __init__(self, box=1):
        self.entries, self.now, self.said, self.box = [], 0, [], box

    def samples(self):
        return [entry for entry in self.entries if isinstance(entry, Sample)]

    def rounds(self, benchmark):
        return len({sample.round for sample in self.samples() if sample.benchmark == benchmark})

    def go(self, request, stop_at=math.inf):
        orders, ledger = [], make_ledger(request, *self.entries, say=self.said.append)
        self.entries = ledger.journal.entries
        done = {(sample.round, sample.case, sample.benchmark) for sample in self.samples()}
        for round_ in schedule_rounds(ledger.journal.series[0], ledger, lambda: self.now):
            orders.append(round_.cases)
            for key in (
                (round_.number, case.name, name) for case in round_.cases for name in round_.list_benchmarks(case)
            ):
                if self.now >= stop_at:
                    return orders
                if key not in done:
                    self.now += 1
                    value = random.Random(str(key)).lognormvariate(0, NOISE[key[2]]) * self.box ** (key[1] == "box")
                    self.entries.append(
                        Sample(round=key[0], case=key[1], benchmark=key[2], values={"time": value}, seconds=1)
                    )
        return orders


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 30, 501])
def test_the_t_quantile_is_scipys(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-7)


def test_a_pilot_that_was_noisier_than_the_rest_still_sets_the_width():
    logs = {1: -1, 2: 1, 3: 0} | dict.fromkeys(range(4, 17), 0)
    assert Estimate.of(logs, Pilot(3, bounds_spread=True)).half_width() == pytest.approx(stats.t.ppf(0.975, 2) / 4)


def test_without_precision_the_schedule_is_the_plan():
    request = vary(REQUEST, precision=None, budget=None)
    assert Run().go(request) == planned_orders(request)


def test_only_the_benchmark_that_needs_more_rounds_gets_them_in_the_seeds_order():
    run = Run()
    launched = run.go(REQUEST)
    assert run.rounds("calm") == 5 and 20 < run.rounds("noisy") < 200
    assert launched == planned_orders(vary(REQUEST, rounds=run.rounds("noisy")))


def test_the_figure_itself_has_no_say_in_when_to_stop():
    assert Run(box=0.5).go(REQUEST) == Run().go(REQUEST)


@pytest.mark.parametrize(("budget", "rounds"), [(1, 2), (13, 3), (31, 10)])
def test_no_round_begins_that_would_pass_the_budget_except_the_first_two(budget, rounds):
    run = Run()
    run.go(vary(REQUEST, budget=budget))
    assert run.rounds("noisy") == rounds and "budget" in run.said[0]


@pytest.mark.parametrize("stop_at", [3, 20, 21, 27])
def test_an_interrupted_run_ends_as_an_uninterrupted_one(stop_at):
    whole, cut = Run(), Run()
    whole.go(REQUEST)
    cut.go(REQUEST, stop_at)
    cut.go(REQUEST)
    assert cut.entries == whole.entries


def test_the_budget_counts_the_time_before_a_resume_and_can_be_raised():
    run = Run()
    for budget, rounds in ((31, 10), (31, 10), (41, 15)):
        run.go(vary(REQUEST, budget=budget))
        assert run.rounds("noisy") == rounds
