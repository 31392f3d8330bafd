"""`doctor`, --tune, --cool-down and --neighbour through ./tare. Tuning sees only mock files."""

import json
import os
import signal
import subprocess

import pytest

from harness import CHECKOUT, call, descendants, journal, machine_state, needs_root, proc, table, tare, wait_for

pytestmark = needs_root
SHORT = ["--benchmarks=sysbench-cpu", "--scale=smoke", "--rounds=1"]
# Whatever else happens, the machine's own settings are out of reach.
MOCK_MACHINE = """
    set -e
    for folder in /run /sys/devices/system/cpu /sys/devices/system/node /sys/class/thermal /sys/class/hwmon; do
        [ ! -d $folder ] || mount -t tmpfs mock $folder
    done
    policy=/sys/devices/system/cpu/cpufreq/policy0
    mkdir -p $policy
    echo powersave >$policy/scaling_governor
    set +e
"""


def test_the_doctor_knows_every_engine_and_noise():
    found, listed = (json.loads(tare(command, "--json").stdout) for command in ("doctor", "list"))
    assert found["platforms"].keys() == {"native", *listed["engines"]}
    assert found["platforms"]["podman"]["runs"] == "yes" and len(found["noise"]) == 10
    confined = call("setpriv", "--bounding-set=-sys_admin", CHECKOUT / "tare", "doctor").stdout
    assert "yes      native\n" in confined and "namespaces cannot be made" in " ".join(confined.split())


def test_a_tuned_run_restores_and_resumes_only_as_it_began(tmp_path):
    script = """
        tare=$1 out=$2
        shift 2
        "$tare" run "$@" --out "$out" >/dev/null; echo $? "$(cat $policy/scaling_governor)"
        "$tare" resume "$out" >/dev/null; echo $? "$(cat $policy/scaling_governor)"
        echo 1 >$policy/../boost
        "$tare" resume "$out"; echo $? "$(cat $policy/../boost)" /run/tare*
        "$tare" run "$@" --cool-down 50 --dry-run >&2
        "$tare" run "$@" --cool-down 50 --out "$out-2"; echo $? "$(cat $policy/scaling_governor)"
    """
    out, flags = tmp_path / "out", [*SHORT, "--platforms=native", "--tune", "--tune-except=swap"]
    command = ["unshare", "--mount", "sh", "-c", MOCK_MACHINE + script, "-", CHECKOUT / "tare", out, *flags]
    done = call(*command, env={"XDG_STATE_HOME": str(tmp_path)})
    assert done.stdout.splitlines() == ["0 powersave", "0 powersave", "1 1 /run/tare*", "1 powersave"], done.stderr
    assert journal(out, "run")[0]["knobs"]["governor"] == "performance"
    assert done.stderr.count("governor: performance, was powersave") == 4
    assert "the tuning has changed" in done.stderr and "needs a thermometer" in done.stderr
    assert "--cool-down will be refused" in done.stderr
    assert "--tune --tune-except=swap" in (out / "report.html").read_text()
    assert not (tmp_path / "out-2").exists()


@pytest.mark.parametrize(("kind", "engine"), [("memory", "podman"), ("disk", "nspawn")])
def test_a_neighbour_works_in_a_second_container(tmp_path, scratch, kind, engine):
    before, out = machine_state(), tmp_path / "out"
    tare("run", *SHORT, f"--platforms={engine}", f"--neighbour={kind}", "--scratch", scratch, "--out", out)
    beside = {f"{name}/beside={kind}": name for name in ("native", engine)}
    references = {row["case"]: row["reference"] for row in table(out / "summary.csv")}
    assert references == {"native": "native", engine: "native"} | beside
    rates = {one["case"]: one["neighbour"]["rate"] for one in journal(out, "sample") if "neighbour" in one}
    assert rates.keys() == beside.keys() and min(rates.values()) > 0
    seen = {one["case"]: one["inside"]["seccomp"] for one in journal(out, "neighbour")}
    assert seen == {one["case"]: one["facts"]["seccomp"] for one in journal(out, "launch") if one["case"] in beside}
    assert os.listdir(scratch) == [] and machine_state() == before


def test_a_neighbour_that_stops_costs_the_value_and_dies_with_the_run(tmp_path, scratch):
    out = tmp_path / "out"
    options = [
        "--benchmarks=sysbench-cpu",
        "--platforms=native",
        "--rounds=50",
        "--neighbour=cpu",
        "--schedule=launches",
    ]
    command = [CHECKOUT / "tare", "run", *options, "--scratch", scratch, "--out", out]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:

        def running(words):
            return [pid for pid in descendants(run.pid) if words in proc(pid, "cmdline")]

        def is_competing():
            return running("tare-neighbour\0start") and running("sysbench\0--threads")

        try:
            wait_for(is_competing)
            os.kill(running("tare-neighbour\0start")[0], signal.SIGSTOP)
            wait_for(lambda: journal(out, "failure") and is_competing())
            workers = running("tare-neighbour\0start")
        finally:
            run.kill()
    wait_for(lambda: not any(proc(pid, "cmdline") for pid in workers), 60)
    failure = journal(out, "failure")[0]
    assert workers and failure["cause"].startswith("the neighbour failed: a worker has ended or is stopped")
    tare("report", out, status=None)
    assert str(failure["round"]) not in [
        row["round"] for row in table(out / "samples.csv") if row["case"] == failure["case"]
    ]


def test_under_a_scaling_governor_only_tools_that_share_one_cpu_take_short_turns(tmp_path):
    flags = ["--benchmarks=sysbench-cpu,fio,system-calls", "--platforms=native", "--rounds=1", f"--out={tmp_path}"]
    call("unshare", "--mount", "sh", "-c", MOCK_MACHINE + '"$@"', "-", CHECKOUT / "tare", "run", *flags)
    slices = {sample["benchmark"]: sample.get("slices", 0) for sample in journal(tmp_path, "sample")}
    assert slices == {"sysbench-cpu": 1, "fio": 1, "system-calls": 0}
    assert any("would slow a tool that waits: fio." in note["text"] for note in journal(tmp_path, "note"))
