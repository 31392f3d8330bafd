"""The driving stack's missed deadlines, on made-up chains with a scan every 100 ms."""

import runpy
from pathlib import Path

import pytest

count_missed = runpy.run_path(str(Path(__file__).with_name("driving-stack") / "parse_driving_stack.py"))["count_missed"]


@pytest.mark.parametrize(
    ("latency", "percent"),
    [
        (lambda number: 0.15, 0),
        (lambda number: 0.25, 100),
        # Commands are late, or the sensor is stalled, for half a second.
        (lambda number: 0.21 if 20 <= number < 25 else 0.15, 10),
        (lambda number: None if 20 <= number < 25 else 0.15, 10),
        # The next scan stands in for one that was dropped, if it is quick enough.
        (lambda number: None if number == 20 else 0.08, 0),
    ],
)
def test_the_share_is_of_the_scans_that_were_due(latency, percent):
    scans = {number: 7.03 + number / 10 + 0.004 * (number % 3 == 0) for number in range(70)}
    chains = [(scan, scan + latency(number)) for number, scan in scans.items() if latency(number)]
    assert count_missed(chains, 8, 13.2) == pytest.approx(percent)
