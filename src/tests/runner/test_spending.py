import math

import pytest

from fake_machine import make_request
from tare_model.intervals import Estimate
from tare_runner.schedule.spending import choose_affordable
from tare_runner.schedule.tally import LAUNCH, Prices

BOX, JAR = "box", "jar"
PRICES = Prices(
    {(each, name): seconds for name, seconds in ((LAUNCH, 1), ("a", 2), ("b", 5)) for each in ("native", BOX, JAR)},
    dict.fromkeys([BOX, JAR], "native"),
)
REQUEST = make_request(rounds=10, budget=300)


def ten_rounds(percent, half_width):
    """Return log ratios with that mean and that interval, both in percent."""
    spread = math.log1p(half_width / 100) * 3 / 2.262157
    return {number: math.log1p(percent / 100) + spread * (-1) ** number for number in range(1, 11)}


def test_cells_share_their_launches_and_their_reference():
    assert PRICES.of({(BOX, "a"): 10}) == 10 * (1 + 1 + 2 + 2)
    assert PRICES.of({(BOX, "a"): 10, (JAR, "a"): 4}) == 60 + 4 * (1 + 2)
    assert PRICES.of({(BOX, "a"): 10, (BOX, "b"): 4}) == 60 + 4 * (5 + 5)


@pytest.mark.parametrize(
    ("seconds", "chosen"),
    [(59, []), (60, [(BOX, "a")]), (102, [(BOX, "a"), (JAR, "a")]), (1000, [(BOX, "a"), (JAR, "a"), (BOX, "b")])],
)
def test_the_cheapest_verdicts_come_first_and_one_that_is_out_of_reach_gets_no_time(seconds, chosen):
    needs = {(JAR, "b"): 5000, (BOX, "b"): 10, (JAR, "a"): 12, (BOX, "a"): 10, (BOX, "c"): 0}
    goals = {(cell,): rounds for cell, rounds in needs.items()}
    assert [cell for (cell,) in choose_affordable(goals, PRICES, seconds)] == chosen


@pytest.mark.parametrize(
    ("percent", "half_width", "rounds"),
    [
        (0, 2.2, 0),
        (0, 4.4, 28),
        # This one has a verdict, but only just.
        (0, 2.9, 7),
        # Halfway to the margin is the hardest place for a verdict.
        (1.5, 2.2, 12),
        (-30, 15, 0),
        (-10, 10, 7),
    ],
)
def test_the_rounds_that_a_safe_verdict_needs(percent, half_width, rounds):
    estimate = Estimate.of(ten_rounds(percent, half_width), REQUEST.stop.pilot)
    assert REQUEST.stop.count_rounds_needed(estimate, 10) == rounds
