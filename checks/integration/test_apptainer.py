"""Apptainer runs a workload from a SIF file, with no privilege."""

import shutil

import pytest

from harness import HOST, journal, needs_root, slow, tare
from image_builder import busybox_layer, docker_archive

can_fetch = pytest.mark.skipif(HOST != "x86" or not shutil.which("micromamba"), reason="needs x86 and micromamba")
pytestmark = [needs_root, slow, can_fetch]
LOOK = """
awk '{ print $3 }' /proc/self/uid_map; ls; touch /new 2>/dev/null || echo read-only; mkdir /tmp/once && rm file
"""


def test_each_launch_has_a_read_only_image_a_fresh_tmp_and_a_fresh_bind_mount(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "file").touch()
    (tmp_path / "app.tar").write_bytes(docker_archive([busybox_layer()], {}))
    workload = ["--image", tmp_path / "app.tar", "--bind", project, "--workdir", project, "--command", LOOK]
    tare(
        "run", *workload, "--rounds=2", "--schedule=launches", "--platforms=apptainer", "--out", out := tmp_path / "out"
    )
    texts = [(out / each["raw"]).read_text() for each in journal(out, "sample") if each["case"] == "apptainer"]
    assert [text.splitlines()[:3] for text in texts] == [["1", "file", "read-only"]] * 2
