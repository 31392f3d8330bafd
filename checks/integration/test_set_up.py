"""What ./tare does about the Nix and the store that it finds."""

import os
import shutil
from pathlib import Path

import pytest

from harness import copy_checkout, needs_debian_mirror, needs_root, slow, table
from own_store import NEW_NIX, OLD_NIX, OTHER, OWNER, ROOT, Machine, make_machine, write_script

pytestmark = needs_root


@pytest.fixture
def machine(scratch: Path) -> Machine:
    return make_machine(scratch)


@pytest.mark.parametrize(
    ("programs", "nix"),
    [
        (".nix-profile/bin", OLD_NIX),
        (".local/share/tare/nix-bin/bin", OLD_NIX),
        pytest.param(".local/state/nix/profile/bin", NEW_NIX, marks=slow),
    ],
)
def test_root_finds_a_single_users_nix_and_builds_as_that_user(machine: Machine, programs: str, nix: str) -> None:
    machine.install_nix(machine.home(OWNER) / programs, OWNER, nix)
    # The command adds a file that only root can read, as Tare's does with its downloads.
    machine.write_checkout('echo own >"$HOME/file"; cat "$(nix-store --add "$HOME/file")"; id -u')
    assert machine.tare(ROOT).stdout == "own\n0\n"
    assert machine.owners_in_store() == {OWNER}
    (built,) = machine.folder.glob("nix/store/*-tare/capabilities")
    assert int(built.read_text().split()[1], 16) == 0
    assert list((machine.folder / "tmp").iterdir()) == []
    assert machine.tare(OWNER).stdout == f"own\n{OWNER}\n"


def test_roots_nix_commands_use_the_owners_daemon_too(machine: Machine) -> None:
    machine.install_nix(machine.home(OWNER) / ".nix-profile/bin", OWNER)
    machine.write_checkout()
    machine.tare(ROOT, "nix", "build", f"path:{machine.folder}/tare")
    assert os.readlink(machine.home(ROOT) / "result").startswith("/nix/store/")
    assert machine.tare(ROOT, "nix", "shell", f"path:{machine.folder}/tare", "--command", "id", "-u").stdout == "0\n"
    assert machine.owners_in_store() == {OWNER}


# The daemon gets one signal for each of the command's threads, as they end in turn.
@pytest.mark.parametrize("more_signals", [0, 5000])
def test_the_owners_daemon_ends_with_a_command_that_is_killed(machine: Machine, more_signals: int) -> None:
    machine.install_nix(machine.home(OWNER) / ".nix-profile/bin", OWNER)
    find = "daemon=$(grep -ls 'owners-daemon[.]sh' /proc/*/cmdline | cut -d / -f 3)"
    signal = f"for _ in $(seq {more_signals}); do kill $daemon 2>/dev/null; done"
    machine.write_checkout(f"ls -d /tmp/tare-nix.*/socket; {find}; {signal}; kill -KILL $$")
    wait = f'for _ in $(seq 100); do grep -qs "^Uid:.{OWNER}" /proc/*/status || exit 0; sleep 0.1; done; exit 1'
    assert machine.call(ROOT, "sh", "-c", f'"$0"; {wait}', machine.folder / "tare/tare").stdout.endswith("/socket\n")
    assert list((machine.folder / "tmp").iterdir()) == []


def test_without_user_namespaces_a_user_starts_what_root_has_built(machine: Machine) -> None:
    machine.install_nix(machine.folder / "bin", ROOT)
    machine.write_checkout()
    machine.refuse_user_namespaces()
    assert "nothing can be built. Run this once with sudo." in machine.tare(OTHER, "list", status=1).stderr
    machine.tare(ROOT)
    assert machine.tare(OTHER, "list").stdout == f"started as {OTHER} with list\n"
    assert machine.owners_in_store() == {ROOT}


def test_without_user_namespaces_a_user_builds_in_an_empty_nix_of_their_own(machine: Machine) -> None:
    machine.install_nix(machine.folder / "bin", OWNER)
    shutil.rmtree(machine.folder / "nix/var")
    machine.write_checkout()
    machine.refuse_user_namespaces()
    assert machine.tare(OWNER, "list").stdout == f"started as {OWNER} with list\n"


@needs_debian_mirror
@pytest.mark.parametrize("user", [ROOT, OWNER])
def test_with_no_nix_and_no_apt_the_locks_nix_is_fetched_and_builds(machine: Machine, user: int) -> None:
    machine.remove_apt()
    machine.write_checkout('nix --version; echo "${LD_LIBRARY_PATH:-no libraries}"')
    assert machine.tare(user).stdout == "nix (Nix) 2.8.0\nno libraries\n"
    assert "fetching" not in machine.tare(user).stderr


def test_a_nix_that_cannot_be_fetched_is_not_half_installed(machine: Machine) -> None:
    machine.remove_apt()
    machine.write_checkout()
    write_script(machine.folder / "bin/curl", "exit 7")
    assert "is on no mirror that could be reached" in machine.tare(OWNER, status=1).stderr
    assert list(machine.home(OWNER).iterdir()) == []


def test_outside_git_only_tares_own_files_reach_the_store(machine: Machine) -> None:
    machine.install_nix(machine.folder / "bin", ROOT)
    machine.write_checkout()
    checkout = (machine.folder / "tare").rename(machine.folder / "my tare #2")
    for name in ("results/run/journal.jsonl", "elsewhere/journal.jsonl", "image.tar", "nix/__pycache__/old.pyc"):
        write_script(checkout / name, "private")
    assert machine.call(ROOT, checkout / "tare", "list").stdout == "started as 0 with list\n"
    machine.call(ROOT, "env", "-C", checkout, "./tare", "nix", "build", "--no-link", ".#default")
    machine.call(ROOT, "env", "-C", checkout, "./tare", "nix", "flake", "check")
    (source,) = machine.folder.glob("nix/store/*-source")
    assert sorted(os.listdir(source)) == ["flake.nix", "nix", "pyproject.toml", "tare"]
    assert sorted(os.listdir(source / "nix")) == ["command", "pkgs"]


def test_a_32_bit_system_on_a_64_bit_kernel_is_refused_before_anything_is_installed(machine: Machine) -> None:
    machine.write_checkout()
    assert "apt was called" in machine.tare(ROOT, status=1).stderr
    write_script(machine.folder / "bin/getconf", "echo 32")
    said = machine.tare(ROOT, status=1).stderr
    assert "this system is 32-bit" in said and "apt was called" not in said
    # A 64-bit Nix needs nothing of the system.
    machine.install_nix(machine.folder / "bin", ROOT)
    assert machine.tare(ROOT, "list").stdout == "started as 0 with list\n"


@slow
@needs_debian_mirror
def test_root_measures_with_a_users_store_and_a_user_who_cannot_build_reads_the_result(machine: Machine) -> None:
    machine.install_nix(machine.folder / "bin", OWNER)
    copy_checkout(machine.folder / "tare")
    run = ["run", "--scale=smoke", "--rounds=1", "--platforms=native"]
    machine.tare(ROOT, *run, "--benchmarks=sysbench-cpu", f"--out={machine.folder}/result")
    assert len(table(machine.folder / "result/samples.csv")) == 1
    assert machine.owners_in_store() == {OWNER}

    machine.refuse_user_namespaces()
    machine.tare(OTHER, "report", f"{machine.folder}/result", "--out=again")
    assert (machine.home(OTHER) / "again/report.html").exists()
    assert "Run it with sudo." in machine.tare(OTHER, *run, "--benchmarks=fio", status=1).stderr
