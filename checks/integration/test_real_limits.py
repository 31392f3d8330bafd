"""What limits cost, by real runs in User-Mode Linux, which has systemd and cgroup v2 and computes at real speed."""

import re
import shlex
from pathlib import Path

import pytest

from harness import facts_of, journal, slow, table, tare
from user_mode import needs_user_mode_linux, prepare_run, run_in_machine

pytestmark = [*needs_user_mode_linux, slow]
QUOTAS = {
    "docker:installed:cpus=0.5": 0.5,
    "docker:installed:cpus=0.25": 0.25,
    "podman:installed:cpus=0.5": 0.5,
    "podman:installed:cpus=0.25": 0.25,
    "docker:cpus=0.25": 0.25,
    "podman:cpus=0.5": 0.5,
}
TOO_SMALL = ["docker:installed:memory=32m", "podman:installed:memory=32m", "podman:memory=32m"]
LARGE_ENOUGH = ["docker:installed:memory=128m", "podman:installed:memory=128m"]
# dd fills a buffer of the whole block.
HOLDS_64_MIB = "dd if=/dev/zero of=/dev/null bs=64M count=1"


@pytest.fixture(scope="module")
def quotas(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("quotas")
    prepare_run(["sysbench-cpu"], list(QUOTAS))
    command = f"tare run --benchmarks=sysbench-cpu --platforms={','.join(QUOTAS)} --rounds=3 --out=out"
    (folder / "said").write_text(run_in_machine(command, folder))
    return folder / "out"


@pytest.mark.parametrize(("platform", "share"), QUOTAS.items())
def test_a_quota_leaves_its_share_of_natives_speed(quotas: Path, platform: str, share: float) -> None:
    (row,) = (row for row in table(quotas / "summary.csv") if row["platform"] == platform)
    assert row["n"] == "3" and facts_of(quotas)[platform]["cpu_limit"] == str(share)
    # Other work on the host moves each round. These bounds still tell each share from the other, and from no limit.
    assert share / 1.4 < float(row["relative"]) / 100 < share * 1.4


def test_every_figure_is_labelled_as_emulated(quotas: Path) -> None:
    assert {(row["host"], row["verdict"]) for row in table(quotas / "summary.csv")} == {("x86:emulated", "emulated")}
    assert {row["host"] for row in table(quotas / "samples.csv")} == {"x86:emulated"}
    for path in (quotas / "report.html", quotas.parent / "said"):
        assert "not hardware performance" in path.read_text()


def test_a_guest_gets_only_memory_that_is_free(tmp_path: Path) -> None:
    prepare_run(["sysbench-cpu"], ["tcg"])
    # Neither guest can start, and each says how much memory it would have taken.
    platforms = "tcg:hugepages=on,tcg:warm=on:memory=700m"
    run = f"tare run --benchmarks=sysbench-cpu --platforms={platforms} --scale=smoke --rounds=1 --out=out"
    run_in_machine(f"fallocate --length 450M /dev/shm/held; {run}", tmp_path, memory_mib=1024)
    assert journal(tmp_path / "out", "run")[0]["request"]["engine_options"]["guest_memory"] == 256
    causes = {row["platform"]: row["cause"] for row in table(tmp_path / "out/problems.csv")}
    assert "needs 256 MiB of huge pages" in causes["tcg:hugepages=on"]
    assert re.search(r"needs 700 MiB of memory, and \d+ MiB are free", causes["tcg:warm=on:memory=700m"])


def test_a_command_fails_under_too_little_memory_and_works_with_enough(tmp_path: Path) -> None:
    options = [f"--command={HOLDS_64_MIB}", "--rounds=1", "--schedule=launches"]
    # This fetches and builds the command's root, which the machine could not.
    tare("run", *options, "--platforms=podman", "--out", tmp_path / "outside")
    run = shlex.join(["tare", "run", *options, f"--platforms={','.join(TOO_SMALL + LARGE_ENOUGH)}", "--out=out"])
    run_in_machine(f"{run} || echo $? >status; dmesg >kernel-log", tmp_path)
    problems = table(tmp_path / "out/problems.csv")
    assert sorted((row["platform"], row["status"]) for row in problems) == [(name, "failed") for name in TOO_SMALL]
    assert {row["platform"] for row in table(tmp_path / "out/samples.csv")} == {"native", *LARGE_ENOUGH}
    assert (tmp_path / "status").read_text() == "1\n"
    assert (tmp_path / "kernel-log").read_text().count("Memory cgroup out of memory: Killed process") >= len(TOO_SMALL)
