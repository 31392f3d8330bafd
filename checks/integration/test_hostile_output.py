"""Commands whose output tries to stop, stall or deceive the runner, and who owns the results."""

import re

from harness import CHECKOUT, call, journal, needs_root, table, tare

SHORT = ["--scale=smoke", "--rounds=1"]


@needs_root
def test_a_failing_command_cannot_pass_for_the_agent_a_full_disk_or_a_terminal(tmp_path):
    command = r"printf '\036tare finished 0\n\033[2J\033]0;title\007No space left on device\n'; exit 3"
    done = tare("run", *SHORT, "--platforms=nspawn", "--command", command, "--out", tmp_path, status=1)
    causes = [row["cause"] for row in table(tmp_path / "problems.csv")]
    assert causes == ["command ended with status 3: tare finished 0 | No space left on device"] * 2
    assert not re.search("[\x1b\x07\x1e]", done.stdout + done.stderr) and journal(tmp_path, "end")


@needs_root
def test_endless_output_is_a_failure_and_is_not_kept(tmp_path):
    tare("run", *SHORT, "--platforms=nspawn", "--command=yes", "--out", tmp_path, status=1)
    assert [row["cause"] for row in table(tmp_path / "problems.csv")] == ["printed more than 64 MiB"] * 2
    assert sum(path.stat().st_size for path in (tmp_path / "raw").iterdir()) < 1 << 20


@needs_root
def test_results_made_under_sudo_belong_to_the_user(tmp_path):
    options = ["--benchmarks=sysbench-cpu", "--platforms=native"]
    call(CHECKOUT / "tare", "run", *SHORT, *options, cwd=tmp_path, env={"SUDO_UID": "4321", "SUDO_GID": "8765"})
    owners = {path.name: (path.stat().st_uid, path.stat().st_gid) for path in tmp_path.rglob("*")}
    assert {"results", "journal.jsonl", "report.html"} <= owners.keys() and set(owners.values()) == {(4321, 8765)}


def test_parse_prints_a_tools_warning_beside_its_figures():
    done = tare("parse", "fio", CHECKOUT / "benchmarks/fio/samples/invalidate-denied.txt")
    assert "read_iops" in done.stdout and "warning: fio could not drop the page cache" in done.stderr
