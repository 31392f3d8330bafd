"""Tare on an ordinary machine, which is compared before and after. The machine is Debian 13 in QEMU.

Only the first run starts from nothing. Emulation is slow, so the others are one benchmark in Docker, and their /nix
starts as a copy of what the first run built. Each still has its own image to build.

With TARE_TEST_SHORT=1, the first run finds its Nix and its tools in the user's home, and is one round of one benchmark.
With TARE_TEST_MACHINE=FOLDER, the disk is kept there. The first run is then not repeated once it has ended.
"""

import csv
import json
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from debian_machine import PRIVATE, Console, boot, install
from harness import HOST, needs_debian_mirror, needs_root, slow
from own_store import find_mirror

pytestmark = [needs_root, slow, pytest.mark.skipif(HOST != "x86", reason="boots an x86 machine")]
IS_SHORT = "TARE_TEST_SHORT" in os.environ
FIRST_RUN = "./tare run --scale smoke --rounds 1 --benchmarks ping" if IS_SHORT else "./tare run"
SMALL_RUN = "./tare run --platforms docker --scale smoke --rounds 1 --out /home/user/tare/results/small --benchmarks"
START_CONTAINER = "docker import /root/image.tar own && docker run -d --pull=never --name=own own /bin/busybox sleep 1d"
# The folders in which Tare, Nix and sudo keep things for the next time.
KEPT = r"file (/nix|/run/sudo|/home/user/\.sudo_as_admin_successful|/(root|home/user)/\.(local|cache|bash_history).*)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    if not find_mirror().startswith("http:"):
        pytest.skip("only a mirror with plain HTTP can be forwarded")
    kept = os.environ.get("TARE_TEST_MACHINE")
    folder = Path(kept or tmp_path_factory.mktemp("debian-13"))
    folder.mkdir(exist_ok=True)
    if not (folder / "disk").exists():
        install(folder, is_prebuilt=IS_SHORT)
    yield folder
    if not kept:
        (folder / "disk").unlink()


@pytest.fixture(scope="module")
def console(folder: Path) -> Iterator[Console]:
    with boot(folder) as console:
        # The first login starts services.
        with console.as_user():
            pass
        yield console


def compare(console: Console, before: list[str]) -> list[str]:
    """Return the lines that have come or gone. A guardian and systemd get some time to clear up."""
    for _ in range(6):
        changed = sorted(line for line in set(before) ^ set(console.describe()) if not re.fullmatch(KEPT, line))
        if not changed:
            break
        time.sleep(10)
    return changed


def read_table(console: Console, path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(console.run(f"cat /home/user/tare/results/{path}").splitlines()))


def list_owners(console: Console, *paths: str) -> list[str]:
    return console.run(f"find {' '.join(paths)} -printf '%u\\n' | sort -u").split()


def kill_container(console: Console) -> str:
    """Kill the container of the machine's own Docker, and return the profile that it ran under."""
    profile = console.run("docker exec own /bin/busybox cat /proc/1/attr/current").strip()
    console.run("docker kill own && docker rm own")
    return profile


@pytest.fixture(scope="module")
def first_run(folder: Path, console: Console) -> dict[str, object]:
    """An ordinary user types the README's first command. There is no Nix, and Docker has not yet started."""
    if not (record := folder / "first-run.json").exists():
        before = console.describe()
        with console.as_user():
            began = time.monotonic()
            console.start(FIRST_RUN)
            offer = console.agree_to_sudo("needs root")
            shown = console.finish(status=None)
            seconds = round(time.monotonic() - began)
        outcome = {"offer": offer, "seconds": seconds, "shown": shown, "changed": compare(console, before)}
        outcome["owners"] = list_owners(console, "/home/user")
        outcome["measured"] = sorted({row["platform"] for row in read_table(console, "*/samples.csv")})
        outcome["problems"] = read_table(console, "*/problems.csv")
        console.run(f"systemctl start docker; {START_CONTAINER}")
        outcome["profile"] = kill_container(console)
        record.write_text(json.dumps(outcome, indent=1))
    return dict(json.loads(record.read_text()))


@pytest.fixture
def machine(console: Console, first_run: object) -> Iterator[Console]:
    """The machine after the first run, with no /nix, and with a container that must outlive the test."""
    console.run("rm -rf /nix /home/user/tare/results; systemctl start docker; docker rm --force own", None)
    console.run(START_CONTAINER)
    yield console
    assert kill_container(console) == "docker-default (enforce)"


