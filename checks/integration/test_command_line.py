import json
import os
import pty
import re
import subprocess

import pytest

from harness import CHECKOUT, journal, tare

SHARED = CHECKOUT.parent / "shared/tool-outputs"
SHORT = ["--benchmarks=sysbench-cpu", "--platforms=native:control", "--scale=smoke"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "quik"], "'quick'?"),
        (["run", "--platforms=podmn"], "'podman'?"),
        (["run", "--platforms=docker:volumes"], "'docker:volume'?"),
        (["run", "--benchmarks=bonnie"], "'bonnie++'?"),
        (["run", "--host=rpi"], "'rpi4'?"),
        (["run", "--scale=papr"], "'paper'?"),
        (["run", "--platforms=docker+podman"], "cannot be stacked"),
        (["run", "--rounds=0"], "above 0"),
        (["parse", "iperf", "x"], "'iperf3'?"),
        (["run", "--dry-run", "--scratch=/nonexistent"], "--scratch"),
        (["run", "--dry-run", "--out=README.md/x"], "README.md is not a folder"),
        (["run", "--neighbor", "cpu"], "'--neighbour'?"),
        (["resume", "nowhere", "--budgt=1h"], "'--budget'?"),
        (["resum"], "'resume'?"),
        (["resume", "nowhere"], "not a result folder"),
    ],
)
def test_a_mistake_is_named_before_anything_is_fetched(arguments, said):
    done = tare(*arguments, status=2, env={"TARE_MIRROR": "file:/nonexistent"})
    assert said in done.stderr and "Traceback" not in done.stderr


def test_list_has_four_groups_by_name():
    groups = json.loads(tare("list", "--json").stdout)
    assert list(groups) == ["hosts", "engines", "benchmarks", "studies"]
    text = tare("list").stdout
    assert all(name in text for group in groups.values() for name in group)


def test_a_dry_run_prints_the_order_that_the_run_then_follows(tmp_path):
    options = [*SHORT, "--rounds=6", "--seed=5", "--out", tmp_path / "out"]
    said = tare("run", *options, "--dry-run").stdout
    assert "Duration: about" in said and not (tmp_path / "out").exists()
    assert "\x1b" not in tare("run", *options).stderr
    planned = ", ".join(re.findall(r"round \d: (.*)", said))
    assert planned == ", ".join(one["case"] for one in journal(tmp_path / "out", "launch"))


@pytest.mark.parametrize(("kind", "sign"), [("xterm", "━"), ("dumb", "%] round 1")])
def test_a_terminal_gets_its_progress_with_the_time_left(tmp_path, kind, sign):
    master, slave = pty.openpty()
    command = [CHECKOUT / "tare", "run", *SHORT, "--rounds=1", "--out", tmp_path]
    subprocess.run(
        command,
        stderr=slave,
        stdout=subprocess.DEVNULL,
        check=True,
        env=os.environ | {"TERM": kind, "COLUMNS": "120"},
    )
    shown = os.read(master, 1 << 16).decode(errors="replace")
    assert sign in shown and "s left" in shown


def test_a_folder_with_anything_in_it_is_left_alone(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    assert "never overwritten" in tare("run", "--rounds=1", "--out", tmp_path, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.skipif(not SHARED.is_dir(), reason="the published tool outputs are not beside the checkout")
@pytest.mark.parametrize(
    ("tool", "name", "metric", "value"),
    [
        ("hpcc", "hpcc/pkb-1.4.2.hpccoutf.txt", "HPL_Tflops", 0.0331844),
        ("bonnie++", "bonnie/1.96-fast.csv", "put_block", 72853),
        ("bonnie++", "bonnie/1.96-fast.csv", "seq_create", 49223),
        ("bonnie++", "bonnie/1.96-fast.csv", "seq_stat", None),
        ("fio", "fio/3.26-randwrite.json", "write_iops", 2167.231601),
        ("fio", "fio/3.13-errors-before-json.txt", None, "error 42"),
        ("hyperfine", "hyperfine/multi-command.json", "mean_1", 11.61481411152),
        ("iperf3", "iperf3/tcp-3.0.11.json", "received", 934268000),
        ("ping", "ping/busybox.txt", "rtt_avg", 1.637),
        ("ping", "ping/duplicates-pipe.txt", "rtt_avg", 504.26),
        ("ping", "ping/iputils-normal.txt", "rtt_avg", 0.047),
        ("ping", "ping/pi-total-loss.txt", "packet_loss", 100),
        ("ping", "ping/pi-total-loss.txt", "rtt_avg", None),
    ],
)
def test_other_projects_outputs_parse_to_their_published_values(tool, name, metric, value):
    done = tare("parse", tool, SHARED / name, status=0 if metric else 1)
    assert json.loads(done.stdout).get(metric) == value if metric else value in done.stderr
