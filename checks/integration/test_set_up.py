"""What ./tare does about the Nix and the store that it finds. Each machine has a /nix of its own, in a namespace."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

import pytest

from harness import CHECKOUT, LAB, SYSTEM, call, copy_checkout, needs_debian_mirror, needs_root, realise, slow, table

pytestmark = needs_root
ROOT, OWNER, OTHER = 0, 4201, 4202
OLD_NIX, NEW_NIX = 'pkgs.set "archive-tools"', 'newer.set "nix"'
# It stands in for Tare's flake, whose command takes a minute to build. Its command is a script of the test's.
FLAKE = """{ outputs = _: { packages.%s.default = derivation {
  name = "tare"; system = "%s"; builder = "/bin/sh"; PATH = "/usr/bin:/bin";
  args = [ "-c" "install -D ${./command} $out/bin/tare; grep CapEff /proc/self/status >$out/capabilities" ];
}; }; }"""


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@dataclass
class Machine:
    folder: Path

    def home(self, uid: int) -> Path:
        return self.folder / f"home-{uid}"

    def install_nix(self, programs: Path, owner: int, nix: str = OLD_NIX) -> None:
        """Make a single-user installation of a locked Nix."""
        tools = realise(f"{LAB}.{nix}").stdout.strip()
        (self.folder / "nix/var/nix/db").mkdir(parents=True)
        shutil.copytree(tools, self.folder / tools[1:], symlinks=True)
        for name in ("nix", "nix-store", "nix-instantiate"):
            write_script(programs / name, f'NIX_LIBEXEC_DIR={tools}/usr/libexec exec {tools}/bin/{name} "$@"')
        call("chown", "-R", f"{owner}:{owner}", self.folder / "nix", programs)

    def write_checkout(self, command: str = 'echo "started as $(id -u) with $*"') -> None:
        shutil.copytree(CHECKOUT / "nix/pkgs", self.folder / "tare/nix/pkgs", dirs_exist_ok=True)
        shutil.copy(CHECKOUT / "tare", self.folder / "tare")
        (self.folder / "tare/flake.nix").write_text(FLAKE % (SYSTEM, SYSTEM))
        write_script(self.folder / "tare/command", command)

    def refuse_user_namespaces(self) -> None:
        (self.folder / "refuses-user-namespaces").mkdir()

    def call(self, uid: int, *command: object, status: int = 0) -> CompletedProcess[str]:
        private = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        enter = ["sh", CHECKOUT / "checks/integration/own-store.sh", self.folder, uid]
        return call(*private, *enter, f"TARE_MIRROR={os.environ.get('TARE_MIRROR', '')}", *command, status=status)

    def tare(self, uid: int, *arguments: str, status: int = 0) -> CompletedProcess[str]:
        return self.call(uid, self.folder / "tare/tare", *arguments, status=status)

    def owners_in_store(self) -> set[int]:
        return set(map(int, call("find", self.folder / "nix", "-printf", "%U\n").stdout.split()))


@pytest.fixture
def machine(scratch: Path) -> Machine:
    machine = Machine(scratch)
    scratch.chmod(0o755)
    for name in ("nix", "tmp"):
        (scratch / name).mkdir()
    (scratch / "tmp").chmod(0o1777)
    for uid in (ROOT, OWNER, OTHER):
        machine.home(uid).mkdir(mode=0o700)
        os.chown(machine.home(uid), uid, uid)
    accounts = (f"user{uid}:x:{uid}:{uid}::{machine.home(uid)}:/bin/sh\n" for uid in (ROOT, OWNER, OTHER))
    (scratch / "passwd").write_text("".join(accounts))
    (scratch / "nix.conf").write_text("sandbox = false\nsubstituters =\n")
    # Nothing may be installed on the real machine.
    refuse = 'case " $* " in *" update "* | *" install "*) echo "apt was called" >&2; exit 1 ;; esac'
    write_script(scratch / "bin/apt-get", f'{refuse}\nexec /usr/bin/apt-get "$@"')
    return machine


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


def test_the_owners_daemon_ends_with_a_command_that_is_killed(machine: Machine) -> None:
    machine.install_nix(machine.home(OWNER) / ".nix-profile/bin", OWNER)
    machine.write_checkout("ls -d /tmp/tare-nix.*/socket; kill -KILL $$")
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
