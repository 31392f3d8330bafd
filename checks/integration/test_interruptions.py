"""Ctrl-C, kill -9 and a full disk."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from harness import CHECKOUT, call, descendants, journal, machine_state, needs_root, proc, table, tare, wait_for

SHORT = ["--benchmarks=sysbench-cpu", "--platforms=native:control", "--scale=smoke"]


@needs_root
@pytest.mark.parametrize(
    ("engine", "number"), [("docker", signal.SIGKILL), ("podman", signal.SIGINT), ("nspawn", signal.SIGTERM)]
)
def test_a_signal_loses_no_sample_and_leaves_nothing(tmp_path, scratch, engine, number):
    before, out = machine_state(), tmp_path / "out"
    options = ["--benchmarks=sysbench-cpu,sysbench-memory", "--rounds=2", f"--platforms={engine}"]
    command = [CHECKOUT / "tare", "run", *options, "--scratch", scratch, "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        wait_for(lambda: any(one["case"] == engine for one in journal(out, "sample")))
        started = descendants(run.pid)
        run.send_signal(number)
        said = run.communicate()[1]
    assert len(started) > 3
    if number != signal.SIGKILL:
        assert run.returncode == 1 and "tare resume" in said
    wait_for(lambda: not any(proc(pid, "cmdline") for pid in started), 60)
    kept = journal(out, "sample")

    tare("list")
    assert os.listdir(scratch) == [] and machine_state() == before

    tare("resume", out)
    assert journal(out, "sample")[: len(kept)] == kept
    assert len(journal(out, "sample")) == len(table(out / "samples.csv")) == 8


@needs_root
def test_a_result_folder_that_is_removed_stops_the_run_and_leaves_nothing(tmp_path, scratch):
    out, options = tmp_path / "out", ["--benchmarks=sysbench-cpu", "--platforms=docker", "--rounds=500"]
    command = [CHECKOUT / "tare", "run", *options, "--scratch", scratch, "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        wait_for(lambda: any(one["case"] == "docker" for one in journal(out, "launch")))
        started = descendants(run.pid)
        shutil.rmtree(out)
        said = run.communicate()[1]
    assert run.returncode == 1 and "was removed" in said.splitlines()[-1] and "round 3/" not in said
    wait_for(lambda: not any(proc(pid, "cmdline") for pid in started), 60)
    assert os.listdir(scratch) == [] and not out.exists()


@needs_root
def test_a_full_result_disk_stops_the_run_and_resume_completes_it(tmp_path):
    script = """
        mount -t tmpfs -o size=48k small "$1"
        "$2" run "$3" "$4" "$5" --rounds=10 --out "$1/out"; echo "first $?"
        grep -c '"type": "sample"' "$1/out/journal.jsonl"
        mount -o remount,size=10m "$1"
        "$2" resume "$1/out" >/dev/null; echo "second $?"
        grep -c sysbench "$1/out/samples.csv"
    """
    done = call("unshare", "--mount", "sh", "-c", script, "-", tmp_path, CHECKOUT / "tare", *SHORT)
    first, kept, second, total = done.stdout.splitlines()
    assert (first, second, total) == ("first 1", "second 0", "20")
    assert 0 < int(kept) < 20 and "is full" in done.stderr


@needs_root
def test_a_full_scratch_disk_is_not_blamed_on_the_engine(tmp_path):
    script = """
        mount -t tmpfs -o size=12m small "$1"
        "$2" run --benchmarks=fio,sysbench-cpu --platforms=nspawn --scratch "$1" --out "$3"
        # Enough bytes, and so no refusal, but too few files.
        mount -o remount,size=1g,nr_inodes=60 "$1"
        "$2" run --benchmarks=fio,sysbench-cpu --platforms=nspawn --scratch "$1" --out "$3"
    """
    (tmp_path / "small").mkdir()
    done = call(
        "unshare", "--mount", "sh", "-c", script, "-", tmp_path / "small", CHECKOUT / "tare", tmp_path / "out", status=1
    )
    assert "the engines' images" in done.stderr and "small is full" in done.stderr
    assert [one["case"] for one in journal(tmp_path / "out", "skip")] == [None]


def test_resume_takes_a_longer_timeout_and_changes_nothing_in_a_finished_run(tmp_path):
    assert (
        "longer --timeout" in tare("run", *SHORT, "--rounds=1", "--timeout=0.0001", "--out", tmp_path, status=1).stdout
    )
    tare("resume", tmp_path, "--timeout=60")
    before = (tmp_path / "report.html").read_text()
    tare("resume", tmp_path)
    assert (tmp_path / "report.html").read_text() == before and len(table(tmp_path / "samples.csv")) == 2


@pytest.mark.parametrize(("part", "key"), [("machine", "kernel"), ("manifest", "payload")])
def test_resume_refuses_a_change_and_writes_nothing(tmp_path, part, key):
    tare("run", *SHORT, "--rounds=1", "--out", tmp_path)
    header, *rest = (tmp_path / "journal.jsonl").read_text().splitlines()
    changed = json.loads(header)
    changed[part][key] = "another"
    text = "\n".join([json.dumps(changed), *rest[:2], ""])
    (tmp_path / "journal.jsonl").write_text(text)
    said = tare("resume", tmp_path, status=1).stderr
    assert f"the {part} has changed" in said and f"{key}: another" in said
    assert (tmp_path / "journal.jsonl").read_text() == text
