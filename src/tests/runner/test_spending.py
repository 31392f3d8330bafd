import math

import pytest
from tare_runner.schedule.stopping import Cell

from fake_machine import make_request
from tare_model.platform import NATIVE, Platform
from tare_runner.schedule.spending import LAUNCH, Prices, choose_affordable

BOX, JAR = Platform("box"), Platform("jar")
PRICES = Prices(
    {Cell(name, each): seconds for name, seconds in ((LAUNCH, 1), ("a", 2), ("b", 5)) for each in (NATIVE, BOX, JAR)},
    NATIVE,
)
REQUEST = make_request(rounds=10, budget=300)


def ten_rounds(percent, half_width):
    """Return log ratios with that mean and that interval, both in percent."""
    spread = math.log1p(half_width / 100) * 3 / 2.262157
    return {number: math.log1p(percent / 100) + spread * (-1) ** number for number in range(1, 11)}


def test_cells_share_their_launches_and_their_reference():
    assert PRICES.of({Cell("a", BOX): 10}) == 10 * (1 + 1 + 2 + 2)
    assert PRICES.of({Cell("a", BOX): 10, Cell("a", JAR): 4}) == 60 + 4 * (1 + 2)
    assert PRICES.of({Cell("a", BOX): 10, Cell("b", BOX): 4}) == 60 + 4 * (5 + 5)


@pytest.mark.parametrize(
    ("seconds", "chosen"),
    [(59, []), (60, [("a", BOX)]), (102, [("a", BOX), ("a", JAR)]), (1000, [("a", BOX), ("a", JAR), ("b", BOX)])],
)
def test_the_cheapest_verdicts_come_first_and_one_that_is_out_of_reach_gets_no_time(seconds, chosen):
    needs = {Cell("b", JAR): 5000, Cell("b", BOX): 10, Cell("a", JAR): 12, Cell("a", BOX): 10, Cell("c", BOX): 0}
    assert list(choose_affordable(needs, PRICES, seconds)) == [Cell(*cell) for cell in chosen]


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
    logs, pilot = ten_rounds(percent, half_width), REQUEST.pilot
    assert pilot.count_rounds_needed(sum(logs.values()) / 10, *pilot.standard_error(logs), 10, 3) == rounds
