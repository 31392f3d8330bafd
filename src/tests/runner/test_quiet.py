"""Looking at and tuning mock machines, whose files are laid out as the kernel's are."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tare_model.errors import Stopped, TareError
from tare_runner.conditions import cooling, restoring, tuning
from tare_runner.machine import knobs, noise
from tare_runner.machine.knobs import CPU, KNOBS
from tare_runner.sandbox import workspace

POLICY = f"{CPU}/cpufreq/policy0"
SWAPS = "Filename Type Size Used Priority\n"
COMMON = {
    "proc/sys/kernel/random/boot_id": "first",
    "proc/meminfo": "MemAvailable: 1048576 kB",
    "proc/stat": "cpu 1 0 1 9 0 0 0 0 0 0\ncpu0 1 0 1 9 0 0 0 0 0 0",
    "proc/sys/vm/swappiness": "60",
    "run/other": "",
}
INTEL = {
    f"{POLICY}/scaling_driver": "intel_pstate",
    f"{POLICY}/scaling_governor": "powersave",
    f"{POLICY}/energy_performance_preference": "balance_power",
    f"{CPU}/intel_pstate/no_turbo": "0",
    f"{CPU}/smt/control": "on",
    f"{CPU}/smt/active": "1",
    f"{CPU}/cpu3/online": "0",
    f"{CPU}/cpu0/thermal_throttle/core_throttle_count": "4",
    f"{CPU}/vulnerabilities/meltdown": "Mitigation: PTI",
    "sys/devices/system/node/node0/cpulist": "0",
    "sys/devices/system/node/node1/cpulist": "1",
    "proc/sys/kernel/numa_balancing": "1",
    "sys/class/hwmon/hwmon0/name": "nvme",
    "sys/class/hwmon/hwmon0/temp1_input": "90000",
    "sys/class/hwmon/hwmon1/name": "coretemp",
    "sys/class/hwmon/hwmon1/temp1_input": "71000",
}
AMD = {
    f"{POLICY}/scaling_driver": "acpi-cpufreq",
    f"{POLICY}/scaling_governor": "schedutil",
    f"{CPU}/cpufreq/boost": "1",
    f"{CPU}/smt/control": "forceoff",
    f"{CPU}/smt/active": "0",
    f"{CPU}/vulnerabilities/meltdown": "Not affected",
    "sys/class/hwmon/hwmon0/name": "k10temp",
    "sys/class/hwmon/hwmon0/temp1_label": "Tctl",
    "sys/class/hwmon/hwmon0/temp1_input": "67000",
    "sys/class/hwmon/hwmon0/temp2_label": "Tdie",
    "sys/class/hwmon/hwmon0/temp2_input": "40000",
}
PI = {
    "proc/device-tree/model": "Raspberry Pi 4 Model B Rev 1.4\0",
    "proc/swaps": SWAPS + "/dev/zram0 partition 102400 0 100",
    f"{POLICY}/scaling_driver": "cpufreq-dt",
    f"{POLICY}/scaling_governor": "ondemand",
    f"{CPU}/smt/control": "notimplemented",
    f"{CPU}/smt/active": "0",
    "sys/class/thermal/thermal_zone0/type": "cpu-thermal",
    "sys/class/thermal/thermal_zone0/temp": "81000",
    "sys/devices/platform/soc/soc:firmware/get_throttled": "50005",
}


def lay(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


def contents(root):
    return {str(path.relative_to(root)): path.read_text().strip() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def intel(tmp_path):
    return lay(tmp_path, COMMON | INTEL)


@pytest.mark.parametrize(
    ("files", "noisy", "degrees"),
    [
        (INTEL, "governor turbo smt numa temperature throttling", "71 °C"),
        (AMD, "governor turbo", "40 °C"),
        (PI, "governor swap temperature throttling", "81 °C"),
        ({}, "", "no thermometer"),
    ],
)
def test_the_doctor_finds_each_noise_gives_its_remedy_and_changes_nothing(tmp_path, files, noisy, degrees):
    before = contents(lay(tmp_path, COMMON | files))
    found = noise.findings(tmp_path)
    assert [name for name, one in found.items() if one.state == "noisy"] == noisy.split()
    assert all(one.remedy for one in found.values() if one.state != "ok")
    assert degrees in found["temperature"].finding
    assert ("power supply" in found["throttling"].remedy) == (files is PI)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("files", "changed"),
    [
        (INTEL, {"scaling_governor": "performance", "no_turbo": "1", "control": "off", "numa_balancing": "0"}),
        (AMD, {"scaling_governor": "performance", "boost": "0"}),
        (PI, {"scaling_governor": "performance", "swappiness": "0"}),
    ],
)
def test_tuning_changes_what_is_noisy_and_restores_it(tmp_path, files, changed):
    before = contents(lay(tmp_path, COMMON | files))
    with tuning.hold_tuning(list(KNOBS), root=tmp_path):
        during = contents(tmp_path)
    assert {Path(name).name: during[name] for name in before if during[name] != before[name]} == changed
    assert contents(tmp_path) == before


def test_what_the_kernel_changed_alongside_is_restored_too_after_ctrl_c(intel):
    before = contents(intel)
    with pytest.raises(KeyboardInterrupt), tuning.hold_tuning(list(KNOBS), root=intel):
        lay(intel, {f"{POLICY}/energy_performance_preference": "performance", f"{CPU}/cpu3/online": "1"})
        raise KeyboardInterrupt
    assert contents(intel) == before


def test_a_swap_area_that_will_not_go_off_undoes_the_rest(intel):
    # It is a plain file, which the kernel does not know as swap.
    before = contents(lay(intel, {"area": "", "proc/swaps": f"{SWAPS}{intel}/area file 1024 0 -2"}))
    with pytest.raises(TareError, match="--tune-except swap"), tuning.hold_tuning(list(KNOBS), root=intel):
        pass
    assert contents(intel) == before


def test_swap_that_would_not_fit_in_memory_stays_on(intel):
    lay(intel, {"area": "", "proc/swaps": f"{SWAPS}{intel}/area file 4000000 2000000 -2"})
    with tuning.hold_tuning(["swap"], root=intel) as done:
        assert "swap holds 1953 MiB" in done.notes[-1]


def tuned_elsewhere(root):
    """A run in a session of its own, and its guardian."""
    script = (
        f"import sys, pathlib; sys.path[:0] = {sys.path!r}\n"
        "from tare_runner.conditions import tuning; from tare_runner.machine import knobs\n"
        f"with tuning.hold_tuning(list(knobs.KNOBS), root=pathlib.Path({str(root)!r})): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    run = subprocess.Popen([sys.executable, "-Bc", script], **pipes, start_new_session=True)
    assert run.stdout.readline() == b"\n"
    assert knobs.describe_knobs(root)["governor"] == "performance"
    return run, int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text())


def test_the_guardian_restores_after_kill_9_of_the_whole_group(intel):
    before = contents(intel)
    run, _ = tuned_elsewhere(intel)
    os.killpg(run.pid, signal.SIGKILL)
    # The guardian holds the output open until it is done.
    run.communicate()
    assert contents(intel) == before


@pytest.mark.parametrize(("boot", "governor"), [("first", "powersave"), ("second", "performance")])
def test_without_a_guardian_the_next_command_restores_but_never_after_a_reboot(intel, boot, governor):
    run, guardian = tuned_elsewhere(intel)
    os.kill(guardian, signal.SIGKILL)
    run.kill()
    run.communicate()
    restoring.recover(lay(intel, {"proc/sys/kernel/random/boot_id": boot}), patience=60)
    assert knobs.describe_knobs(intel)["governor"] == governor
    assert os.listdir(intel / "run") == ["other"]


def test_a_second_run_neither_starts_nor_touches_the_first_ones_record(intel, monkeypatch):
    monkeypatch.setattr(tuning, "PATIENCE", 0)
    before = contents(intel)
    with tuning.hold_tuning(None, root=intel) as untuned:
        run, _ = tuned_elsewhere(intel)
    during = contents(intel)
    for names in (None, ["turbo"]):
        with pytest.raises(TareError, match="another run"), tuning.hold_tuning(names, root=intel):
            pass
    with pytest.raises(Stopped):
        untuned.require_steady()
    assert contents(intel) == during
    run.communicate(b"\n")
    assert contents(intel) == before


def test_a_setting_that_something_else_changes_stops_the_run(intel):
    with tuning.hold_tuning(["governor"], root=intel) as done:
        done.require_steady()
        lay(intel, {f"{POLICY}/scaling_governor": "powersave"})
        with pytest.raises(Stopped, match="governor"):
            done.require_steady()


def test_what_cannot_be_restored_is_tried_again_by_the_next_command(intel):
    before, switch = contents(intel), intel / CPU / "intel_pstate"
    with tuning.hold_tuning(list(KNOBS), root=intel):
        switch.rename(intel / "away")
    assert [change.path for change in restoring.recorded_changes(intel)] == [f"{switch}/no_turbo"]
    (intel / "away").rename(switch)
    restoring.recover(intel)
    assert contents(intel) == before


def test_cooling_waits_until_the_cpus_are_cool(intel, monkeypatch):
    falling = iter([60000, 50000, 40000])
    monkeypatch.setattr(time, "sleep", lambda _: lay(intel, {"sys/class/hwmon/hwmon1/temp1_input": next(falling)}))
    assert cooling.Cooling(55, 600, intel).wait(print)[0] == 50


@pytest.mark.parametrize(("files", "cause"), [(INTEL, "are at 71 °C"), ({}, "needs a thermometer")])
def test_a_temperature_that_cannot_be_had_is_refused(tmp_path, files, cause):
    with pytest.raises(TareError, match=cause):
        cooling.Cooling(55, 0.01, lay(tmp_path, files)).require_reachable(print)


def test_the_sweep_removes_half_written_records(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    lay(workspace.registry(), {".tare-1": '{"par', "undo-tare-2.new": '["kube'})
    (workspace.registry() / "tare-2").touch()
    assert workspace.sweep() == 0
    assert not any(workspace.registry().iterdir())
