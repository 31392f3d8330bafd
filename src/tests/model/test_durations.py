import pytest

from tare_model.parsing import format_duration, format_limit


@pytest.mark.parametrize(
    ("seconds", "estimate", "limit"),
    [(45, "45 s", "45 s"), (90, "2 min", "90 s"), (420, "7 min", "7 min"), (5400, "1 h 30 min", "1 h 30 min")],
)
def test_an_estimate_is_rounded_and_a_limit_is_not(seconds, estimate, limit):
    assert (format_duration(seconds), format_limit(seconds)) == (estimate, limit)
