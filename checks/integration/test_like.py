"""run --like."""

import json

import pytest

from harness import CHECKOUT, HOST, journal, tare

RELEASED = CHECKOUT / "analysis/tests/format-1/journal.txt"


def released(folder, **request):
    """The released folder of format 1, as if it had been run on this kind of machine with these settings."""
    header, *rest = map(json.loads, RELEASED.read_text().splitlines())
    header["request"] |= {"host": HOST, **request}
    rest = [entry for entry in rest if entry.get("platform") in (None, *header["request"]["platforms"])]
    header["machine"]["kernel"] = "2.6.32"
    header["manifest"]["benchmarks"]["bonnie++"]["versions"]["bonnie++"] = "1.97"
    folder.mkdir()
    (folder / "journal.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in [header, *rest]))
    return folder


def test_a_released_folder_is_repeated_with_its_order_and_calibrated_size(tmp_path, scratch):
    old, new = released(tmp_path / "old"), tmp_path / "new"
    said = tare("run", "--like", old, "--dry-run").stdout
    launches = [one["platform"] for one in journal(old, "launch")]
    assert f"round 1: {', '.join(launches[:6])}" in said and f"round 4: {', '.join(launches[18:])}" in said
    assert "kernel: 2.6.32 -> " in said and "bonnie++ 1.97 -> bonnie++ 2." in said and "parameters" not in said

    # A fast machine may finish these files too soon for a score.
    flags = ["--platforms=native", "--rounds=1", "--scratch", scratch]
    said = tare("run", "--like", old, *flags, "--out", new, status=None).stderr
    assert "rounds: 4 -> 1" in said
    request = journal(new, "run")[0]["request"]
    assert (request["seed"], request["parameters"]) == (365686, {"bonnie++": {"files": 36}})
    assert not journal(new, "plan")


def test_each_changed_setting_is_listed_once_with_its_unit_and_the_plan_names_a_neighbour(tmp_path):
    old = released(tmp_path / "old", neighbour="cpu", cool_down=60.0)
    said = tare("run", "--like", old, "--cool-down=55", "--precision=5", "--dry-run").stdout
    assert [line.strip() for line in said.splitlines() if line.startswith("  cool")] == ["cool-down: 60 °C -> 55 °C"]
    assert "precision: none -> 5%" in said and "budget: none -> 3600 s" in said
    assert "also measured beside the cpu neighbour" in said


def test_a_study_file_and_a_workload_come_from_the_journal(tmp_path):
    study, data = tmp_path / "mine.toml", tmp_path / "data"
    study.write_text('benchmarks = ["ping"]\nplatforms = ["native"]\nrounds = 1\n[parameters.ping]\ncount = 3\n')
    data.mkdir()
    (data / "score").write_text("41")
    command = [f"--command=cat {data}/score", "--mount", data, r"--metric=(\d+)", "--better=higher"]
    tare("run", study, "--out", tmp_path / "a")
    tare("run", *command, "--platforms=native", "--rounds=1", "--out", tmp_path / "b")
    study.unlink()
    (data / "score").write_text("42")
    for name in "ab":
        tare("run", "--like", tmp_path / name, "--out", tmp_path / f"{name}2")
        assert journal(tmp_path / f"{name}2", "run")[0]["request"] == journal(tmp_path / name, "run")[0]["request"]
    assert journal(tmp_path / "b2", "sample")[0]["values"] == {"value": 41}
    # Any flag of the workload pins it again.
    said = tare("run", "--like", tmp_path / "b", "--unit=points", "--out", tmp_path / "b3").stderr
    assert journal(tmp_path / "b3", "sample")[0]["values"] == {"value": 42} and "mounted files (digest)" in said


@pytest.mark.parametrize(
    ("settings", "asked", "otherwise"),
    [
        ({"platforms": ["native", "kvm:partition"], "partition": "/none"}, "--partition /none", "--platforms=native"),
        (
            {"platforms": ["native", "kubernetes"], "kubeconfig": "/none", "context": "c"},
            "--kubeconfig /none --context c",
            "--platforms=native",
        ),
        ({"ssh": "board.invalid", "tune": ["governor"]}, "--ssh board.invalid, or", "--without=ssh,tune"),
        ({"tune": ["governor"]}, "--tune, or", "--without=tune"),
        ({"platforms": ["native", "vm"], "vm": {"destination": "vm.invalid"}}, "--vm vm.invalid", "--platforms=native"),
    ],
)
def test_what_writes_tunes_or_reaches_out_is_never_reused_unasked(tmp_path, settings, asked, otherwise):
    old = released(tmp_path / "old", **settings)
    assert asked in tare("run", "--like", old, "--dry-run", status=2).stderr
    assert "What differs" in tare("run", "--like", old, otherwise, "--dry-run").stdout


def test_a_peer_is_asked_for_only_by_a_network_test(tmp_path):
    old = released(tmp_path / "old", peer={"destination": "peer.invalid"})
    assert "peer: peer.invalid -> none" in tare("run", "--like", old, "--dry-run").stdout
    assert "--peer peer.invalid" in tare("run", "--like", old, "--benchmarks=ping", "--dry-run", status=2).stderr


@pytest.mark.parametrize(
    ("settings", "status", "said"), [({"warp": 9}, 1, "Update Tare"), ({"benchmarks": ["absent"]}, 1, "is damaged")]
)
def test_a_journal_that_cannot_be_followed_is_refused(tmp_path, settings, status, said):
    assert said in tare("run", "--like", released(tmp_path / "old", **settings), "--dry-run", status=status).stderr
