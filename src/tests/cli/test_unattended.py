"""What `run-benchmarks` decides, with a mock of `tare`, the firmware and the hypervisor."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tare_cli.appliance import numbered_runs, unattended, xen_boot
from tare_cli.main import parse_arguments
from tare_model.request import group_options

XEN = {"kind": "guest", "requires": [{"need": "hypervisor", "name": "xen"}]}


class Machine:
    def __init__(self, boot):
        self.boot, self.calls, self.systemctl = boot, [], []
        self.dom0 = self.power_fails = self.refuses_resume = False
        self.platforms = ["native", "xen"]

    def tare(self, folder, command, *arguments):
        self.calls.append((command, folder.name, *(Path(one).name for one in arguments if "--baseline" in one)))
        if command == "resume" and self.refuses_resume:
            return 1
        request = {"study": "quick", "host": "x86", "scale": "quick", "rounds": 1}
        request |= {"platforms": self.platforms, "benchmarks": []}
        header = {"type": "run", "format": 2, "request": group_options(request), "machine": {"dom0": self.dom0}}
        first = (
            header | {"manifest": {"benchmarks": {}, "engines": {"xen": XEN}}}
            if command == "run"
            else {"type": "resume"}
        )
        folder.mkdir(exist_ok=True)
        with (folder / "journal.jsonl").open("a") as journal:
            journal.write(json.dumps(first) + "\n" + ("" if self.power_fails else '{"type": "end"}\n'))
        if self.power_fails:
            raise KeyboardInterrupt
        (folder / "report.html").touch()
        return 0

    def start(self, text="", dom0=False, power_fails=False):
        """One boot: the calls of `tare`, and then of `systemctl`."""
        (self.boot / "tare.toml").write_text(f"power_off = true\n{text}")
        self.dom0, self.power_fails, self.calls, self.systemctl = dom0, power_fails, [], []
        self.status = unattended.main()
        return self.calls + self.systemctl


@pytest.fixture
def host(tmp_path, monkeypatch):
    mock = Machine(tmp_path)
    (tmp_path / "xen.conf").touch()
    monkeypatch.setattr(unattended, "call_tare", mock.tare)
    monkeypatch.setattr(unattended, "is_dom0", lambda: mock.dom0)
    monkeypatch.setattr(unattended, "find_config", lambda: tmp_path / "tare.toml")
    monkeypatch.setattr(xen_boot, "ENTRY", tmp_path / "xen.conf")
    monkeypatch.setattr(xen_boot, "ONE_SHOT", tmp_path / "variable")
    monkeypatch.setattr(subprocess, "run", lambda command, check: mock.systemctl.append(command[1]))
    monkeypatch.setattr(os, "sync", lambda: None)
    monkeypatch.setattr(sys, "argv", ["run-benchmarks"])
    monkeypatch.setenv("SYSTEMD_EXEC_PID", str(os.getpid()))
    return mock


def test_a_run_that_lost_power_is_resumed_and_a_finished_one_is_not(host):
    assert host.start(power_fails=True) == [("run", "001-quick")]
    assert host.start() == [("resume", "001-quick"), "poweroff"]
    assert host.start() == [("run", "002-quick"), "poweroff"]


def test_other_settings_begin_a_new_run(host):
    host.start(power_fails=True)
    assert host.start("rounds = 3") == [("run", "002-quick"), "poweroff"]


def test_an_edited_study_file_begins_a_new_run(host):
    for text, folder in (("rounds = 1", "001-mine"), ("rounds = 2", "002-mine")):
        (host.boot / "mine.toml").write_text(text)
        assert host.start('study = "mine.toml"', power_fails=True) == [("run", folder)]


def test_a_run_that_cannot_be_resumed_gives_way_to_a_new_one(host):
    host.start(power_fails=True)
    host.refuses_resume = True
    assert host.start() == [("resume", "001-quick"), ("run", "002-quick"), "poweroff"]


def test_one_power_on_measures_native_and_then_xen_even_across_a_power_cut(host):
    assert host.start("xen = true") == [("run", "001-quick"), "reboot"]
    assert host.start("xen = true", dom0=True, power_fails=True) == [("run", "002-quick", "001-quick")]
    assert host.start("xen = true") == ["reboot"]
    assert host.start("xen = true", dom0=True) == [("resume", "002-quick"), "poweroff"]
    assert host.start("xen = true", dom0=True) == [("run", "003-quick", "001-quick"), "poweroff"]


def test_a_xen_that_does_not_start_is_reported_and_does_not_loop(host):
    host.start("xen = true")
    assert (host.start("xen = true"), host.status) == ([], 1)
    assert "Xen, which did not start" in (host.boot / "tare-error.txt").read_text()


def test_a_study_without_xen_does_not_reboot(host):
    host.platforms = ["native", "podman"]
    assert (host.start("xen = true"), host.status) == ([("run", "001-quick")], 1)
    assert "no platform of the study is Xen" in (host.boot / "tare-error.txt").read_text()


def test_someone_at_the_keyboard_is_not_rebooted(host, monkeypatch):
    monkeypatch.delenv("SYSTEMD_EXEC_PID")
    assert host.start("xen = true") == [("run", "001-quick")]


@pytest.mark.parametrize(
    ("has_analysis", "next_call"), [(True, ("resume", "001-quick")), (False, ("run", "002-quick"))]
)
def test_a_missing_report_is_unfinished_work_only_where_one_can_be_written(host, monkeypatch, has_analysis, next_call):
    monkeypatch.setattr(numbered_runs, "can_report", lambda: has_analysis)
    host.start()
    (host.boot / "results/001-quick/report.html").unlink()
    assert host.start() == [next_call, "poweroff"]


def test_a_typed_flag_takes_the_place_of_the_same_setting_in_the_file(host, monkeypatch):
    calls = []
    monkeypatch.setattr(
        unattended, "call_tare", lambda folder, *words: calls.append(words) or host.tare(folder, *words)
    )
    monkeypatch.setattr(sys, "argv", ["run-benchmarks", "--rounds", "3", "--platforms=docker"])
    host.start('rounds = 9\nseed = 4\nplatforms = ["podman"]')
    flags = parse_arguments(list(calls[0]))
    assert (flags.rounds, flags.seed, flags.platforms) == (3, 4, ["docker"])