def require_small_result(console: Console, owner: str) -> None:
    assert sorted(row["platform"] for row in read_table(console, "small/samples.csv")) == ["docker", "native"]
    console.run("test -s /home/user/tare/results/small/report.html")
    assert list_owners(console, "/home/user/tare/results") == [owner]


@needs_debian_mirror
def test_the_readmes_first_command_works_from_nothing_and_leaves_the_machine_as_it_was(first_run: dict) -> None:
    assert first_run["offer"] == "tare: this run needs root for podman, docker, nspawn."
    assert first_run["measured"] == ["docker", "native", "native:control", "nspawn", "podman", "podman:rootless"]
    assert first_run["problems"] == [] and "/report.html" in first_run["shown"]
    assert first_run["changed"] == []
    assert first_run["owners"] == ["user"]
    assert first_run["profile"] == "docker-default (enforce)"


@needs_debian_mirror
def test_where_user_namespaces_are_refused_sudo_makes_the_store(machine: Console) -> None:
    machine.run("sysctl kernel.unprivileged_userns_clone=0")
    before = machine.describe()
    with machine.as_user():
        machine.start("sudo -K; ./tare nix --version")
        machine.agree_to_sudo("refuses user namespaces")
        machine.finish()
        machine.run(f"cp -a --reflink {PRIVATE}/nix/. /nix")
        machine.start(f"sudo -K; time {SMALL_RUN} sysbench-cpu")
        assert machine.agree_to_sudo("needs root") == "tare: this run needs root for docker."
        assert "tare: building" in machine.finish()
    assert compare(machine, before) == []
    machine.run("sysctl kernel.unprivileged_userns_clone=1")
    require_small_result(machine, "user")
    assert list_owners(machine, "/nix") == ["user"]


@needs_debian_mirror
def test_after_kill_9_under_sudo_the_modules_go_at_once_and_the_rest_with_the_next_command(machine: Console) -> None:
    machine.run(
        f"cp -a --reflink {PRIVATE}/nix /nix; mkdir -p /root/.cache; systemctl stop docker.socket docker containerd"
    )
    machine.run("nft flush ruleset; ip link delete docker0; modprobe -r veth bridge overlay", None)
    before = machine.describe()
    assert "module veth" not in before
    # Root builds with the user's Nix, in the user's store.
    machine.run(f"cd /home/user/tare; {SMALL_RUN} ping >/root/.cache/log 2>&1 </dev/null &")
    is_up = "grep -q '^:.*docker-default' /sys/kernel/security/apparmor/profiles && test -d /sys/module/veth"
    machine.run(f"while kill -0 $! && ! {{ {is_up}; }}; do sleep 2; done; kill -9 $! || ! cat /root/.cache/log")
    machine.run("wait; until [ ! -e /run/tare-modules.json ]; do sleep 1; done")
    # The daemon of the store's owner ends by itself too, but not in the same instant.
    machine.run("for _ in $(seq 10); do ls -d /tmp/tare-nix.* || break; sleep 1; done")
    left = set(before) ^ set(machine.describe())
    assert left and all(re.match(rf"{KEPT}|(profile|file) .*tare-\w{{8}}", line) for line in left), left
    machine.run("./tare list >/dev/null")
    assert compare(machine, before) == []
    assert list_owners(machine, "/nix") == ["user"]
    machine.run("systemctl start docker; docker start own")


@needs_debian_mirror
def test_root_with_no_apt_and_no_sudo_gets_a_nix_of_tares_own(machine: Console) -> None:
    machine.run(f"cp -a --reflink {PRIVATE}/nix /nix; chown -hR root:root /nix; rm -rf /root/.local/share/tare")
    programs = "usr/bin/apt* usr/bin/dpkg* usr/bin/sudo usr/lib/apt usr/share/keyrings"
    machine.run(f"cd /; tar --remove-files -cf /root/removed.tar {programs}; hash -r")
    try:
        before = machine.describe()
        shown = machine.run(f"cd /home/user/tare; time TARE_PUBLIC_MIRRORS={find_mirror()} {SMALL_RUN} sysbench-memory")
        assert "Tare unpacks its own" in shown and "tare: building" in shown
        assert compare(machine, before) == []
    finally:
        machine.run("tar -xf /root/removed.tar -C /")
    require_small_result(machine, "root")
