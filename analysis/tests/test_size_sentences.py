"""What `size` says of a step that it has tried."""

import pytest
from journals import page, run

from tare_analysis.report.sections.sizing import describe_attempt


@pytest.mark.parametrize(
    ("counts", "words"), [([(100, 62), (300, 62)], "it is throttled in 31% of periods"), ([(100, 0), (0, 0)], "")]
)
def test_the_throttled_share_is_of_the_periods_of_all_rounds(counts, words):
    def counters(_, number):
        return {"cgroup": dict(zip(["periods", "throttled_periods"], counts[number - 1], strict=True))}

    assert describe_attempt(page(run({"native": 1}, rounds=2, more=counters)).results, "native", []) == words
