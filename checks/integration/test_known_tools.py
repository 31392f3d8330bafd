"""Known answers for the built-in benchmarks: what a whole run scores, and what a disk with a planted flush allows."""

import json
import subprocess

import pytest

from forms import divide, needs_slow_disk, read_scores, require_agreement, run_rounds
from harness import (
    CHECKOUT,
    call,
    descendants,
    facts_of,
    journal,
    needs_root,
    needs_steady_governor,
    proc,
    slow,
    tare,
    wait_for,
)

pytestmark = needs_root
# If a tool's clock ran on during the other three's turns, it would score a quarter.
FOUR = "--platforms=native,native:control,bubblewrap,nspawn"
PAUSED = ["sysbench-memory", "sysbench-fileio", "sysbench-fsync", "bonnie++", "fio", "iperf3-send", "iperf3-udp"]
# By benchmark, the factor within which its two forms must agree. The disk and the network are noisier than the CPU.
SHORT_FORMS = dict.fromkeys(["dhrystone", "whetstone", "ramspeed", "sqlite", "rest", "mog2", "mog2-display"], 1.1)
SHORT_FORMS |= {"hpcc": 1.15, "dbench": 1.3, "iperf3-receive": 1.3}
# Whole runs of Bonnie++ with so many files that a slow flush is a small part of them.
LONG_BONNIE = 'benchmarks = ["bonnie++"]\n[parameters."bonnie++"]\nfiles = 128\n'


@needs_steady_governor
@pytest.mark.parametrize("name", ["sysbench-cpu", *(pytest.param(name, marks=slow) for name in PAUSED)])
def test_a_paused_tool_scores_what_it_does_in_a_whole_run(scratch, name):
    def measure_pair(number):
        sliced = run_rounds(scratch / f"sliced-{number}", f"--benchmarks={name}", FOUR)
        assert not journal(sliced, "note")
        alone = ["--platforms=native", "--schedule=launches"]
        whole = run_rounds(scratch / f"whole-{number}", f"--benchmarks={name}", *alone)
        return divide(read_scores(sliced, is_sliced=True), read_scores(whole, is_sliced=False), ["native"])

    # Turns that push each other's files out of the CPU's cache give about 0.75.
    require_agreement(measure_pair, 1.1 if name == "sysbench-fileio" else 1.3, fewest_pairs=3 if name in PAUSED else 1)


@slow
@needs_steady_governor
@pytest.mark.parametrize("name", SHORT_FORMS)
def test_a_short_form_scores_what_the_whole_one_does(scratch, name):
    flags = [f"--benchmarks={name}", "--platforms=docker"]

    def measure_pair(number):
        sliced = read_scores(run_rounds(scratch / f"sliced-{number}", *flags), is_sliced=True)
        whole = read_scores(run_rounds(scratch / f"whole-{number}", *flags, "--schedule=launches"), is_sliced=False)
        return divide(sliced, whole, ["native", "docker"])

    require_agreement(measure_pair, SHORT_FORMS[name])


def test_every_short_form_of_a_papers_tool_is_held_against_the_whole_one():
    listed = json.loads(tare("list", "--json").stdout)
    names = {name for study in listed["studies"].values() if study["paper"] for name in study["benchmarks"]}
    assert {name for name in names if listed["benchmarks"][name]["slices"]} - {*PAUSED} == SHORT_FORMS.keys()


@needs_slow_disk
def test_on_a_slow_disk_a_slice_times_a_flush_only_where_a_long_run_would_feel_it(scratch):
    flags = ["--benchmarks=sysbench-fsync,bonnie++,dbench", "--platforms=native"]
    samples = journal(run_rounds(scratch / "run", *flags, disk_features="has_journal"), "sample")
    fsync, bonnie, dbench = (
        next(each for each in samples if each["benchmark"] == name) for name in ("sysbench-fsync", "bonnie++", "dbench")
    )
    # Each write waits for two flushes, one on each side of the journal's commit.
    assert fsync["slices"] and 3.5 < fsync["values"]["writes"] < 5.1
    # With those two on its clock, a slice could not make its 1,024 files at this rate.
    assert bonnie["slices"] and min(bonnie["values"].values()) > 5120
    # Its slice would be over before its first flushes, and would score under 1 MB/s.
    assert not dbench.get("slices") and dbench["values"]["throughput"] > 10


