"""The plan that --dry-run prints, and its agreement with `doctor` and the run."""

import re

import pytest

from tare_cli.commands.doctor import diagnose_platforms
from tare_cli.request.describe import describe_dry_run
from tare_model.obstacles import case_obstacle
from tare_model.plan import launch_orders


def dry_run(planned):
    return str(describe_dry_run(planned.target, planned.request))


def skipped(planned):
    return dict(re.findall(r"(\S+) will be skipped: (.*)", dry_run(planned)))


def test_it_gives_the_duration_and_the_order_of_each_round(plan):
    planned = plan("--rounds=2", "--seed=5")
    # Each round has two benchmarks of 5 s on three platforms, and two engines that start in 1 s.
    assert "Benchmarks: 2, platforms: 3, rounds: 2. Duration: about 64 s." in dry_run(planned)
    orders = [order.split(", ") for order in re.findall(r"round \d: (.*)", dry_run(planned))]
    expected = launch_orders(5, planned.request.cases)
    assert orders == [[case.name for case in next(expected)] for _ in range(2)] and not skipped(planned)


def test_what_will_be_skipped_is_named_with_its_remedy_and_takes_no_time(plan):
    planned = plan("--rounds=2", is_root=False, filesystem="tmpfs")
    assert skipped(planned) == {
        "docker": "it needs root. Run Tare with sudo.",
        "disk": "the scratch folder is on tmpfs, which is not a disk. Give --scratch a folder on a disk.",
    }
    assert "Benchmarks: 1, platforms: 2, rounds: 2. Duration: about 22 s." in dry_run(planned)
    assert planned.target.platforms_to_fetch(planned.request) == ["native", "podman"]


def test_it_names_the_benchmarks_that_a_platform_leaves_out(plan):
    assert "leave out" not in dry_run(plan("--platforms=podman"))
    text = dry_run(plan("--platforms=podman@2,docker@2"))
    assert "podman@2, docker@2 will leave out cpu, disk: only an application can be split." in text


def test_with_a_neighbour_it_skips_what_the_run_skips(plan):
    arguments = ["--platforms=podman,kvm,kvm:partition", "--partition=/none"]
    assert not skipped(plan(*arguments, memory_mib=1024))
    planned = plan(*arguments, "--neighbour=cpu", memory_mib=1024)
    causes = skipped(planned)
    assert causes.keys() == {"kvm/beside=cpu", "kvm:partition/beside=cpu"} and "cases: 6," in dry_run(planned)
    assert "do not both fit in memory" in causes["kvm/beside=cpu"]
    assert "cannot start a second one" in causes["kvm:partition/beside=cpu"]
    for case in planned.request.cases:
        obstacle = case_obstacle(case, planned.target.catalog.engines, planned.target.machine, planned.request)
        assert bool(obstacle and obstacle.skips) == (case.name in causes)


def test_an_emulated_host_has_none_of_this_machines_limits(plan):
    assert not skipped(plan("--host=arm", is_root=False, filesystem="tmpfs"))


def test_the_doctor_tells_what_cannot_run_from_what_only_needs_a_flag(plan):
    diagnoses = diagnose_platforms(plan(is_root=False).target)
    answers = [diagnoses[name].runs for name in ("native", "podman", "docker", "kvm:partition")]
    assert answers == ["yes", "yes", "no", "untried"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--budget=10m"], "rounds: 10, and more until each figure is settled, within a budget of 10 min. Duration: 5"),
        (
            ["--budget=90s"],
            "rounds: 2, and more until each figure is settled, within a budget of 90 s. Duration: about",
        ),
        (["--budget=20s"], "rounds: 2. Duration: about 64 s."),
        (
            ["--command=make", "--rounds=5", "--platforms=podman"],
            "Duration: about 25 s if the command takes 1 s, and about 10 min if it takes 60 s.",
        ),
        (["--command=serve", "--port=80", "--duration=10", "--rounds=5", "--platforms=podman"], "about 2 min. The"),
    ],
)
def test_every_plan_has_a_duration_that_agrees_with_its_rounds_and_its_budget(plan, flags, expected):
    assert expected in dry_run(plan(*flags))


def test_a_plan_says_that_a_set_up_is_not_in_its_duration(plan):
    assert "take extra time" in dry_run(plan("--command=./bench", "--setup=make"))
    assert "take extra time" in dry_run(plan("--command=./bench", "--with=python3"))
    assert "take extra time" not in dry_run(plan("--command=./bench"))
