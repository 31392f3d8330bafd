"""Every container engine on the benchmarks where they differ, and what each says of the mechanisms that it lacks."""

import os

import pytest

from harness import facts_of, journal, machine_state, needs_root, slow, table, tare

pytestmark = needs_root
SMOKE = ["--scale=smoke", "--rounds=1"]
IN_GUEST = ["--guest-cpus=2", "--guest-memory=1536"]
HAS_CGROUPS = os.path.exists("/sys/fs/cgroup/cgroup.controllers") and os.path.isdir("/run/systemd/system")
without_cgroups = pytest.mark.skipif(HAS_CGROUPS, reason="this machine can give engines their cgroups")


def means_of(folder, benchmark):
    return {
        row["platform"]: float(row["mean"]) for row in table(folder / "summary.csv") if row["benchmark"] == benchmark
    }


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("sandboxes"), machine_state()
    printed = tare("run", "sandboxes", *SMOKE, "--out", folder).stdout
    assert machine_state() == before
    return folder, printed


def test_every_engine_runs_every_benchmark_of_the_study(study):
    folder, _ = study
    assert table(folder / "problems.csv") == []
    facts = facts_of(folder)
    assert facts["gvisor"]["kernel"] != facts["native"]["kernel"]
    assert facts["lxc"]["seccomp"] == "filter" and facts["lxc"]["default_route"] == "to 10.0.3.1"
    assert int(facts["bubblewrap"]["capabilities"], 16) == 0
    assert facts["podman:rootless:network=pasta"]["default_route"] == "by a tap to 198.18.0.2"
    memory = means_of(folder, "idle-memory")
    assert memory["native"] < memory["bubblewrap"] < memory["docker"] < memory["gvisor"]


@without_cgroups
def test_a_missing_mechanism_is_named_in_the_terminal_the_page_and_the_table(study):
    folder, printed = study
    without = {row["platform"]: row["without"] for row in table(folder / "summary.csv")}
    assert {"cgroups", "runc"} <= set(without["docker"].split(", "))
    assert without["native"] == without["bubblewrap"] == ""
    for text in (printed, (folder / "report.html").read_text()):
        assert "Not stock on this machine: nspawn" in text
    assert "In that run, docker ran without" in tare("run", "--like", folder, "--dry-run").stdout


@without_cgroups
def test_a_limit_that_cannot_be_enforced_gives_a_skip_and_no_figure(tmp_path):
    platforms = "docker:memory=256m,podman:cpus=0.5,docker:options=--memory=256m,docker:runtime=runc"
    tare("run", *SMOKE, "--benchmarks=system-calls", f"--platforms={platforms}", "--out", tmp_path, status=None)
    assert {row["platform"] for row in table(tmp_path / "samples.csv")} == {"native"}
    causes = {row["cause"].partition(" needs a cgroup")[0] for row in table(tmp_path / "problems.csv")}
    assert causes == {"memory=256m", "cpus=0.5", "options=--memory=256m", "runtime=runc"}
    assert "the reference docker:cpus=1 cannot run" in tare("run", "--reference=docker:cpus=1", status=1).stderr
    assert "a platform with a limit is skipped" in " ".join(tare("doctor").stdout.split())


def test_a_study_file_names_a_platform_and_its_options_pass_as_they_are(tmp_path):
    (tmp_path / "mine.toml").write_text(
        'benchmarks = ["ping", "tcp-latency", "iperf3-receive"]\nplatforms = ["prod", "docker:network=host"]\n'
        '[platform.prod]\nengine = "docker"\nnetwork = "published"\noptions = ["--cap-drop=ALL", "--label=a=$run b"]\n'
    )
    tare("run", tmp_path / "mine.toml", *SMOKE, "--out", out := tmp_path / "out")
    facts = facts_of(out)
    assert int(facts["prod"]["capabilities"], 16) == 0
    assert facts["docker:network=host"]["default_route"] == facts["native"]["default_route"]
    assert [(row["platform"], row["benchmark"]) for row in table(out / "problems.csv")] == [("prod", "ping")]
    # The client ran at the peer, and connected to the address of the container's host.
    assert '"host":\t"198.18.0.1"' in (out / "raw/prod.iperf3-receive.1.txt").read_text()
    assert "prod" in tare("report", out).stdout


def test_a_command_on_native_has_no_more_of_the_machine_than_in_a_container(tmp_path):
    checks = [
        '[ -z "$(find /dev -type b)" ]',
        "[ ! -w /proc/sys/kernel/hostname ] && [ ! -w /proc/sysrq-trigger ] && [ ! -w /sys/kernel ]",
        "! mknod disk b 1 0 && ! mount -t tmpfs none /tmp",
        "[ ! -e /dev/shm/left ] && touch /dev/shm/left",
    ]
    command = " && ".join(checks)
    options = ["--schedule=launches", "--rounds=2", "--platforms=podman", "--out", tmp_path]
    tare("run", f"--command={command}", *options)
    assert table(tmp_path / "problems.csv") == [] and len(table(tmp_path / "samples.csv")) == 4
    native = facts_of(tmp_path)["native"]
    assert (native["seccomp"], native["network"]) == ("off", "wire") and not os.path.exists("/dev/shm/left")


@slow
def test_in_a_guest_every_engine_is_stock_and_every_setting_takes_effect(tmp_path):
    inner = [
        "nspawn",
        "lxc",
        "gvisor",
        "podman:rootless:memory=256m",
        "podman:runtime=runc:apparmor=off:cpuset=1",
        "docker:cgroups=off:apparmor=on",
        "docker:runtime=crun:options=--cpus=0.25",
    ]
    platforms = ",".join(["tcg:memory=512m:cache=directsync", *(f"tcg+{name}" for name in inner)])
    benchmarks = "--benchmarks=system-calls,tcp-latency"
    tare("run", *SMOKE, *IN_GUEST, benchmarks, f"--platforms={platforms}", "--schedule=launches", "--out", tmp_path)
    assert table(tmp_path / "problems.csv") == []
    assert {row["without"] for row in table(tmp_path / "summary.csv")} == {""}
    assert facts_of(tmp_path)["tcg+docker:runtime=crun:options=--cpus=0.25"]["cpu_limit"] == "0.25"


@slow
@pytest.mark.parametrize("schedule", ["slices", "launches"])
def test_a_quota_throttles_a_short_command_for_half_of_its_time(tmp_path, schedule):
    limited, command = "tcg+podman:cpus=0.5", "--command=for ((i = 0; i < 1000; i++)); do :; done"
    options = ["--guest-cpus=1", "--guest-memory=1024", "--rounds=1", f"--schedule={schedule}", "--out", tmp_path]
    tare("run", command, f"--platforms={limited}", *options)
    (sample,) = (each for each in journal(tmp_path, "sample") if each["case"] == limited)
    # The long turn lasts 3 s. These are the guest kernel's own counters.
    assert sample["slices"] > 1 and 1.2 < sample["cgroup"]["throttled"] < 2.2
    assert 0.7 < sample["cgroup"]["throttled_periods"] / sample["cgroup"]["periods"] <= 1


@slow
def test_too_few_huge_pages_skip_the_guest(tmp_path):
    options = ["--benchmarks=system-calls", "--platforms=tcg:hugepages=on", "--out", tmp_path]
    tare("run", *SMOKE, *options, status=None)
    (problem,) = table(tmp_path / "problems.csv")
    assert problem["status"] == "skipped" and "vm.nr_hugepages" in problem["cause"]
