"""Debian 13 in QEMU, as a user might have it: systemd, AppArmor, Docker, sudo and btrfs. Tests type at its console."""

import contextlib
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from harness import CHECKOUT, LAB, call, copy_checkout, fetch, instantiate, realise
from own_store import PASSWORD, find_mirror
from terminal import Terminal, on_terminal

FILES = CHECKOUT / "checks/integration/debian-13"
PACKAGES = ["linux-image-cloud-amd64", "systemd-sysv", "libpam-systemd", "dbus", "udev", "kmod", "login", "btrfs-progs"]
PACKAGES += ["apparmor", "docker.io", "docker-cli", "nftables", "iproute2", "procps", "busybox-static"]
PACKAGES += ["sudo", "git", "curl", "xz-utils"]
# It is in QEMU's own network, and the only address that leads out of it.
FORWARD = "10.0.2.100"
PRIVATE = "/home/user/.local/share/tare"
PROMPT = r"\[\w+ ended (\d+)\] "
LIMIT = 3 * 3600


def build_parts() -> dict[str, str]:
    return dict(json.loads(Path(realise(f"import {FILES}/parts.nix {LAB}").stdout.strip()).read_text()))


def prebuild(root: Path) -> None:
    """Give the user the Nix and the store that `./tare run` would make, but built at this machine's speed."""
    manifest = f"let lab = {LAB}; in lab.hosts.x86.manifest {{ inherit (lab.studies.quick) benchmarks platforms; }}"
    derivations = [instantiate(expression) for expression in (f"{LAB}.commands.default", manifest)]
    for derivation in derivations:
        fetch(derivation)
    call("nix-store", "--realise", *derivations)
    paths = call("nix-store", "--query", "--requisites", "--include-outputs", *derivations).stdout.split()
    built = [path for path in paths if not path.endswith((".drv", ".deb"))]
    call("nix", "copy", "--no-check-sigs", "--to", f"{root}{PRIVATE}", *built)
    in_home = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /home && exec "$@"', root / "home"]
    call(*in_home, "sh", CHECKOUT / "nix/pkgs/setup/pinned-nix.sh", f"{PRIVATE}/nix-bin")
    call("chown", "-hR", "1000:1000", root / "home/user")


def install(folder: Path, is_prebuilt: bool) -> None:
    """Leave a disk, a kernel and an initrd in the folder."""
    parts, root, mirror = build_parts(), folder / "root", find_mirror()
    options = ["--mode=root", "--variant=apt", f"--include={','.join(PACKAGES)}", f"--keyring={parts['keyring']}"]
    options += [f"--customize-hook=upload {FILES}/configure.sh /tmp/configure.sh"]
    options += [f'--customize-hook=chroot "$1" sh /tmp/configure.sh {urlsplit(mirror).hostname} {FORWARD} {PASSWORD}']
    installer = ["perl", f"{parts['installer']}/usr/bin/mmdebstrap", *options]
    shutil.rmtree(root, ignore_errors=True)
    # Its mounts end with it.
    call("unshare", "--mount", *installer, "trixie", root, f"deb {mirror} trixie main")
    if is_prebuilt:
        prebuild(root)
    for name, pattern in {"kernel": "vmlinuz-*", "initrd": "initrd.img-*"}.items():
        shutil.copy(next((root / "boot").glob(pattern)), folder / name)
    call("truncate", "--size=0", folder / "new")
    call("truncate", "--size=24G", folder / "new")
    libraries = root / "usr/lib/x86_64-linux-gnu"
    own_mkfs = [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, root / "usr/sbin/mkfs.btrfs"]
    call(*own_mkfs, "--rootdir", root, folder / "new")
    shutil.rmtree(root)
    (folder / "new").rename(folder / "disk")


@dataclass
class Console:
    terminal: Terminal

    def start(self, line: str) -> None:
        self.terminal.type(f"{line}\n")

    def finish(self, status: int | None = 0) -> str:
        """Wait for the prompt, and return what was shown since the last thing that was expected."""
        start = self.terminal.position
        prompt = self.terminal.expect(PROMPT, LIMIT)
        shown = self.terminal.shown[start : prompt.start()]
        assert status is None or int(prompt[1]) == status, shown[-5000:]
        return shown

    def run(self, line: str, status: int | None = 0) -> str:
        self.start(line)
        return self.finish(status).partition("\n")[2]

    def agree_to_sudo(self, reason: str) -> str:
        """Answer the offer and any request for the password, and return the offer's first line."""
        offer = self.terminal.expect(rf"(tare: .*{reason}.*)\n.*\[Y/n] |{PROMPT}", LIMIT)
        assert offer[1], self.terminal.shown[-5000:]
        self.terminal.type("\n")
        self.terminal.answer("password for user: ", PASSWORD, LIMIT)
        return offer[1]

    @contextlib.contextmanager
    def as_user(self) -> Iterator[None]:
        self.run("su --login user")
        self.run("cd tare")
        yield
        self.run("exit 0")

    def describe(self) -> list[str]:
        return self.run("sh /home/user/tare/checks/integration/debian-13/describe.sh").splitlines()


def pack_checkout(folder: Path) -> Path:
    checkout = copy_checkout(folder / "tare")
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qnm copy"):
        call("git", *command.split(), cwd=checkout)
    call("tar", "-cf", folder / "checkout", "--owner=1000", "--group=1000", "-C", folder, "tare")
    shutil.rmtree(checkout)
    return folder / "checkout"


@contextlib.contextmanager
def boot(folder: Path) -> Iterator[Console]:
    """Boot the folder's disk with this checkout in the user's home. The disk keeps every change."""
    parts, mirror = build_parts(), urlsplit(find_mirror())
    port = mirror.port or 80
    command = [f"{parts['qemu']}/bin/qemu", "-nodefaults", "-display", "none", "-no-reboot", "-machine", "q35"]
    command += ["-accel", "tcg,tb-size=1024", "-smp", "1", "-m", "4096", "-device", "virtio-rng-pci"]
    command += ["-chardev", f"stdio,id=console,signal=off,logfile={folder}/console,logappend=on"]
    command += ["-serial", "chardev:console", "-kernel", f"{folder}/kernel", "-initrd", f"{folder}/initrd"]
    # On a busy machine, systemd would give up on the console.
    patience = f"systemd.default_device_timeout_sec={LIMIT} systemd.default_timeout_start_sec={LIMIT}"
    command += ["-append", f"root=/dev/vda rw console=ttyS0 panic=-1 quiet loglevel=1 mitigations=off {patience}"]
    forward = f"guestfwd=tcp:{FORWARD}:{port}-cmd:{parts['netcat']} {mirror.hostname} {port}"
    command += ["-netdev", f"user,id=card,restrict=on,ipv6=off,{forward}"]
    command += ["-device", "virtio-net-pci,netdev=card,romfile="]
    for disk in (folder / "disk", pack_checkout(folder)):
        command += ["-drive", f"if=virtio,format=raw,cache=unsafe,discard=unmap,file={disk}"]
    with on_terminal(*command) as terminal:
        console = Console(terminal)
        console.finish()
        try:
            console.run(
                "rm -rf /home/user/tare; tar -xf /dev/vdb -C /home/user; systemctl is-system-running --wait", None
            )
            yield console
        finally:
            terminal.type("\x03")
            console.run("sync", None)
