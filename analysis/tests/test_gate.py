import math

import numpy as np
import pytest
from journals import read, run
from scipy import stats

from tare_analysis.gate.changes import difference, find_changes, require_evidence
from tare_analysis.gate.comment import comment
from tare_analysis.stats.intervals import Estimate
from tare_model.errors import UsageError

OLD = {"native": 100, "box": 80}


def pairs(new, old=OLD, **options):
    shared = {"metrics": options.pop("metrics", ["rate"]), "noise": options.pop("noise", 0.002)}
    return [(read(run(old, **shared)), read(run(new, seed=2, **shared, **options)))]


def outcomes(*arguments, absolute=False, **options):
    return [change.outcome for change in find_changes(pairs(*arguments, **options), 3, absolute)]


def test_the_interval_is_welchs_at_bonferronis_level():
    old, new = np.array([0.1, 0.3, 0.2, 0.25]), np.array([0.9, 0.1, 0.5, 0.7, 0.4])
    found = difference(*(Estimate.of(dict(enumerate(one, 1))) for one in (old, new)), 10)
    at_the_end = stats.ttest_ind(new - math.log(found.low / 100), old, equal_var=False)
    assert at_the_end.pvalue == pytest.approx(0.05 / 10, rel=1e-4)


@pytest.mark.parametrize(
    ("box", "noise", "outcome"),
    [
        (70, 0.002, "regressed"),
        (79, 0.002, "held"),
        (90, 0.002, "improved"),
        (76, 0.2, "unsure"),
        (None, 0.002, "no value"),
        (77.6, 0, "held"),
        (77, 0, "regressed"),
    ],
)
def test_only_a_sure_loss_beyond_the_allowed_one_is_a_regression(box, noise, outcome):
    assert outcomes({"native": 100, "box": box}, noise=noise) == [outcome]


def test_a_longer_time_is_a_loss():
    assert outcomes({"native": 100, "box": 90}, metrics=["time"]) == ["regressed"]
    assert outcomes({"native": 100, "box": 90}, metrics=["time"], absolute=True) == ["regressed", "held"]


def test_a_slower_day_is_mentioned_and_fails_only_when_absolute():
    slower = {"native": 50, "box": 40}
    assert outcomes(slower) == ["held"] and outcomes(slower, absolute=True) == ["regressed"] * 2
    assert "Native itself is slower" in comment(pairs(slower), find_changes(pairs(slower), 3), 3, False)


@pytest.mark.parametrize(
    ("new", "options"), [({"native": 1, "other": 1}, {}), (OLD, {"rounds": 1}), (OLD, {"machine": {"emulated": True}})]
)
def test_a_gate_that_could_not_fail_does_not_pass(new, options):
    with pytest.raises(UsageError, match="compared"):
        require_evidence(find_changes(pairs(new, **options), 3), False)


def test_the_comment_leads_with_the_regression_and_lists_what_changed():
    both = pairs({"native": 100, "box": 60}, machine={"kernel": "6.2|<b>"}, benchmark={"versions": {"tool": "2"}})
    lines = [" ".join(line.split()) for line in comment(both, find_changes(both, 3), 3, False).splitlines()]
    assert lines[0] == "### Tare: 1 regression"
    assert r"| kernel | 6.1 | 6.2\|\<b\> |" in lines and "| work: versions | tool 1 | tool 2 |" in lines
    assert any(line.startswith("| work rate | box | 80.") and "| -25." in line for line in lines)
