"""Machines that allow less."""

import os
import shutil

import pytest

from harness import CHECKOUT, call, copy_checkout, needs_root, slow, table
from probe_image import SEEN, outputs, write_image

pytestmark = needs_root
RUN = ["run", "--scale=smoke", "--rounds=1", "--benchmarks=sysbench-cpu,sysbench-fsync,ping,startup"]


def verdicts(folder):
    return {(row["platform"], row["benchmark"]): row["verdict"] for row in table(folder / "summary.csv")}


@slow
def test_a_user_without_root_or_a_store_gets_a_result(scratch):
    copy_checkout(scratch / "tare")
    call("chown", "-R", "65534:65534", scratch)
    # The test's own /dev/net, with the mode that udev gives.
    script = 'mount -t tmpfs net /dev/net && mknod -m 666 /dev/net/tun c 10 200 && exec "$@"'
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", "-i", f"HOME={scratch}"]
    path = f"PATH={os.path.dirname(shutil.which('nix'))}:/usr/bin:/bin"
    as_user = ["unshare", "--mount", "sh", "-c", script, "-", *nobody, path, "TARE_PUBLIC_MIRRORS=", "tare/tare"]
    done = call(*as_user, *RUN, "--platforms=podman:rootless,docker", "--out=out", cwd=scratch, status=None)
    if "make a user namespace" in done.stderr:
        pytest.skip("this kernel allows no unprivileged user namespaces")
    assert done.returncode == 0, done.stderr
    assert "skipped docker: it needs root. Run Tare with sudo." in done.stdout
    assert {platform for (platform, _), verdict in verdicts(scratch / "out").items() if verdict == "skipped"} == {
        "docker"
    }
    assert len(table(scratch / "out/samples.csv")) == 8

    # The image names a user, and without root there is only one.
    options = ["--image", write_image(scratch / "app.tar"), "--platforms=podman:rootless", "--rounds=1"]
    call(*as_user, "run", *options, "--schedule=launches", "--out=image", cwd=scratch)
    seen = {platform: lines[1:3] + lines[-2:] for platform, lines in outputs(scratch / "image").items()}
    assert seen == dict.fromkeys(["native", "podman:rootless"], SEEN[1:3] + SEEN[-2:])


def test_native_is_measured_where_no_namespace_can_be_made(tmp_path):
    arguments = [*RUN, "--platforms=podman"]
    call(CHECKOUT / "tare", *arguments, "--out", tmp_path / "warm")
    # As in an ordinary container.
    call("setpriv", "--bounding-set=-sys_admin", CHECKOUT / "tare", *arguments, "--out", tmp_path / "out")
    measured = {key for key, verdict in verdicts(tmp_path / "out").items() if verdict != "skipped"}
    assert measured == {("native", name) for name in ("sysbench-cpu", "sysbench-fsync", "startup")}
