"""From the flags and a study to a request."""

import os
import subprocess
import sys
from dataclasses import fields

import pytest

from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.settings import SETTINGS


def test_each_setting_has_a_field_and_each_field_a_setting():
    assert {setting.name for setting in SETTINGS} == {field.name for field in fields(Flags)} - {
        "study",
        "explain",
        "targets",
        "find",
    }


def test_with_no_flags_the_quick_study_runs_on_this_host(plan):
    request = plan().request
    assert (request.study, request.host, request.scale, request.stop.rounds) == ("quick", "x86", "quick", 4)
    assert (request.platforms, request.benchmarks) == (["native", "podman", "docker"], ["cpu", "disk"])


def test_a_flag_outranks_the_study_and_its_paper_scale(plan):
    assert (
        plan("guests").request.engine_options.guest_cpus,
        plan("guests", "--guest-cpus=1").request.engine_options.guest_cpus,
    ) == (2, 1)
    assert plan("guests", "--scale=paper").request.stop.rounds == 20
    assert plan("guests", "--scale=paper", "--rounds=3").request.stop.rounds == 3
    assert plan("--seed=0").request.seed == 0


def test_another_host_gets_the_smoke_study_with_a_fixed_seed(plan):
    request = plan("--host=arm").request
    assert (request.study, request.seed) == ("smoke", 1)


def test_precision_brings_a_pilot_and_a_budget(plan):
    request = plan("--precision=2%").request
    assert (request.stop.precision, request.stop.rounds, request.stop.budget) == (2, 10, 3600)


def test_native_and_the_reference_are_always_measured(plan):
    request = plan("--platforms=podman", "--reference=kvm:cpus=2").request
    assert (request.platforms, request.variation.reference) == (["native", "podman", "kvm:cpus=2"], "kvm:cpus=2")


def test_a_default_is_recorded_as_not_given(plan):
    request = plan("--reference=native", "--era=debian-12").request
    assert (request.variation.reference, request.era) == (None, None)


def test_a_managed_vm_joins_the_platforms_of_a_study(plan):
    assert plan("--vm=guest.invalid").request.platforms == ["native", "podman", "docker", "vm"]


def test_a_command_replaces_the_studys_benchmarks(plan, tmp_path):
    planned = plan("--command=true", "--with=a1,b2", "--mount", tmp_path, "--metric=(.)", "--better=lower")
    assert planned.request.benchmarks == ["command"]
    assert planned.request.variation.workload_flags == [
        "--command=true",
        "--metric=(.)",
        "--better=lower",
        "--with=a1",
        "--with=b2",
        f"--mount={tmp_path}",
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--reference=dockr", "Did you mean 'docker'"),
        ("--platforms docker podman", "not a study. Join the items of a list with commas"),
        ("--reference=kvm:partition", "kvm:partition needs --partition"),
        ("--platforms=kvm:cpus=many", "kvm cannot take cpus=many"),
        ("--platforms=kvm:partition", "kvm:partition needs --partition"),
        ("--platforms=kubernetes", "never uses a default"),
        ("--platforms=vm+podman", r"vm\+podman needs --vm"),
        ("--platforms=podman --vm=guest.invalid", "no platform of this run uses --vm"),
        ("--partition=/none", "no platform of this run uses --partition"),
        ("--context=c", "no platform of this run uses --kubeconfig"),
        ("--guest-cpus=1", "no platform of this run is a guest"),
        ("guests --guest-memory=9000", "from 256 to 8192 MiB"),
        ("--dom0-cpus=1", "--dom0-cpus would do nothing"),
        ("--budget=1h --schedule=launches", "needs --precision"),
        ("--precision=1 --rounds=1", "at least 2 rounds"),
        ("--tune-except=smt", "needs --tune"),
        ("--tune --tune-except=smp", "Did you mean 'smt'"),
        ("--cool-limit=1m", "needs --cool-down"),
        ("--host=arm --neighbour=cpu", "does not apply to its stand-in"),
        ("--peer=peer.invalid", "--peer would do nothing"),
        ("--peer-address=192.0.2.1", "needs --peer"),
        ("--era=debian-13 --benchmarks=ping", "debian-13 has no benchmark ping"),
        ("--mount=.", "needs --command or --image"),
        ("--command=true --benchmarks=cpu", "cannot share a run"),
        ("--without=tune", "needs --like"),
    ],
)
def test_a_flag_that_cannot_be_followed_is_refused(plan, arguments, said):
    with pytest.raises(UsageError, match=said):
        plan(*arguments.split())


def test_building_the_parser_imports_nothing_heavy():
    script = "import sys, tare_cli.main; tare_cli.main.build_parser().format_help(); print(*sys.modules)"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    modules = subprocess.check_output([sys.executable, "-B", "-c", script], env=environment, text=True).split()
    assert "tare_cli.commands.run" in modules
    assert not {"tare_analysis", "pandas", "numpy", "rich", "debian"} & set(modules)
