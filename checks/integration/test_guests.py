"""Real guests. The outermost is emulated, so that these run where KVM does not; KVM is real inside it."""

import contextlib
import glob
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from harness import (
    CHECKOUT,
    add_mock_benchmarks,
    call,
    copy_checkout,
    descendants,
    journal,
    machine_state,
    needs_root,
    proc,
    slow,
    table,
    tare,
    wait_for,
)
from tare_model.journal_file import read_journal
from tare_model.platform import Platform
from tare_runner.machine.capabilities import recall_boot_tests
from tare_runner.sandbox.boot_test import run_boot_test
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace

pytestmark = needs_root
SMALL = ["--scale=smoke", "--rounds=1", "--guest-cpus=1", "--guest-memory=1024"]

# Native runs these too, so they act only inside a guest.
IN_GUEST = "if grep -q tare.command= /proc/cmdline; then {}; fi; echo 7"
FAULTS = {
    "panics": IN_GUEST.format("echo c >/proc/sysrq-trigger"),
    "freezes": IN_GUEST.format("echo last words >/dev/console; sleep 600"),
}


def facts(folder):
    return {entry["case"]: entry["facts"] for entry in journal(folder, "launch")}


def test_a_guest_is_measured_and_labelled_emulated(tmp_path):
    before = machine_state()
    benchmarks = "--benchmarks=sysbench-cpu,sysbench-fsync,iperf3-receive,ping,startup"
    done = tare("run", *SMALL, benchmarks, "--platforms=tcg", "--out", tmp_path)
    assert "tcg are emulated" in done.stdout
    # Its boot is most of the expected work, whichever platform goes first.
    assert int(re.search(r"(\d+)%\] round 1/1 tcg", done.stderr)[1]) > 70
    rows = [row for row in table(tmp_path / "summary.csv") if row["platform"] == "tcg"]
    assert [(row["n"], row["verdict"]) for row in rows] == [("1", "emulated")] * 5
    native, guest = facts(tmp_path)["native"], facts(tmp_path)["tcg"]
    assert guest["cpus"] == "1" and 900_000 < int(guest["memory"].split()[0]) < 1_048_576
    assert all(guest[name] == native[name] for name in ("user", "environment", "working_path"))
    assert guest["cpu_topology"] == "1 socket, 1 core, 1 thread" and guest["guest_pinned"] == "no"
    # The emulated CPU is an old one, and the report must say so.
    assert guest["cpu_features"] != native["cpu_features"] and guest["mitigations"]
    assert re.search("The platforms differ in [^.]*cpu features", (tmp_path / "report.html").read_text())
    assert machine_state() == before


@slow
def test_a_pinned_guest_stays_on_its_cpus_and_sees_their_topology(tmp_path):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    command = "--command=if grep -q tare.command= /proc/cmdline; then sleep 2; fi"
    options = ["--platforms=tcg:pin=on", "--guest-memory=512", "--rounds=1", "--schedule=launches", "--out", tmp_path]
    run = subprocess.Popen(["taskset", "-c", ",".join(map(str, cpus)), CHECKOUT / "tare", "run", command, *options])
    wait_for(lambda: run.poll() is not None or "tcg:pin=on" in facts(tmp_path))
    threads = [int(Path(path).name) for pid in descendants(run.pid) for path in glob.glob(f"/proc/{pid}/task/*")]
    pinned = [os.sched_getaffinity(thread) for thread in threads if proc(thread, "comm").startswith("CPU ")]
    assert run.wait() == 0 and sorted(map(sorted, pinned)) == [[cpu] for cpu in cpus]
    native, guest = facts(tmp_path)["native"], facts(tmp_path)["tcg:pin=on"]
    assert guest["guest_pinned"] == "yes" and guest["cpus"] == native["cpus"]
    # The emulated CPU cannot have SMT.
    assert guest["cpu_topology"] == native["cpu_topology"] or "1 core, 2 threads" in native["cpu_topology"]


@slow
def test_a_warmed_guest_has_its_memory_and_its_disk_before_it_runs_anything(scratch, tmp_path):
    command = "--command=if grep -q tare.command= /proc/cmdline; then sleep 3; fi"
    options = ["--platforms=tcg:warm=on", "--guest-cpus=1", "--guest-memory=1024", "--rounds=1", "--schedule=launches"]
    run = subprocess.Popen([CHECKOUT / "tare", "run", command, *options, "--scratch", scratch, "--out", tmp_path])
    wait_for(lambda: run.poll() is not None or "tcg:warm=on" in facts(tmp_path))
    (disk,) = scratch.glob("*/state/*/state/qemu/disk")
    allocated_gib = disk.stat().st_blocks * 512 >> 30
    (qemu,) = {path.parents[1] for path in Path("/proc").glob("[0-9]*/fd/*") if is_same_file(path, disk)}
    resident_mib = int(re.search(r"RssAnon:\s*(\d+)", (qemu / "status").read_text())[1]) >> 10
    assert run.wait() == 0 and resident_mib >= 1024
    has_room = shutil.disk_usage(scratch).free >> 30 >= 32
    assert allocated_gib == 16 * has_room == 16 * ("disk" in facts(tmp_path)["tcg:warm=on"]["guest_warmed"])


def is_same_file(one, other):
    with contextlib.suppress(OSError):
        return one.samefile(other)


@slow
def test_engines_stack_inside_a_guest(tmp_path):
    stacks = ["tcg+podman", "tcg+docker", "tcg+nspawn"]
    if os.uname().machine == "x86_64":
        stacks.append("tcg+kvm:qcow2")
    tare("run", *SMALL, "--benchmarks=sysbench-fsync,ping", "--platforms", ",".join(stacks), "--out", tmp_path)
    assert table(tmp_path / "problems.csv") == []
    assert [facts(tmp_path)[stack]["scratch_filesystem"] for stack in stacks[:3]] == ["overlay", "overlay", "ext4"]


