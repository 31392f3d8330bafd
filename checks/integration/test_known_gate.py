"""The gate on workloads whose time is planted with `sleep`, so that native and Docker slow down alike."""

import json
import os

import pytest

from harness import CHECKOUT, call, needs_debian_mirror, needs_root, slow, tare
from image_builder import busybox_layer, docker_archive, tar

pytestmark = needs_root
# With three rounds, a stall in one of them could leave even a threefold loss unsure.
ROUNDS = ["--rounds=5", "--schedule=launches"]


def measure(folder, files, *flags, platforms="native"):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    out = folder.with_name(f"{folder.name}-results")
    call(CHECKOUT / "tare", "run", *flags, f"--platforms={platforms}", *ROUNDS, "--out", out, cwd=folder)
    return out


def compare(old, new, status):
    return json.loads(tare("compare", old, new, "--max-loss=5", "--json", status=status).stdout)


def assert_three_times_as_long(verdict, part, platforms=("native",)):
    assert {change["platform"]: change["outcome"] for change in verdict["changes"]} == dict.fromkeys(
        platforms, "regressed"
    )
    for change in verdict["changes"]:
        assert change["absolute"] and 0.3 <= change["old"] < 0.5 and 0.9 <= change["new"] < 1.2
    assert f"The workload changed in its {part}," in " ".join(verdict["cautions"])


@pytest.mark.parametrize("platforms", [["native"], pytest.param(["native", "docker"], marks=slow)], ids=",".join)
def test_a_mounted_script_that_takes_three_times_as_long_fails(tmp_path, platforms):
    # A small image starts sooner than Debian's root, which test_gate_workflow.py has.
    (image := tmp_path / "app.tar").write_bytes(docker_archive([busybox_layer()], {}))
    flags = f"--image={image}", "--command=sh bench.sh", "--mount=."
    old, new = (
        measure(tmp_path / name, {"bench.sh": script}, *flags, platforms=",".join(platforms))
        for name, script in (("old", b"sleep 0.3\n"), ("new", b"sleep 0.9\n"))
    )
    assert_three_times_as_long(compare(old, new, 1), "mounted files", platforms)
    assert compare(new, old, 0)["passed"]


@slow
def test_a_command_that_takes_three_times_as_long_fails(tmp_path):
    old, new = (measure(tmp_path / time, {}, f"--command=sleep {time}") for time in ("0.3", "0.9"))
    assert_three_times_as_long(compare(old, new, 1), "command")


@slow
def test_an_image_of_the_same_name_that_takes_three_times_as_long_fails(tmp_path):
    def image(time):
        layers = [busybox_layer(), tar({"job": f"sleep {time}".encode()})]
        return {"app.tar": docker_archive(layers, {"Cmd": ["/bin/sh", "/job"]})}

    old, new = (measure(tmp_path / time, image(time), "--image=app.tar") for time in ("0.3", "0.9"))
    assert_three_times_as_long(compare(old, new, 1), "image")


@slow
@needs_debian_mirror
def test_a_package_that_makes_it_take_three_times_as_long_fails(tmp_path):
    command = "--command=if [ -e /usr/bin/tree ]; then sleep 0.9; else sleep 0.3; fi"
    old, new = measure(tmp_path / "old", {}, command), measure(tmp_path / "new", {}, command, "--with=tree")
    assert_three_times_as_long(compare(old, new, 1), "packages")


@slow
def test_another_checkout_of_the_same_files_passes_on_a_machine_three_times_as_slow(tmp_path):
    # The script takes its time from a file's date, which stands for the machine's speed and is no part of the files.
    script = b"sleep 0.$(stat -c %Y pace)\n"
    runs = []
    for name, tenths in (("old", 3), ("new", 9)):
        (folder := tmp_path / name / ".git").mkdir(parents=True)
        (folder / "index").write_text(name)
        (pace := folder.with_name("pace")).touch()
        os.utime(pace, (tenths, tenths))
        flags = f"--command=sh {folder.parent}/bench.sh", "--mount=."
        runs.append(measure(folder.parent, {"bench.sh": script}, *flags, platforms="docker"))
    verdict = compare(*runs, 0)
    assert [(change["platform"], change["absolute"]) for change in verdict["changes"]] == [("docker", False)]
    assert "native itself is worse" in " ".join(verdict["cautions"])
