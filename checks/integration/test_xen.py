"""Xen: the x86 image's two boots in QEMU, with a real guest. Every figure here is emulated."""

import csv
import json
import shutil

import pytest

from harness import CHECKOUT, HOST, LAB, journal, needs_root, slow, table, tare, wait_for
from machines import Emulated, network, tool

pytestmark = slow
on_x86 = pytest.mark.skipif(HOST != "x86", reason="Xen is only in the x86 image")
SETTINGS = """
benchmarks = ["sysbench-cpu", "sysbench-fsync", "iperf3-send"]
platforms = ["xen", "xen:2-2"]
scale = "smoke"
rounds = 1
dom0_cpus = 1
guest_cpus = 1
xen = true
"""
# Domains, dom0's CPUs, loop devices and guests' interfaces.
STATE = (
    "xl list | tail -n +2 | wc -l; nproc; ls -d /sys/block/loop*/loop | wc -l; ls /sys/class/net | grep -c vif || true"
)
CLEAN = ["1", "1", "0", "0"]


class WithFirmware(Emulated):
    """Boots through EFI, with variables that outlast a reset."""

    def power_on(self):
        folder, firmware = (
            self.lan.folder,
            tool(f'{LAB}.pkgs.root "firmware" {LAB}.pkgs.sets.firmware') / "usr/share/OVMF",
        )
        shutil.copyfile(firmware / "OVMF_VARS.fd", folder / "variables")
        # On a real clock and a busy machine, an emulated guest of Xen does little but answer its timer.
        options = f"""
            -nodefaults -no-user-config -display none -accel tcg -icount shift=1,sleep=on -m 2G
            -machine q35 -cpu qemu64,+svm,+npt,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand
            -drive if=pflash,format=raw,readonly=on,file={firmware}/OVMF_CODE.fd
            -drive if=pflash,format=raw,file={folder}/variables -serial file:{folder}/{self.name}.log
            -drive if=none,id=disk,format=raw,cache=unsafe,file={self.disk} -device ide-hd,drive=disk
            -netdev user,id=lan,restrict=on,hostfwd=tcp:127.0.0.1:{2220 + self.number}-:22
            -device e1000e,netdev=lan,romfile=
        """
        qemu = tool(f"import {CHECKOUT}/nix/emulation/mended-qemu.nix {{ inherit ({LAB}.hosts.x86) pkgs; }}")
        self.process = self.lan.spawn(qemu / "bin/qemu", *options.split())


@pytest.fixture(scope="module")
def dom0(tmp_path_factory):
    """After one power-on, which has made both runs."""
    with network(tmp_path_factory.mktemp("xen")) as lan:
        host = WithFirmware(lan, "host", 1, SETTINGS)
        log = lan.folder / "host.log"
        wait_for(lambda: log.exists() and b"(XEN)" in log.read_bytes(), 1200, 2)
        host.await_ssh()
        # The target waits for its service, which is running or about to.
        host.ssh(
            "until [ -e /boot/results/002-quick.log ]; do sleep 5; done; systemctl start run-benchmarks.target",
            status=None,
        )
        yield host
        host.power_off()
        host.disk.unlink()


def rows(host, path):
    return list(csv.DictReader(host.ssh(f"cat /boot/results/{path}").splitlines()))


@on_x86
@needs_root
def test_one_power_on_compares_a_guest_with_the_boot_without_xen(dom0):
    said = dom0.ssh("cat /boot/results/*.log")
    assert {row["cause"] for row in rows(dom0, "001-quick/problems.csv")} == {"this machine is not booted under Xen"}
    measured = [row for row in rows(dom0, "002-quick/summary.csv") if row["platform"] == "xen"]
    assert {row["benchmark"] for row in measured} == {"sysbench-cpu", "sysbench-fsync", "iperf3-send"}, said
    assert all(row["n"] == "1" and float(row["relative"]) > 0 for row in measured), said
    assert {(row["host"], row["verdict"]) for row in measured} == {("x86:emulated", "emulated")}
    assert "unpaired" in said

    entries = map(json.loads, dom0.ssh("cat /boot/results/002-quick/journal.jsonl").splitlines())
    assert [entry["facts"]["cpus"] for entry in entries if entry["type"] == "launch"] == ["1"]
    (skipped,) = {(row["platform"], row["cause"]) for row in rows(dom0, "002-quick/problems.csv")}
    assert skipped[0] == "xen:2-2" and "2 CPUs, and this machine has 1" in skipped[1]
    assert dom0.ssh(STATE).split() == CLEAN


@on_x86
@needs_root
def test_dom0_is_never_native_and_is_as_it_was_after_kill_9(dom0):
    run = "tare run --platforms xen --benchmarks sysbench-cpu --scale smoke --rounds 5 --out /var/tmp/out"
    assert "native would be dom0" in dom0.ssh(f"{run} 2>&1", status=2)
    run += " --baseline /boot/results/001-quick"
    assert "is to have 3 CPUs" in dom0.ssh(f"{run} --dom0-cpus 3 2>&1", status=2)

    pid = int(dom0.ssh(f"{run} </dev/null >/dev/null 2>&1 & echo $!"))
    wait_for(lambda: dom0.ssh(STATE).split()[:3] == ["2", "1", "2"], 300, 2)
    dom0.ssh(f"kill -9 {pid}")
    wait_for(lambda: dom0.ssh(STATE).split() == CLEAN, 120, 2)


@needs_root
def test_without_its_boot_xen_is_skipped_with_the_way_to_get_it(tmp_path):
    tare("run", "--platforms=xen", "--benchmarks=dhrystone", "--scale=smoke", "--rounds=1", "--out", tmp_path)
    (skip,) = journal(tmp_path, "skip")
    assert ("--baseline" if HOST == "x86" else "x86 machine") in skip["remedy"]
    assert {row["platform"] for row in table(tmp_path / "samples.csv")} == {"native"}
