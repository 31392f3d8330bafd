from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from tare_runner.manifest import fill
from tare_runner.plan import Request, layers, plan

PLATFORMS = ["native", "native:control", "a", "b"]


def request(rounds, seed):
    return Request("study", "host", PLATFORMS, ["x"], "quick", rounds, seed, 3)


@given(st.integers(1, 20), st.integers())
def test_each_round_launches_every_platform_once_in_an_order_that_the_seed_fixes(rounds, seed):
    launches = plan(request(rounds, seed))
    assert launches == plan(request(rounds, seed))
    assert [one.round for one in launches] == sorted(list(range(1, rounds + 1)) * len(PLATFORMS))
    assert len(set(launches)) == rounds * len(PLATFORMS)


def test_no_platform_goes_first_more_often_than_another():
    firsts = Counter(one.platform for one in plan(request(2000, 1))[:: len(PLATFORMS)])
    assert all(430 < firsts[platform] < 570 for platform in PLATFORMS)


def test_the_control_is_native_and_a_stack_is_its_engines():
    assert layers("native") == layers("native:control") == []
    assert layers("kvm:raw+docker") == ["kvm:raw", "docker"]


def test_a_parameter_may_name_another_value():
    assert fill(["-s", "${size}M"], {"size": "$memory", "memory": 8}) == ["-s", "8M"]
