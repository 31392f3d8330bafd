"""The user's own command, image and application."""

import json
import tarfile

import pytest

from harness import (
    CHECKOUT,
    HOST,
    LAB,
    build,
    call,
    journal,
    needs_debian_mirror,
    needs_root,
    realise,
    slow,
    table,
    tare,
)

pytestmark = needs_root
SCORE = ["--metric=^score (.*)", "--better=higher"]


def values(folder):
    return {(row["platform"], int(row["round"])): float(row["value"]) for row in table(folder / "samples.csv")}


def test_every_launch_gets_the_mounted_folder_as_it_was(tmp_path):
    data = tmp_path / "my data"
    data.mkdir()
    (data / "lines").write_text("a\nb\n")
    command = 'echo "$HOME" >>lines; printf "score %s\\n" "$(wc -l <lines)"'
    platforms = ["native", "podman", "podman:rootless", "docker", "nspawn"]
    arguments = ["--command", command, *SCORE, "--mount=.", "--platforms", ",".join(platforms), "--rounds=2"]
    # Under slices the command would run many times in each launch, and count its own earlier lines.
    call(CHECKOUT / "tare", "run", *arguments, "--schedule=launches", "--out", tmp_path / "out", cwd=data)
    assert values(tmp_path / "out") == {(platform, number): 3 for platform in platforms for number in (1, 2)}
    assert f"--workdir={data}" in (tmp_path / "out/report.html").read_text()
    assert (data / "lines").read_text() == "a\nb\n"


@slow
def test_a_command_runs_in_a_guest(tmp_path):
    command = ["--command", "echo score $(nproc)", *SCORE, "--guest-cpus=1", "--guest-memory=512"]
    tare("run", *command, "--platforms=tcg", "--rounds=1", "--out", tmp_path)
    assert values(tmp_path)["tcg", 1] == 1


@needs_debian_mirror
def test_an_extra_package_is_pinned_in_the_result_and_resumed_without_apt(tmp_path):
    tare("run", "--command=hello", "--with=hello", "--platforms=nspawn", "--rounds=1", "--out", tmp_path)
    pin = journal(tmp_path, "run")[0]["request"]["workloads"][""]["pins"]["hello"]
    assert pin["version"].startswith("2.10") and len(pin["sha256"]) == 64
    assert "Hello, world!" in (tmp_path / "raw/nspawn.command.1.txt").read_text()

    (tmp_path / "journal.jsonl").write_text((tmp_path / "journal.jsonl").read_text().partition("\n")[0] + "\n")
    tare("resume", tmp_path, env={"TARE_MIRROR": "copy:/nonexistent"})
    assert len(values(tmp_path)) == 2


def test_an_image_runs_its_own_command_and_native_has_its_files_with_no_isolation(tmp_path):
    image = build(f"oci-{HOST}")
    command = "--command=run-benchmarks --scale=smoke --benchmarks=dhrystone"
    tare(
        "run",
        "--image",
        image,
        command,
        "--workdir=/new/folder",
        "--platforms=docker",
        "--rounds=1",
        "--out",
        tmp_path / "out",
    )
    assert "dhrystone,dhrystones" in (tmp_path / "out/raw/native.command.1.txt").read_text()
    facts = {one["case"]: one["facts"] for one in journal(tmp_path / "out", "launch")}
    assert (facts["native"]["seccomp"], facts["native"]["network"]) == ("off", "wire")
    assert facts["native"]["scratch_filesystem"] != facts["docker"]["scratch_filesystem"] == "overlay"
    with tarfile.open(image) as archive:
        settings = json.load(archive.extractfile("manifest.json"))[0]["Config"]
    assert settings.endswith(journal(tmp_path / "out", "run")[0]["request"]["workloads"][""]["image"]["digest"][7:])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo oh no; exit 3", "status 3: oh no"),
        ("missing | wc -c", "status 127"),
        ("echo score 1; echo score 2", "matched 2 times"),
        ("echo score 1,5", "not the whole of a plain number"),
    ],
)
def test_a_command_that_gives_no_one_score_is_a_failed_row(tmp_path, command, cause):
    tare("run", "--command", command, *SCORE, "--platforms=native", "--rounds=1", "--out", tmp_path, status=1)
    (failure,) = journal(tmp_path, "failure")
    assert cause in failure["cause"]


APPLICATION = """
platforms = ["podman@many", "docker", "tcg"]
rounds = 1
[application]
devices = ["/dev/kmsg"]
ready_within = {limit}
[application.containers.server]
command = "test -c /dev/kmsg && echo costs '$5'; sleep 1000"
ready = "costs $5"
[application.containers.client]
command = "echo server at $TARE_HOST_SERVER; sleep 1000"
ready = "{ready}"
"""


def test_a_study_file_describes_an_application_with_a_device(tmp_path):
    (tmp_path / "app.toml").write_text(APPLICATION.format(ready="server at", limit=60))
    tare("run", tmp_path / "app.toml", "--out", tmp_path / "out")
    containers = {one["case"]: one["timeline"]["first"]["containers"] for one in journal(tmp_path / "out", "sample")}
    assert containers == {"native": 1, "docker": 1, "podman@many": 2}
    assert "server at 10.88." in (tmp_path / "out/raw/podman@many.application.1.txt").read_text()
    assert {row["platform"] for row in table(tmp_path / "out/problems.csv")} == {"tcg"}


def test_a_process_that_is_never_ready_fails_with_its_name_and_log(tmp_path):
    (tmp_path / "app.toml").write_text(APPLICATION.format(ready="never", limit=5))
    tare("run", tmp_path / "app.toml", "--platforms=podman@2", "--out", tmp_path / "out", status=1)
    problems = table(tmp_path / "out/problems.csv")
    assert {row["platform"] for row in problems} == {"native", "podman@2"}
    for row in problems:
        assert "client was not ready within 5 s. It said: server at" in row["cause"]
        assert "out client server at" in (tmp_path / "out" / row["raw"]).read_text()


def test_a_missing_program_stops_the_run_at_its_first_failure(tmp_path):
    tare("run", "--command=missing", "--platforms=nspawn", "--rounds=3", "--out", tmp_path, status=1)
    assert len(journal(tmp_path, "failure")) == 1


def test_a_nix_package_is_on_the_path_of_every_platform(tmp_path):
    program = realise(f'{LAB}.pkgs.program "greet" {{ }} [ "echo" "score 7" ]').stdout.strip()
    (tmp_path / "result").symlink_to(program)
    options = ["--with-nix=./result", "--platforms=docker,nspawn", "--rounds=1", "--schedule=launches", "--out=out"]
    call(CHECKOUT / "tare", "run", "--command=greet", *SCORE, *options, cwd=tmp_path)
    assert values(tmp_path / "out") == {("native", 1): 7, ("docker", 1): 7, ("nspawn", 1): 7}
    assert journal(tmp_path / "out", "run")[0]["request"]["workloads"][""]["nix_paths"] == [program]