@slow
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="only on x86 can a KVM guest hold another")
def test_a_kvm_guest_holds_another_and_the_test_of_two_boots_passes(tmp_path, monkeypatch):
    tare("run", *SMALL, "--benchmarks=ping", "--platforms=tcg+kvm+kvm", "--out", tmp_path / "out")
    assert {sample["case"] for sample in journal(tmp_path / "out", "sample")} == {"native", "tcg+kvm+kvm"}

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    manifest = read_journal(tmp_path / "out").header.manifest
    with new_workspace(tmp_path) as workspace:
        sandbox = replace(Sandbox.best(manifest, workspace), emulated=True)
        assert run_boot_test(sandbox, manifest.stack(Platform("tcg+kvm")), "test+test") == ""
    assert recall_boot_tests(["test"]) == {"test+test": ""}


@slow
def test_kvm_is_measured_or_skipped_and_the_probe_is_remembered(tmp_path):
    def run(name):
        options = ["--benchmarks=sysbench-cpu", "--platforms=kvm", "--out", tmp_path / name]
        tare("run", *SMALL, *options, env={"XDG_STATE_HOME": str(tmp_path)})
        return table(tmp_path / name / "summary.csv")[1]["verdict"], table(tmp_path / name / "problems.csv")

    verdict, problems = run("first")
    assert verdict in ("inconclusive", "skipped")
    memory = tmp_path / "tare/probe-kvm.json"
    if not memory.exists():
        assert "/dev/" in problems[0]["cause"]
        return
    remembered = json.loads(memory.read_text())
    assert bool(remembered["cause"]) == (verdict == "skipped")
    memory.write_text(json.dumps(remembered | {"cause": "it hung before"}))
    assert "it hung before" in run("second")[1][0]["cause"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    copy = copy_checkout(tmp_path_factory.mktemp("guests") / "tare")
    add_mock_benchmarks(copy, FAULTS)
    engines = copy / "guests/qemu.nix"
    mock = '"tcg:partition" = variant "A test" { emulated = true; bootTest = "test"; settings.disk = "partition"; };'
    assert engines.read_text().count("tcg = variant") == 1
    engines.write_text(engines.read_text().replace("tcg = variant", f"{mock}\n  tcg = variant"))
    return copy


@slow
def test_a_guest_that_panics_or_hangs_is_a_failed_row_with_its_console(checkout, tmp_path):
    options = ["--benchmarks=panics,freezes", "--platforms=tcg", "--timeout=20", "--out", tmp_path]
    tare("run", *SMALL, *options, checkout=checkout, status=1)
    panic, hang = table(tmp_path / "problems.csv")
    assert panic["status"] == hang["status"] == "failed"
    assert "Kernel panic" in panic["cause"] and "Call " in (tmp_path / panic["raw"]).read_text()
    assert "hung" in hang["cause"] and "last words" in (tmp_path / hang["raw"]).read_text()


@pytest.fixture
def device(scratch):
    call("truncate", "-s", "1G", scratch / "disk")
    made = call("losetup", "--find", "--show", scratch / "disk", status=None)
    if made.returncode:
        pytest.skip("no loop device can be had")
    yield made.stdout.strip()
    call("losetup", "--detach", made.stdout.strip())


@slow
def test_a_guest_writes_to_a_named_partition_and_leaves_it_looking_empty(checkout, device, scratch, tmp_path):
    options = ["--benchmarks=sysbench-fsync", "--platforms=tcg:partition", "--partition", device, "--out", tmp_path]
    tare("run", *SMALL, *options, checkout=checkout, env={"XDG_STATE_HOME": str(scratch)})
    assert json.loads((scratch / "tare/probe-test.json").read_text())["cause"] == ""
    assert len(table(tmp_path / "samples.csv")) == 2 and (scratch / "disk").stat().st_blocks > 2048
    assert call("blkid", "--probe", device, status=2).stdout == ""


def test_native_on_a_partition_writes_there_and_leaves_it_looking_empty(device, scratch, tmp_path):
    command = (
        f"--command=test $(stat -c %d .) != {os.stat(device).st_rdev} || head -c 20000000 /dev/urandom >file; sync"
    )
    tare("run", command, "--platforms=native:partition", "--partition", device, "--rounds=2", "--out", tmp_path)
    assert [row["platform"] for row in table(tmp_path / "samples.csv")].count("native:partition") == 2
    assert (scratch / "disk").stat().st_blocks * 512 > 28_000_000
    assert call("blkid", "--probe", device, status=2).stdout == ""


def test_a_partition_that_holds_a_filesystem_or_is_mounted_is_refused(device, scratch, tmp_path):
    call("mke2fs", "-q", device)
    before = call("sha256sum", device).stdout
    arguments = [
        "run",
        "--benchmarks=sysbench-cpu",
        "--platforms=kvm:partition",
        "--rounds=1",
        "--out",
        tmp_path / "out",
    ]
    assert "holds a filesystem" in tare(*arguments, "--partition", device, status=2).stderr
    assert "not a block device" in tare(*arguments, "--partition", scratch / "disk", status=2).stderr
    assert "needs --partition" in tare(*arguments, status=2).stderr
    mounted = ["unshare", "--mount", "sh", "-c", 'mount -o ro "$0" /mnt && exec "$@"', device, CHECKOUT / "tare"]
    assert "mounted or in use" in call(*mounted, *arguments, "--partition", device, status=2).stderr
    assert call("sha256sum", device).stdout == before and not (tmp_path / "out").exists()
