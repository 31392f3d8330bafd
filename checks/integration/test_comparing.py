"""Real runs of several workloads and of sweeps, whose truths are planted as sleeps and counts."""

import re

import pytest

from harness import CHECKOUT, call, commit, journal, needs_root, table, tare

pytestmark = needs_root

COUNT = [r"--metric=count: (\d+)", "--better=lower", "--combine=plain"]


def run_in(folder, *arguments, **options):
    return call(CHECKOUT / "tare", "run", *arguments, cwd=folder, **options)


def values_by_case(folder):
    rows = table(folder / "samples.csv")
    return {row["case"]: {float(each["value"]) for each in rows if each["case"] == row["case"]} for row in rows}


def test_two_revisions_are_set_up_once_and_a_loss_fails_the_gate(tmp_path):
    project, out = tmp_path / "project", tmp_path / "out"
    for count in (100, 150):
        commit(project, {"source": f"echo count: {count}\n", ".gitattributes": "source export-ignore\n"})
    (project / "source").write_text("echo count: 1\n")
    flags = ["--revisions=HEAD~1,HEAD", "--setup=mv source built", "--command=test ! -e source && sh built", *COUNT]
    done = run_in(project, *flags, "--rounds=2", "--max-loss=5", f"--out={out}", status=1)
    assert values_by_case(out) == {"native/HEAD~1": {100}, "native/HEAD": {150}}
    assert done.stderr.count("running --setup") == 2 and "not committed" in done.stderr
    assert re.search(r"1 regression.*1\.50", (out / "comment.md").read_text(), re.DOTALL)
    assert sorted(path.name for path in project.iterdir()) == [".git", ".gitattributes", "source"]

    # The repeat measures the same commits, although the branch has moved.
    commit(project, {"source": "echo count: 2\n"})
    again = run_in(project, f"--like={out}", "--max-loss=50", f"--out={tmp_path / 'again'}")
    assert values_by_case(tmp_path / "again") == values_by_case(out)
    assert "running --setup" not in again.stderr


def test_a_sweep_prepares_each_run_on_each_platform_and_keeps_no_secret(tmp_path):
    (study := tmp_path / "study.toml").write_text("""
        platforms = ["docker"]
        rounds = 1
        warm = true
        sweep = "size=3,7"
        env = ["TOKEN=open-sesame", "SIZE={size}"]
        prepare = "seq $SIZE >input"
        command = 'test ${#TOKEN} = 11 && echo count: $(wc -l <input)${size} && rm input && sleep 0.3'
    """)
    tare("run", study, *COUNT, "--out", out := tmp_path / "out")
    assert values_by_case(out) == {f"{name}/size={size}": {size} for name in ("native", "docker") for size in (3, 7)}
    assert {row["case"]: row["reference"] for row in table(out / "summary.csv")}["docker/size=7"] == "native/size=7"
    assert [path for path in out.rglob("*") if path.is_file() and b"open-sesame" in path.read_bytes()] == []


def test_a_clear_answer_ends_the_run_within_its_pilot(tmp_path):
    tare("run", "--command=echo count: 10; sleep 0.2", "--command=echo count: 30; sleep 0.2", *COUNT, "--out", tmp_path)
    assert {entry["round"] for entry in journal(tmp_path, "sample")} == {1, 2, 3, 4}
    assert [row["verdict"] for row in table(tmp_path / "summary.csv")] == ["baseline", "slower"]
    assert table(tmp_path / "problems.csv") == []


def test_a_launch_that_has_had_no_rehearsal_is_not_taken_for_one_that_the_command_changed(tmp_path):
    # The seed starts the control last, and so without reading its facts.
    flags = ["--command=sleep 0.3", "--platforms=native:control", "--rounds=1", "--seed=1"]
    tare("run", *flags, "--out", tmp_path)
    assert [launch["case"] for launch in journal(tmp_path, "launch")] == ["native", "native:control"]
    assert journal(tmp_path, "withdrawal") == []


@pytest.mark.parametrize(
    "change",
    ["echo >>/etc/debian_version", "rm /usr/bin/yes", "touch /tmp/left", "chmod 700 /tmp", "chmod u+s /usr/bin/yes"],
)
def test_each_launch_finds_the_files_as_they_were(tmp_path, change):
    state = "(cat /etc/debian_version; ls -A /tmp; stat -c %a /tmp /usr/bin/yes) | cksum"
    flags = ["--platforms=native", "--schedule=launches", "--rounds=2", *COUNT]
    tare("run", f"--command=echo count: $({state}); {change}", *flags, "--out", tmp_path)
    assert len(table(tmp_path / "samples.csv")) == 2 and len(values_by_case(tmp_path)["native"]) == 1


def test_a_set_up_that_fails_shows_its_output_and_costs_no_folder(tmp_path):
    done = tare("run", "--command=true", "--setup=echo no compiler; exit 4", "--out", tmp_path / "out", status=1)
    assert "--setup ended with status 4" in done.stderr and "no compiler" in done.stderr
    assert not (tmp_path / "out").exists()
