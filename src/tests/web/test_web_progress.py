"""How far the web page says a run is, from the journal of a run on a fake machine."""

import pytest

from fake_machine import World, make_request, run
from tare_cli.web.progress import estimate_progress
from tare_model.entries import Sample, TimedEntry
from tare_model.journal import Journal


def test_a_budget_that_ends_the_pilot_early_also_bounds_the_time_left(tmp_path):
    whole = run(tmp_path, World(), make_request(rounds=100, budget=60))
    samples = [place for place, entry in enumerate(whole.entries) if isinstance(entry, Sample)]
    assert 2 < whole.entries[samples[-1]].round < 50
    half = Journal(whole.header, *whole.entries[: samples[len(samples) // 2]])
    spent, total = (sum(entry.seconds for entry in each.select(TimedEntry)) for each in (half, whole))
    headway = estimate_progress(half)
    assert headway.seconds_left == pytest.approx(total - spent, rel=1 / 3)
    assert headway.share == pytest.approx(0.5, abs=0.15)
