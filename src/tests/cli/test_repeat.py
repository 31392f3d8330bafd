"""What --like takes from an earlier run, and what `resume` refuses."""

import pytest

from tare_cli import local_run
from tare_cli.request import repeat
from tare_cli.request.differences import describe_change
from tare_model.errors import TareError, UsageError
from tare_model.flags import Flags
from tare_model.settings import arguments_to_repeat

MANY_FLAGS = [
    "guests",
    "--platforms=kvm:cpus=2,podman",
    "--benchmarks=cpu",
    "--scale=smoke",
    "--era=debian-13",
    "--rounds=3",
    "--precision=2",
    "--budget=5m",
    "--seed=0",
    "--timeout=9",
    "--name=Trial",
    "--reference=podman",
    "--guest-memory=512",
    "--cool-down=50",
    "--cool-limit=1m",
    "--neighbour=cpu",
]


def test_a_run_is_repeated_whole_by_its_folder_and_by_its_flags(plan, record, tmp_path):
    request = plan(*MANY_FLAGS).request
    repeated = plan("--like", record(request))
    assert (repeated.request, repeated.scratch) == (request, tmp_path)
    assert plan("guests", *arguments_to_repeat(request)).request == request


def test_a_flag_outranks_the_earlier_run_which_outranks_its_study(plan, record):
    old = record(plan(*MANY_FLAGS, "--guest-cpus=1").request)
    request = plan("--like", old, "--timeout=5", "--reference=native", "--era=debian-12", "--scale=paper").request
    assert (request.method.timeout, request.variation.reference, request.era, request.scale) == (
        5,
        "native",
        None,
        "paper",
    )
    assert (request.engine_options.guest_cpus, request.stop.rounds, request.seed) == (1, 3, 0)


def test_without_leaves_out_a_setting_and_those_that_qualify_it(plan, record):
    request = plan(*MANY_FLAGS).request
    dropped = dict.fromkeys(["precision", "budget", "cool_down", "cool_limit", "reference"])
    repeated = plan("--like", record(request), "--without=precision,cool-down,neighbour,reference").request
    assert repeated == request.with_options(cases=[], neighbour=[], without_neighbour=True, **dropped)


def test_without_refuses_a_setting_that_every_run_has(plan, record):
    with pytest.raises(UsageError, match="unknown setting for --without 'rounds'"):
        plan("--like", record(plan().request), "--without=rounds")


def test_the_memory_of_guests_is_not_taken_for_a_run_without_any(plan, record):
    old = record(plan("guests", "--guest-memory=512").request)
    assert plan("--like", old, "--platforms=podman").request.engine_options.guest_memory is None


def test_tuning_is_asked_for_again_and_then_goes_no_further_than_before(plan, record):
    request = plan("--tune", "--tune-except=smt,swap").request
    old = record(request)
    with pytest.raises(UsageError, match="--tune, or else --without tune"):
        plan("--like", old)
    assert plan("--like", old, "--tune").request.method.tune == request.method.tune == ["governor", "turbo", "numa"]
    assert plan("--like", old, "--without=tune").request.method.tune is None


def test_a_device_is_asked_for_again_only_by_a_platform_that_uses_it(plan, record):
    old = record(plan("guests", "--partition=/none").request)
    with pytest.raises(UsageError, match="--partition /none, or else --platforms"):
        plan("--like", old)
    assert plan("--like", old, "--platforms=kvm").request.engine_options.partition is None


def test_a_calibrated_size_is_kept_at_its_own_scale_only(plan, record):
    old = record(plan().request, {"type": "plan", "benchmark": "disk", "parameters": {"files": 64}})
    assert plan("--like", old).request.parameters == {"disk": {"files": 64}}
    assert plan("--like", old, "--scale=smoke").request.parameters == {}


def test_a_workload_runs_from_its_pinned_bytes_unless_one_of_its_flags_is_given(plan, record, monkeypatch):
    monkeypatch.setattr(repeat, "has_files", lambda workload: True)
    first = plan("--command=echo a=1", "--metric==(.)", "--better=higher", "--with=a1", "--with=b2")
    old = record(first.request)
    assert (plan("--like", old).request.workloads, plan("--like", old).unpinned_workloads) == (
        first.request.workloads,
        {},
    )
    (again,) = plan("--like", old, "--unit=points").unpinned_workloads.values()
    assert (again.command, again.patterns.metrics, again.packages) == ("echo a=1", {"value": "=(.)"}, ["a1", "b2"])
    assert again.metrics["value"].unit == "points"


def test_a_run_with_a_later_releases_setting_is_neither_repeated_nor_resumed(plan, record):
    old = record(plan().request, warp=9)
    with pytest.raises(TareError, match=r"run with warp.*Update Tare"):
        plan("--like", old)
    with pytest.raises(TareError, match=r"run with warp.*Update Tare"):
        local_run.resume(old, Flags())


def test_of_a_long_value_only_the_changed_words_are_listed():
    command = "docker run --rm --interactive --pull=never {} --network=bridge image"
    assert describe_change(command.format("--cpus=1"), command.format("--cpus=2")) == "--cpus=1 -> --cpus=2"
    assert describe_change("", "5%") == "none -> 5%"
