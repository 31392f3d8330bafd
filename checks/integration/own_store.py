"""A machine with a /nix and accounts of its own, in a namespace. It has no Nix until a test installs one."""

import functools
import os
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

from harness import CHECKOUT, LAB, SYSTEM, call, realise

ROOT, OWNER, OTHER = 0, 4201, 4202
PASSWORD = "open-sesame"
OLD_NIX, NEW_NIX = 'pkgs.set "archive-tools"', 'newer.set "nix"'
# It stands in for Tare's flake, whose command takes a minute to build. Its command is a script of the test's.
FLAKE = """{ outputs = _: { packages.%s.default = derivation {
  name = "tare"; system = "%s"; builder = "/bin/sh"; PATH = "/usr/bin:/bin";
  args = [ "-c" "install -D ${./nix/command} $out/bin/tare; grep CapEff /proc/self/status >$out/capabilities" ];
}; }; }"""


@functools.cache
def find_mirror() -> str:
    return "".join(call("sh", CHECKOUT / "nix/pkgs/mirrors.sh").stdout.split()[:1])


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
        for name in ("tare", "pyproject.toml"):
            shutil.copy(CHECKOUT / name, self.folder / "tare")
        (self.folder / "tare/flake.nix").write_text(FLAKE % (SYSTEM, SYSTEM))
        write_script(self.folder / "tare/nix/command", command)

    def refuse_user_namespaces(self) -> None:
        (self.folder / "refuses-user-namespaces").mkdir()

    def remove_apt(self) -> None:
        (self.folder / "bin/apt-get").unlink()
        self.hide("/usr/lib/apt", *map(str, Path("/usr/bin").glob("apt*")), *map(str, Path("/usr/bin").glob("dpkg*")))

    def hide(self, *paths: str) -> None:
        """A character device with the number 0 hides a file from an overlay."""
        for path in (self.folder / "layer" / path[1:] for path in paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            os.mknod(path, stat.S_IFCHR)

    def install_sudo(self) -> None:
        """Install the lock's sudo. It asks OWNER for PASSWORD, and gives each command a terminal of its own."""
        layer = self.folder / "layer"
        call("dpkg-deb", "-x", realise(f'{LAB}.pkgs.lock.pin "sudo"').stdout.strip(), layer)
        shutil.rmtree(layer / "etc")
        write_script(layer / "etc/check-password", f'[ "$(tr -d "\\0")" = {PASSWORD} ]')
        rules = ["auth required pam_exec.so expose_authtok quiet /etc/check-password", "auth required pam_permit.so"]
        rules += [f"{kind} required pam_permit.so" for kind in ("account", "session")]
        (layer / "etc/pam.d").mkdir()
        (layer / "etc/pam.d/sudo").write_text("".join(f"{rule}\n" for rule in rules))
        defaults = f'!fqdn, use_pty, timestampdir={self.folder}/stamps, !lecture, !syslog, env_keep="NIX_CONF_DIR"'
        (layer / "etc/sudoers").write_text(f"Defaults {defaults}\nuser{OWNER} ALL=(ALL) ALL\n")
        (layer / "etc/sudoers").chmod(0o440)

    def enter(self, uid: int) -> list[object]:
        private = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        return [
            *private,
            "sh",
            CHECKOUT / "checks/integration/own-store.sh",
            self.folder,
            uid,
            f"TARE_MIRROR={find_mirror()}",
        ]

    def call(self, uid: int, *command: object, status: int = 0) -> CompletedProcess[str]:
        return call(*self.enter(uid), *command, status=status)

    def tare(self, uid: int, *arguments: str, status: int = 0) -> CompletedProcess[str]:
        return self.call(uid, self.folder / "tare/tare", *arguments, status=status)

    def owners_in_store(self) -> set[int]:
        return set(map(int, call("find", self.folder / "nix", "-printf", "%U\n").stdout.split()))


def make_machine(scratch: Path) -> Machine:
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
