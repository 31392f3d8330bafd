import json
import math

import numpy as np
import pytest
from journals import fail, read, run
from scipy import stats

from tare_analysis.gate.changes import difference, find_changes
from tare_analysis.gate.comment import write_comment
from tare_analysis.gate.comparison import Rules, compare_runs, require_evidence
from tare_model.errors import UsageError
from tare_model.intervals import Estimate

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
    assert "native itself is worse" in write_comment(compare_runs(pairs(slower), Rules(3)))


@pytest.mark.parametrize(
    ("new", "options"), [({"native": 1, "other": 1}, {}), (OLD, {"rounds": 1}), (OLD, {"machine": {"emulated": True}})]
)
def test_a_gate_that_could_not_fail_does_not_pass(new, options):
    with pytest.raises(UsageError, match="compared"):
        require_evidence(find_changes(pairs(new, **options), 3), False)


def test_the_comment_leads_with_the_regression_and_lists_what_changed():
    both = pairs({"native": 100, "box": 60}, machine={"kernel": "6.2|<b>"}, benchmark={"versions": {"tool": "2"}})
    lines = [" ".join(line.split()) for line in write_comment(compare_runs(both, Rules(3))).splitlines()]
    assert lines[0] == "### Tare: 1 regression" and lines[2].startswith("work rate: box takes 33% longer than before (")
    assert r"| kernel | 6.1 | 6.2\|\<b\> |" in lines and "| work: versions | tool 1 | tool 2 |" in lines
    assert any(line.startswith("| work rate | box | +25% |") and "| +33% |" in line for line in lines)


def compare(old, new, **rules):
    return compare_runs([(read(old), read(new))], Rules(3, **rules))


@pytest.mark.parametrize("platform", ["box", "native"])
@pytest.mark.parametrize("rounds", [[2], [1, 2, 4]])
def test_a_new_failure_fails_the_gate_and_is_shown_with_its_cause(platform, rounds):
    comparison = compare(run(OLD, rounds=4), fail(run(OLD, rounds=4, seed=2), platform, rounds))
    assert [(change.platform, change.outcome) for change in comparison.failing] == [(platform, "failed")]
    text = " ".join(write_comment(comparison).split())
    assert text.startswith("### Tare: 1 new failure")
    assert f"| work rate | {platform} | {len(rounds)} of 4 | hung after 60 s |" in text


def test_a_failure_that_the_old_run_had_too_fails_only_when_it_is_clearly_more_frequent():
    old = fail(run(OLD, rounds=12), "box", [1])
    as_often, more_often = (fail(run(OLD, rounds=12, seed=2), "box", rounds) for rounds in ([5], range(1, 9)))
    assert not compare(old, as_often).failing and "hung after" in write_comment(compare(old, as_often))
    assert compare(old, as_often, require_held=True).failing and compare(old, more_often).failing


@pytest.mark.parametrize(
    ("new", "passes"),
    [(run(OLD | {"vm": 50}, seed=2), True), (run(OLD | {"vm": 50}, 0.2, seed=2), False), (run(OLD, seed=2), False)],
    ids=["held", "too noisy", "left out"],
)
def test_require_held_passes_only_what_is_shown_to_hold(new, passes):
    old = run(OLD | {"vm": 50})
    assert not compare(old, new).failing
    assert (not compare(old, new, require_held=True).failing) == passes


@pytest.mark.parametrize(
    ("only", "judged"),
    [
        (["VM"], {("vm", "rate"), ("vm", "time")}),
        (["work/time"], {("box", "time"), ("vm", "time")}),
        (["b*/work/rate", "vm/*/time"], {("box", "rate"), ("vm", "time")}),
    ],
)
def test_only_judges_the_figures_that_it_names(only, judged):
    old, new = (run(OLD | {"vm": 50}, seed=seed, metrics=["rate", "time"]) for seed in (1, 2))
    assert {(change.platform, change.metric) for change in compare(old, new, only=only).changes} == judged


def test_a_misspelt_pattern_is_refused_even_beside_a_good_one():
    with pytest.raises(UsageError, match=r"'bxo' matches no figure.*box/work/rate"):
        compare(run(OLD), run(OLD, seed=2), only=["box", "bxo"])


def test_runs_with_different_references_are_refused():
    with pytest.raises(UsageError, match="are to native, and the new run's to box"):
        compare(run(OLD), run(OLD, reference="box"))


def test_the_json_has_the_changes_and_no_number_that_json_lacks():
    new = fail(run({"native": 100, "box": 60, "vm": 50}, seed=2), "vm", range(1, 7))
    document = json.loads(compare(run(OLD | {"vm": 50}), new).to_json())
    box, vm = document["changes"]
    assert (document["passed"], document["reference"], box["outcome"], box["fails"]) == (
        False,
        "native",
        "regressed",
        True,
    )
    assert box["ci_low"] < box["change"] == pytest.approx(-25, abs=0.5) and box["ci_high"] < -24
    assert (vm["outcome"], vm["new"], vm["failures"][0]) == ("no value", None, {"round": 1, "cause": "hung after 60 s"})


@pytest.mark.parametrize("absolute", [False, True])
def test_a_broken_old_run_is_named_as_the_reason_that_nothing_can_be_compared(absolute):
    old = fail(fail(run(OLD, rounds=2), "box", [1, 2], "no such file"), "native", [1, 2], "no such file")
    with pytest.raises(UsageError, match="the old run lacks the figures, since it failed: no such file"):
        compare(old, run(OLD, rounds=2, seed=2), absolute=absolute)
