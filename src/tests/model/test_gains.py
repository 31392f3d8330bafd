import math
import random

import pytest
from scipy import stats

from tare_model.case import Case
from tare_model.engine import Engine
from tare_model.explain_entries import Switch
from tare_model.gains import Gain, is_covered_but_for_noise, judge_gain
from tare_model.intervals import Estimate, Interval
from tare_model.platform import NamedPlatform, Platform, add_named_platforms
from tare_model.serialization import decode
from tare_model.statistics import t_quantile
from tare_model.switches import list_switches

LIMIT = {
    "description": "A limit",
    "pattern": "[1-9]",
    "mechanism": dict.fromkeys(["title", "advice", "how", "givesUp"], "words"),
}
BOX = decode(Engine, {"kind": "container", "parameters": {"cpus": LIMIT, "memory": LIMIT}})


@pytest.mark.parametrize(("freedom", "comparisons"), [(1, 1), (1, 40), (4, 3), (9, 6), (50, 12)])
def test_the_corrected_quantile_is_scipys(freedom, comparisons):
    assert t_quantile(freedom, 0.025 / comparisons) == pytest.approx(
        stats.t.ppf(1 - 0.025 / comparisons, freedom), rel=1e-6
    )


@pytest.mark.parametrize(("rounds", "mechanisms"), [(5, 3), (10, 6)])
def test_with_no_cause_at_most_one_run_in_twenty_names_one(rounds, mechanisms):
    chance, runs, alarms = random.Random(1), 2000, 0
    for _ in range(runs):
        platform, *variants = ([chance.gauss(0, 0.1) for _ in range(rounds)] for _ in range(mechanisms + 1))
        logs = ({number: variant[number] - platform[number] for number in range(rounds)} for variant in variants)
        alarms += any(judge_gain(Estimate.of(each).interval(mechanisms), 3, False) == "cause" for each in logs)
    assert 0 < alarms / runs < 0.035


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1, 9, "cause"),
        (1, 2, "no cause"),
        (-9, -5, "no cause"),
        (-1, 9, "inconclusive"),
        (math.nan, math.nan, "inconclusive"),
    ],
)
def test_a_cause_is_a_sure_gain_that_may_exceed_the_margin(low, high, verdict):
    assert judge_gain(Interval(100 + (low + high) / 2, 100 + low, 100 + high), 3, may_hide_gain=False) == verdict


@pytest.mark.parametrize(("in_tail", "is_left_out"), [("inconclusive", True), ("no cause", False), ("cause", False)])
def test_noise_in_one_metric_does_not_bring_back_the_dearer_remedy(in_tail, is_left_out):
    def gain(name, metric, verdict="cause", **more):
        switch, figures = Switch(name=name, layer=0, parameter=name, variant=name), {"percent": 9, "low": 1, "high": 20}
        case = Case.of_platform("box", "native")
        return Gain(case=case, benchmark="b", metric=metric, switch=switch, verdict=verdict, **figures, **more)

    median = [gain("proxy", "p50"), gain("network", "p50", is_covered=True)]
    gains = [*median, gain("proxy", "p999", in_tail), gain("network", "p999")]
    assert [is_covered_but_for_noise(each, gains) for each in (gains[0], gains[3])] == [False, is_left_out]


def test_a_limit_of_a_named_platform_is_taken_back_by_its_default():
    engines = add_named_platforms({"box": BOX}, {"prod": NamedPlatform("box", {"cpus": "2"})})
    variants = [
        Platform(switch.variant) for switch in list_switches(Case.of_platform("prod:memory=4@3", "native"), engines)
    ]
    assert variants == ["prod:memory=4:cpus=default@3", "prod@3"]
    assert [variant.stack(engines)[0].settings for variant in variants] == [{"memory": "4"}, {"cpus": "2"}]
