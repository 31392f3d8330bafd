"""Tare's Docker and Podman, beside Debian's as apt installs them, in an emulated machine with systemd and cgroup v2."""

import json
import re
import shutil
from pathlib import Path

import pytest

from emulated import boot
from harness import (
    CHECKOUT,
    HOST,
    LAB,
    call,
    copy_checkout,
    facts_of,
    needs_debian_mirror,
    needs_root,
    realise,
    slow,
    table,
)

pytestmark = [needs_root, slow, pytest.mark.skipif(HOST != "x86", reason="boots an x86 machine")]
# A benchmark that prints what a process sees of its cgroup, its mounts and its network.
VIEW = r"""
{ pkgs, ... }: {
  view = {
    description = "A test";
    tools = pkgs.set "shell";
    command = [ "sh" "-c" ''
      xargs -n 1 echo controller </sys/fs/cgroup/cgroup.controllers
      grep -H . /sys/fs/cgroup/pids.max /sys/fs/cgroup/cpu.weight /proc/self/cgroup /sys/class/net/*/mtu
      grep -E '^(Cap|NoNewPrivs|Seccomp)' /proc/self/status
      awk '{ print "mount", $2, $3, substr($4, 1, 2) }' /proc/self/mounts
      ip route | sed 's/ *src .*//'
    '' ];
    metrics.lines = { unit = "lines"; better = "higher"; };
    scales = { smoke.seconds = 1; quick.seconds = 1; paper.seconds = 1; };
  };
}
"""
# docs/guides/containers.md lists these. systemd delegates no other controllers, and limits the tasks of each scope.
KNOWN_DIFFERENCES = r"controller (hugetlb|misc|rdma)|/sys/fs/cgroup/pids\.max:.*"
UNIT = """
[Unit]
After=multi-user.target
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate
[Service]
Type=oneshot
Environment=HOME=/root
ExecStart=/bin/sh /stock.sh {tare}/bin/tare
StandardOutput=journal+console
"""


def build_parts(folder):
    checkout = copy_checkout(folder / "tare")
    (checkout / "benchmarks/view").mkdir()
    (checkout / "benchmarks/view/default.nix").write_text(VIEW)
    (checkout / "benchmarks/view/parse_view.py").write_text(
        "def parse(text):\n    return {'lines': text.count('\\n')}\n"
    )
    lab = LAB.replace(str(CHECKOUT), str(checkout))
    return json.loads(Path(realise(f"import {checkout}/checks/integration/stock.nix {lab}").stdout.strip()).read_text())


def install_debian(parts, root):
    mirror = call("sh", CHECKOUT / "nix/pkgs/mirrors.sh").stdout.split()[0]
    # Podman comes first, so that it gets its own runtime and does not make do with Docker's.
    install = 'for name in podman docker.io; do chroot "$1" apt-get install --yes --install-recommends $name; done'
    options = ["--variant=apt", "--include=systemd-sysv,dbus,udev,kmod,e2fsprogs", f"--customize-hook={install}"]
    installer = ["perl", f"{parts['installer']}/usr/bin/mmdebstrap", "--mode=root"]
    # Its mounts end with it.
    call("unshare", "--mount", *installer, *options, "bookworm", root, f"deb {mirror} bookworm main")


def add_tare(parts, root):
    (root / "nix/store").mkdir(parents=True)
    call("cp", "-a", *Path(parts["closure"]).read_text().split(), root / "nix/store")
    call("cp", "-a", f"{parts['linux']}/usr/lib/modules", root / "usr/lib")
    call("chroot", root, "depmod", next((root / "usr/lib/modules").iterdir()).name)
    shutil.copy(CHECKOUT / "checks/integration/stock.sh", root)
    (root / "etc/systemd/system/stock.service").write_text(UNIT.format(**parts))
    # stock.sh starts Docker once its storage is mounted.
    call("chroot", root, "systemctl", "disable", "docker.service", "containerd.service", "podman-restart.service")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    parts, root = build_parts(folder), folder / "root"
    install_debian(parts, root)
    add_tare(parts, root)
    call(
        f"{parts['disks']}/bin/mksquashfs", root, folder / "system", "-quiet", "-comp", "zstd", "-Xcompression-level", 1
    )
    shutil.rmtree(root)
    console = boot(parts, folder / "system", folder, "systemd.wants=stock.service")
    (folder / "system").unlink()
    assert (folder / "out/after").exists(), console[-5000:]
    return folder / "out"


@needs_debian_mirror
@pytest.mark.parametrize(
    ("engine", "differences"), [("docker", {}), ("podman", {"log_driver": ("k8s-file", "journald")})]
)
def test_a_process_sees_under_tares_engine_what_it_sees_under_debians(results, engine, differences):
    assert table(results / "stock/problems.csv") == []
    assert {row["without"] for row in table(results / "stock/summary.csv")} == {""}
    ours, debians = (facts_of(results / "stock")[name] for name in (engine, f"{engine}:installed"))
    assert ours["own_cgroup"] == "yes" and ours["apparmor"].endswith("(enforce)")
    assert ours["open_files"] == "1048576"
    assert {name: (ours[name], debians[name]) for name in ours if ours[name] != debians[name]} == differences
    views = [(results / f"stock/raw/{name}.view.1.txt").read_text() for name in (engine, f"{engine}-installed")]
    assert "controller memory" in views[0] and "mount /proc proc rw" in views[0]
    different = set(views[0].splitlines()) ^ set(views[1].splitlines())
    assert [line for line in different if not re.fullmatch(KNOWN_DIFFERENCES, line)] == []


@needs_debian_mirror
def test_limits_hold_in_tares_engine_and_in_the_users_own(results):
    assert table(results / "limited/problems.csv") == []
    limits = [(facts["cpu_limit"], facts["memory_limit"]) for _, facts in sorted(facts_of(results / "limited").items())]
    assert limits == [("0.5", "none"), ("0.5", "none"), ("none", "none"), ("none", "256 MiB")]


@needs_debian_mirror
def test_no_image_container_link_or_cgroup_is_left(results):
    assert "docker0" in (results / "before").read_text()
    assert (results / "after").read_text() == (results / "before").read_text()
