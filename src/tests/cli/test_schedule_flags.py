"""Which schedule, rounds and budget a run gets."""

import pytest

from tare_model.catalog import Catalog
from tare_model.errors import UsageError


@pytest.fixture
def timing(plan, catalog, monkeypatch):
    monkeypatch.setitem(catalog["studies"], "quick", catalog["studies"]["quick"] | {"budget": 3000})

    def describe(*arguments):
        request = plan(*arguments).request
        return request.method.schedule, request.stop.rounds, request.stop.budget

    return describe


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], ("slices", 10, 3000)),
        (["--rounds=3"], ("slices", 3, None)),
        (["--budget=1m"], ("slices", 10, 60)),
        (["--precision=2"], ("slices", 10, 3600)),
        (["--platforms=native"], ("slices", 4, None)),
        (["--scale=smoke"], ("slices", 4, None)),
        (["--scale=paper"], ("launches", 4, None)),
        (["--scale=paper", "--schedule=slices"], ("slices", 4, None)),
        (["--schedule=launches"], ("launches", 4, None)),
        (["--neighbour=cpu"], ("slices", 10, 3000)),
        (["--host=arm"], ("launches", 1, None)),
    ],
)
def test_slices_and_a_budget_are_the_default_below_paper_scale(timing, arguments, expected):
    assert timing(*arguments) == expected


def test_only_a_budget_that_the_user_gave_may_cut_the_studys_rounds(plan, timing):
    assert (plan().request.stop.least_rounds, plan("--budget=1m").request.stop.least_rounds) == (4, 2)


def test_the_pilot_is_shorter_where_it_would_take_most_of_a_studys_budget(timing, catalog):
    catalog["studies"]["quick"]["budget"] = 20
    assert timing() == ("slices", 6, 20)


def test_a_study_file_that_gives_its_rounds_gets_just_those(timing, tmp_path):
    (study := tmp_path / "mine.toml").write_text('based_on = "quick"\nrounds = 6\n')
    assert timing(study) == ("slices", 6, None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--schedule=slices", "--host=arm"], "stand-in in QEMU"),
        (["--schedule=launches", "--budget=1m"], "needs --precision"),
        (["--budget=1m", "--rounds=1"], "--budget needs at least 2 rounds"),
    ],
)
def test_what_cannot_go_together_is_refused_with_its_cause(plan, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        plan(*arguments)


def test_a_default_run_is_repeated_with_its_budget_unless_a_flag_says_otherwise(plan, timing, record):
    like = f"--like={record(plan().request)}"
    assert timing(like) == ("slices", 10, 3000)
    assert timing(like, "--rounds=3") == ("slices", 3, None)
    assert timing(like, "--schedule=launches") == ("launches", 10, None)
    assert timing(like, "--neighbour=cpu") == ("slices", 10, 3000)


@pytest.mark.parametrize(
    ("flags", "is_sliced"),
    [
        (["--platforms=docker"], True),
        (["--platforms=docker,kvm"], False),
        (["--platforms=kvm+podman"], False),
        (["--platforms=docker,kvm", "--warm"], True),
    ],
)
def test_a_command_is_not_repeated_in_a_kernel_that_its_first_run_has_warmed(plan, catalog, flags, is_sliced):
    request, engines = plan("--command=true", *flags).request, Catalog.from_json(catalog).engines
    command = request.scale_benchmark("command", request.workload.definition, request.cases[0])
    assert request.can_slice(command, engines) == is_sliced
