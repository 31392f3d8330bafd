"""The user's own neighbours, their limits, and the remedies that `explain` tries."""

import json
import os
import shlex
from pathlib import Path

import pytest

from emulated import boot
from harness import CHECKOUT, HOST, LAB, journal, machine_state, needs_root, realise, slow, table, tare
from image_builder import busybox_layer, oci_archive, zstd
from user_mode import needs_user_mode_linux, run_in_machine

pytestmark = needs_root
ONCE = ["--rounds=1", "--schedule=launches"]
SPIN = "while :; do :; done"
COUNT = "--command=for ((i = 0; i < 100000; i++)); do :; done"


def work_beside(out):
    return {sample["case"]: sample["neighbour"] for sample in journal(out, "sample") if "neighbour" in sample}


def samples_seconds(out, case):
    return sum(sample["seconds"] for sample in journal(out, "sample") if sample["case"] == case)


def test_a_command_that_ends_well_runs_again_and_one_that_fails_costs_the_value(tmp_path):
    # The last one fails during the measurement, in a process that it has left behind.
    commands = ["sleep 0.05 &", "echo early; exit 3", "(sleep 1.3; echo late >&2; exit 4) & exit"]
    flags = [f"--neighbour-command={command}" for command in commands]
    tare("run", "--command=sleep 2", "--platforms=native", *ONCE, *flags, "--out", tmp_path, status=None)
    ((case, work),) = work_beside(tmp_path).items()
    assert case == "native/beside=command" and 1 <= work["repeats"] <= 25 * (samples_seconds(tmp_path, case) + 5)
    assert {row["case"]: row["cause"] for row in table(tmp_path / "problems.csv")} == {
        "native/beside=command2": "the neighbour failed: its command ended with status 3: early",
        "native/beside=command3": "the neighbour failed: its command ended with status 4: late",
    }


def test_an_image_and_the_network_compete_on_their_cpus_and_can_be_repeated(tmp_path, scratch):
    before, image, out, cpu = machine_state(), tmp_path / "hog.tar", tmp_path / "out", max(os.sched_getaffinity(0))
    image.write_bytes(
        oci_archive([busybox_layer()], {"User": "app", "Cmd": ["sh", "-ec", f"[ $(id -u) = 1000 ]; {SPIN}"]}, [zstd])
    )
    neighbours = [f"--neighbour-image={image}", "--neighbour=network", f"--neighbour-limits=cpuset={cpu}"]
    work = ["--benchmarks=cyclictest", "--platforms=podman", "--scale=smoke", "--scratch", scratch]
    tare("run", *work, *ONCE, *neighbours, "--out", out)
    rates = {case: work["rate"] for case, work in work_beside(out).items()}
    assert len(rates) == 4 and min(rates.values()) > 0, rates
    assert {entry["inside"]["allowed_cpus"] for entry in journal(out, "neighbour")} == {str(cpu)}
    assert os.listdir(scratch) == [] and machine_state() == before
    # Its pinned copy serves from here on.
    image.unlink()
    tare("resume", out)
    assert "Nothing that Tare records differs" in tare("run", "--like", out, "--dry-run").stdout


@slow
def test_a_study_files_neighbour_has_its_own_files_after_a_resume_and_in_a_repeat(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/hog.sh").write_text(f'[ "$MODE" = busy ] || exit 9; {SPIN}')
    (tmp_path / "mine.toml").write_text(f"""
        benchmarks = ["sysbench-cpu"]
        platforms = ["docker"]
        neighbour_command = "bash hog.sh"
        neighbour_limits = "cpuset={min(os.sched_getaffinity(0))}"
        mount = ["data"]
        workdir = "data"
        env = ["MODE=busy"]
    """)
    out, again = tmp_path / "out", tmp_path / "again"
    tare("run", tmp_path / "mine.toml", *ONCE, "--scale=smoke", "--out", out)
    lines = (out / "journal.jsonl").read_text().splitlines(keepends=True)
    (out / "journal.jsonl").write_text(lines[0])
    (tmp_path / "data/hog.sh").write_text("exit 8")
    tare("resume", out)
    tare("run", "--like", out, "--out", again)
    assert len(work_beside(out)) == 2 and work_beside(again).keys() == work_beside(out).keys()


@slow
@needs_user_mode_linux[0]
def test_a_neighbours_limits_are_in_force(tmp_path):
    run = ["run", COUNT, *ONCE, "--platforms=podman", f"--neighbour-command={SPIN}"]
    # This fetches and builds the roots, which the machine could not.
    tare(*run, "--out", tmp_path / "outside")
    run_in_machine(
        shlex.join(["tare", *run, "--neighbour-limits=cpus=0.3:memory=96m:weight=50", "--out=out"]), tmp_path
    )
    used = [work["cpus"] for work in work_beside(tmp_path / "out").values()]
    assert len(used) == 2 and all(0.1 < cpus < 0.45 for cpus in used), used
    inside = next(entry["inside"] for entry in journal(tmp_path / "out", "neighbour") if "podman" in entry["case"])
    assert (inside["cpu_limit"], inside["memory_limit"]) == ("0.3", "96 MiB")


@slow
@needs_user_mode_linux[0]
def test_on_one_cpu_explain_tries_a_weight_and_a_quota(tmp_path):
    work = [COUNT, "--schedule=launches", "--platforms=native"]
    tare("run", *work, "--rounds=1", "--out", tmp_path / "outside")
    # With this weight, the neighbour takes seven eighths of the CPU.
    explain = ["tare", "explain", *work, "--rounds=4", "--neighbour=cpu", "--neighbour-limits=weight=700", "--out=out"]
    said = run_in_machine(shlex.join(explain), tmp_path, timeout=1800)
    (tmp_path / "said").write_text(said)
    used = {case: work["cpus"] for case, work in work_beside(tmp_path / "out").items()}
    assert used["native/beside=cpu:weight=1/fresh"] < 0.15 < used["native/beside=cpu:cpus=0.25:weight=700/fresh"] < 0.4
    assert used["native/beside=cpu:weight=700/fresh"] > 0.7 and "--cpu-shares=2" in said
    assert "did not try separate CPUs: the machine has no CPU to spare" in said


@slow
@pytest.mark.skipif(HOST != "x86", reason="boots an x86 machine")
def test_on_two_cpus_explain_gives_the_neighbour_one_of_them(tmp_path):
    built = realise(f"import {CHECKOUT}/checks/integration/two-cpus.nix {LAB}").stdout.strip()
    parts = json.loads(Path(built).read_text())
    console = boot(parts, parts["image"], tmp_path, "systemd.unit=test.service")
    assert (tmp_path / "out/finished").exists(), console[-5000:]
    # The container's cgroup is a new one, which only the cpuset of the sandbox's cgroup keeps from the other CPU.
    inside = {entry["case"]: entry["inside"] for entry in journal(tmp_path / "out/limited", "neighbour")}
    assert [facts["allowed_cpus"] for facts in inside.values()] == ["1", "1"]
    assert inside["podman/beside=cpu:cpuset=1"]["own_cgroup"] == "yes"
    out = tmp_path / "out/explained"
    (trial,) = journal(out, "trials")[-1]["trials"]
    assert trial["remedies"].keys() == {"weight", "cpuset", "cpus"}
    allowed = {entry["case"]: entry["inside"]["allowed_cpus"] for entry in journal(out, "neighbour")}
    assert (allowed[trial["beside"]], allowed[trial["remedies"]["cpuset"]]) == ("0-1", "1")
    assert "--cpuset-cpus=1" in tare("report", out).stdout
