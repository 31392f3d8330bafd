"""The user's image runs as an engine would run it, on every platform, and its files stay private."""

import stat
import uuid
from pathlib import Path

import pytest

from harness import call, journal, needs_debian_mirror, needs_root, slow, table, tare
from image_builder import busybox_layer, docker_archive
from probe_image import SEEN, outputs, write_image

pytestmark = needs_root
ONCE = ["--rounds=1", "--schedule=launches"]


@pytest.fixture
def image(tmp_path):
    return write_image(tmp_path / "app.tar")


def test_user_entrypoint_folder_variables_and_files_are_the_images_on_every_engine(image, tmp_path):
    platforms = ["native", "docker", "podman", "podman:rootless", "nspawn"]
    tare("run", "--image", image, "--platforms", ",".join(platforms), *ONCE, "--out", tmp_path / "out")
    assert outputs(tmp_path / "out") == dict.fromkeys(platforms, SEEN)


@slow
def test_a_guest_gets_the_image_too(image, tmp_path):
    tare("run", "--image", image, "--platforms=tcg,tcg+podman", "--guest-memory=1024", *ONCE, "--out", tmp_path / "out")
    assert outputs(tmp_path / "out") == dict.fromkeys(["native", "tcg", "tcg+podman"], SEEN)


def test_a_command_runs_through_the_entrypoint(image, tmp_path):
    tare("run", "--image", image, "--command=echo $READY", "--platforms=native", *ONCE, "--out", tmp_path / "out")
    assert outputs(tmp_path / "out") == {"native": ["yes"]}


def test_a_command_takes_the_place_of_an_entrypoint_that_is_the_program(tmp_path):
    config = {"Entrypoint": ["/bin/echo"], "Cmd": ["hi"], "Env": ["app.size=large"]}
    (tmp_path / "app.tar").write_bytes(docker_archive([busybox_layer()], config))
    options = ["--image", tmp_path / "app.tar", "--command=pwd; env | grep ^app", "--platforms=native", *ONCE]
    assert "yours takes its place" in tare("run", *options, "--out", tmp_path / "out").stderr
    assert outputs(tmp_path / "out") == {"native": ["/", "app.size=large"]}


def test_a_secret_is_in_no_store_path_and_no_result_and_its_copy_is_private(tmp_path):
    secret, state, out = uuid.uuid4().hex, tmp_path / "state", tmp_path / "out"
    (data := tmp_path / "data").mkdir(mode=0o700)
    (data / "key").write_text(secret)
    (data / "key").chmod(0o600)
    config = {"Env": [f"TOKEN={secret}"], "Cmd": ["sh", "-c", f'[ "$TOKEN" = {secret} ] && grep -q $TOKEN {data}/key']}
    (tmp_path / "app.tar").write_bytes(docker_archive([busybox_layer()], config))
    before = set(Path("/nix/store").iterdir())
    options = ["--image", tmp_path / "app.tar", "--mount", data, "--platforms=native", *ONCE, "--out", out]
    tare("run", *options, env={"XDG_STATE_HOME": str(state)})
    assert len(table(out / "samples.csv")) == 1
    added = [path for path in set(Path("/nix/store").iterdir()) - before if path.suffix != ".chroot"]
    # The secret is new, so only a new path could hold it. A run like an earlier one adds none.
    assert call("grep", "-rls", secret, out, *added, status=None).stdout == ""
    assert stat.S_IMODE((state / "tare/workloads").stat().st_mode) == 0o700
    assert journal(out, "run")[0]["request"]["workloads"][""]["versions"].keys() == {"image", str(data)}

    assert "is gone" in tare("resume", out, env={"XDG_STATE_HOME": str(tmp_path / "other")}, status=1).stderr


@slow
@needs_debian_mirror
def test_packages_work_as_installed_and_make_sees_the_times_of_a_mounted_folder(tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "Makefile").write_text("built: source\n\t@echo stale\n")
    call("touch", "--date=2020-01-01", data / "built")
    (data / "source").touch()
    command = (
        "--command=make; id -un www-data; ls /etc/nginx/sites-enabled; grep -c ^http.*/tcp /etc/services >/dev/null"
    )
    options = ["--with=nginx,make", "--mount", data, "--workdir", data, "--platforms=podman:rootless", *ONCE]
    tare("run", command, *options, "--out", tmp_path / "out")
    assert outputs(tmp_path / "out") == {
        name: ["stale", "www-data", "default"] for name in ("native", "podman:rootless")
    }
