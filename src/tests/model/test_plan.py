import itertools
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from fake_machine import MACHINE, make_manifest, make_request
from tare_model.commands import fill
from tare_model.plan import guest_memory_mib, launch_orders

PLATFORMS = ["native", "native:control", "a", "b"]


def orders(rounds, seed):
    planned = launch_orders(seed, make_request(platforms=PLATFORMS).cases)
    return [[case.name for case in cases] for cases in itertools.islice(planned, rounds)]


@given(st.integers(1, 20), st.integers())
def test_each_round_launches_every_platform_once_in_an_order_that_the_seed_fixes(rounds, seed):
    assert orders(rounds, seed) == orders(rounds, seed)
    assert [sorted(order) for order in orders(rounds, seed)] == [sorted(PLATFORMS)] * rounds


def test_no_platform_goes_first_more_often_than_another():
    firsts = Counter(order[0] for order in orders(2000, 1))
    assert all(430 < firsts[platform] < 570 for platform in PLATFORMS)


def test_a_parameter_may_name_another_value():
    assert fill(["-s", "${size}M"], {"size": "$memory", "memory": 8}) == ["-s", "8M"]


def test_each_guest_takes_three_quarters_of_what_is_around_it():
    request = make_request(platforms=["native", "box", "guest+box", "guest+guest"])
    assert guest_memory_mib(request, make_manifest(request).engines, MACHINE) == {
        "guest+box": 6000,
        "guest+guest": 4500,
    }
