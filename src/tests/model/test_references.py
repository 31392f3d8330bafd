"""What each case is compared with, once the user has named another reference."""

import pytest

from tare_model.case import Case, compare_with
from tare_model.errors import UsageError
from tare_model.platform import Platform

VERSIONS = ["native/old", "native/new", "box/old", "box/new"]


def find_references(names, reference):
    cases = [Case(name=name, platform=Platform(name.partition("/")[0]), reference=names[0]) for name in names]
    return [case.reference for case in compare_with(cases, reference)]


@pytest.mark.parametrize(
    ("names", "reference", "expected"),
    [
        (VERSIONS, "box", ["box/old", "box/new"] * 2),
        (VERSIONS, "new", ["native/new"] * 2 + ["box/new"] * 2),
        (VERSIONS, "box/new", ["box/new"] * 4),
        (["box/cpus=1", "box/cpus=2", "native"], "native", ["native"] * 3),
    ],
)
def test_a_case_is_compared_with_the_one_that_differs_only_in_the_named_part(names, reference, expected):
    assert find_references(names, reference) == expected


def test_a_slash_in_a_platforms_own_name_divides_nothing():
    cases = [Case.of_platform(name, "native") for name in ("native", "gcc", "gcc/O2")]
    assert [case.reference for case in compare_with(cases, "gcc")] == ["gcc"] * 3
    with pytest.raises(UsageError, match="unknown reference 'O2'"):
        compare_with(cases, "O2")


def test_a_swept_setting_is_in_the_platform_and_yet_a_part_of_its_own():
    assert Case(name="box/cpus=1", platform=Platform("box:cpus=1"), reference="native").parts == ["box", "cpus=1"]