def score_both_forms(folder, disk_features, flags, making_it_whole, sliced_rounds=1):
    folder.mkdir()
    flags = ["--benchmarks=bonnie++", *flags]
    sliced = run_rounds(folder / "sliced", *flags, rounds=sliced_rounds, disk_features=disk_features)
    whole = run_rounds(folder / "whole", making_it_whole, *flags, disk_features=disk_features)
    return read_scores(sliced, is_sliced=True), read_scores(whole, is_sliced=False)


@slow
@needs_slow_disk
def test_on_a_slow_disk_bonnies_slices_give_the_overlays_cost_in_a_long_run(scratch):
    (study := scratch / "long.toml").write_text(LONG_BONNIE)

    def measure_pair(number):
        forms = score_both_forms(scratch / str(number), "has_journal", ["--platforms=podman"], study, sliced_rounds=8)
        ratios = divide(*forms, ["native", "podman"])
        costs = ("bonnie++ seq_create", "bonnie++ ran_create")
        return {name: ratios[f"podman {name}"] / ratios[f"native {name}"] for name in costs}

    # Slices that timed the flushes would hide nearly all of the cost, and give about 1.4 here.
    require_agreement(measure_pair, 1.2, fewest_pairs=1)


@slow
@needs_slow_disk
@needs_steady_governor
def test_in_a_guest_with_a_slow_disk_bonnies_slices_score_what_a_long_run_does(scratch):
    guests = ["tcg", "tcg+docker"]
    flags = [f"--platforms={','.join(guests)}", "--guest-cpus=1", "--guest-memory=768"]

    # The guest's own filesystem has a journal, and each flush of its disk is one of the machine's.
    # Under emulation, even the files of quick scale make a long run.
    def measure_pair(number):
        return divide(*score_both_forms(scratch / str(number), "^has_journal", flags, "--schedule=launches"), guests)

    require_agreement(measure_pair, 1.4, fewest_pairs=1)
    assert facts_of(scratch / "0/sliced/out")["tcg+docker"]["open_files"] == "1048576"


def test_docker_has_debians_limit_on_open_files_or_the_most_that_root_may_have(tmp_path):
    may_raise = call("sh", "-c", "ulimit -n 2048 && ulimit -n 1048576", status=None).returncode == 0
    flags = ["--benchmarks=ping", "--platforms=docker", "--scale=smoke", "--rounds=1", f"--out={tmp_path}"]
    call("prlimit", "--nofile=1024:2048", CHECKOUT / "tare", "run", *flags)
    limits = {platform: facts["open_files"] for platform, facts in facts_of(tmp_path).items()}
    assert limits == {"native": "1024", "docker": "1048576" if may_raise else "2048"}


def test_no_engine_has_a_line_of_pings_to_relay_while_it_is_timed(tmp_path):
    (study := tmp_path / "ping.toml").write_text('benchmarks = ["ping"]\n[parameters.ping]\ncount = 150\n')
    command = [CHECKOUT / "tare", "run", study, "--platforms=native", "--rounds=1", f"--out={tmp_path}/out"]

    def has_a_reply_in_a_file(pid):
        return "\x00150\0" in proc(pid, "cmdline") and "icmp_seq=" in proc(pid, "cwd/output")

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        wait_for(lambda: run.poll() is not None or any(map(has_a_reply_in_a_file, descendants(run.pid))))
        assert run.poll() is None
    [sample] = journal(tmp_path / "out", "sample")
    assert sum(count for _, count in sample["distributions"]["rtt_avg"]) == 150
