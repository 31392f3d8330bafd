"""Other machines for a test: real sshd in namespaces, or a host image in QEMU, on a network of the test's own."""

import contextlib
import json
import os
import socket
import subprocess
from pathlib import Path

from harness import CHECKOUT, HOST, LAB, build, call, descendants, realise, wait_for

ACCOUNTS = {
    "etc/passwd": "root:x:0:0::/root:/bin/sh\nsshd:x:100:65534::/run/sshd:/bin/false\n"
    "pi:x:1000:1000::/:/bin/sh\nvisitor:x:1001:1001::/:/bin/sh\n",
    "etc/group": "root:x:0:\nnogroup:x:65534:\n",
    "etc/shadow": "".join(f"{name}:*:1::::::\n" for name in ("root", "pi", "visitor")),
    "etc/sudoers": "Defaults !fqdn\npi ALL=(ALL) NOPASSWD: ALL\n",
    "etc/pam.d/sudo": "".join(f"{kind} required pam_permit.so\n" for kind in ("auth", "account", "session")),
    "etc/pam.d/other": "",
    "etc/ssh/sshd_config": "HostKey /etc/ssh/key\nAuthorizedKeysFile /etc/ssh/allowed\nStrictModes no\n"
    # As a chatty login script does.
    'ForceCommand echo welcome; eval "$SSH_ORIGINAL_COMMAND"\n',
}


def tool(expression):
    return Path(realise(expression).stdout.strip())


class Network:
    """Its bridge is the laptop's card. No route leads out."""

    def __init__(self, folder, stack):
        self.folder, self.stack, self.count = folder, stack, 1
        sets = ("ssh", "namespaces", "disks", f"qemu-${{{LAB}.pkgs.arch}}", "python-runner")
        path = [str(tool(f'{LAB}.pkgs.set "{name}"') / "bin") for name in sets]
        self.env = {"PATH": ":".join([*path[:1], os.environ["PATH"], *path[1:]])}
        self.holder = self.spawn("unshare", "--net", "sh", "-c", "echo; exec cat", inside=False)
        self.holder.stdout.readline()
        for line in (
            "link set lo up",
            "link add lan type bridge",
            "address add 198.51.100.1/24 dev lan",
            "link set lan up",
        ):
            self.call("ip", *line.split())
        # A filtering bridge makes the kernel skip the containers' NAT. The setting is this namespace's own.
        self.call("sh", "-c", "echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables", status=None)
        self.key, self.known, self.config = self.new_key("key"), folder / "known_hosts", folder / "config"
        self.known.touch()
        self.config.write_text(
            f"IdentityFile {self.key}\nUserKnownHostsFile {self.known}\nStrictHostKeyChecking yes\nBatchMode yes\n"
            # The default takes an emulated machine seconds.
            "KexAlgorithms curve25519-sha256\n"
        )

    def inside(self, *command):
        return ["nsenter", f"--net=/proc/{self.holder.pid}/ns/net", *map(str, command)]

    def call(self, *command, **options):
        return call(*self.inside(*command), env=self.env, **options)

    def spawn(self, *command, inside=True, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | options
        words = self.inside(*command) if inside else command
        process = self.stack.enter_context(subprocess.Popen(words, env=os.environ | self.env, text=True, **pipes))
        self.stack.callback(process.kill)
        return process

    def command(self, *arguments):
        return [CHECKOUT / "tare", *arguments, *["--ssh-config", self.config] * (arguments[0] == "run")]

    def tare(self, *arguments, **options):
        return self.call(*self.command(*arguments), **options)

    def new_key(self, name):
        self.call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / name)
        return self.folder / name

    def introduce(self, name, **settings):
        with self.config.open("a") as file:
            file.write(f"Host {name}\n" + "".join(f"  {key} {value}\n" for key, value in settings.items()))

    def ssh(self, name, line, *options, **more):
        return self.call("ssh", "-F", self.config, "-oConnectTimeout=60", *options, name, line, **more)


@contextlib.contextmanager
def network(folder):
    with contextlib.ExitStack() as stack:
        yield Network(folder, stack)


class Board:
    def __init__(self, lan, name):
        lan.count += 1
        self.lan, self.name, self.address, self.root = lan, name, f"198.51.100.{lan.count}", lan.folder / name
        call("cp", "-r", tool(f'{LAB}.pkgs.root "board" {LAB}.pkgs.sets.board'), self.root)
        call("chmod", "-R", "u+w", self.root)
        for path, text in (ACCOUNTS | {"etc/ssh/allowed": Path(f"{lan.key}.pub").read_text()}).items():
            (self.root / path).write_text(text)
        (self.root / "usr/bin/sudo").chmod(0o4755)
        lan.new_key(f"{name}/etc/ssh/key")
        with lan.known.open("a") as file:
            file.write(f"{self.address} {(self.root / 'etc/ssh/key.pub').read_text()}")
        lan.introduce(name, HostName=self.address, User="pi")
        private = ["unshare", "--mount", "--net", "--pid", "--uts", "--ipc", "--kill-child"]
        self.process = lan.spawn(
            *private, "sh", CHECKOUT / "checks/integration/board.sh", self.root, name, stderr=subprocess.DEVNULL
        )
        wait_for(
            lambda: any("sshd" in Path(f"/proc/{pid}/comm").read_text() for pid in descendants(self.process.pid)), 30
        )
        lan.call(
            "ip",
            "link",
            "add",
            name,
            "master",
            "lan",
            "up",
            "type",
            "veth",
            "peer",
            "name",
            "eth0",
            "netns",
            self.process.pid,
        )
        for line in (f"address add {self.address}/24 dev eth0", "link set eth0 up"):
            lan.call("nsenter", f"--net=/proc/{self.process.pid}/ns/net", "ip", *line.split())
        wait_for(lambda: lan.ssh(name, "true", status=None).returncode == 0, 30)

    def received(self):
        """Bytes over its link."""
        return json.loads(self.lan.call("ip", "-json", "-s", "link", "show", self.name).stdout)[0]["stats64"]["tx"][
            "bytes"
        ]

    def leftovers(self):
        """Beside the store, which is kept for the next run."""
        files = [*self.root.glob("var/tmp/*"), *self.root.glob("nix/store/*"), *self.root.glob("root/**/workspaces/*")]
        return files + descendants(self.process.pid)[2:]


class Emulated:
    """The flashable image. Its second card is cabled to the one other machine of the test."""

    def __init__(self, lan, name, number, settings="start_at_boot = false\n", host=HOST):
        self.host = host
        self.lan, self.name, self.number, self.disk = lan, name, number, lan.folder / f"{name}.img"
        self.cmdline = call(CHECKOUT / "tare", "nix", "eval", "--raw", f"{CHECKOUT}#image-{host}.cmdline").stdout
        call("cp", "--sparse=always", "--no-preserve=mode", build(f"image-{host}"), self.disk)
        os.truncate(self.disk, 6 << 30)
        file = lan.folder / "tare.toml"
        file.write_text(f'{settings}ssh_key = "{Path(f"{lan.key}.pub").read_text().strip()}"\n')
        card = [
            "env",
            f"GCONV_PATH={call('nix-instantiate', '--eval', '-E', f'{LAB}.pkgs.charsets').stdout.strip()[1:-1]}",
        ]
        lan.call(*card, "mcopy", "-o", "-i", f"{self.disk}@@4M", file, "::")
        lan.call(*card, "mcopy", "-n", "-i", f"{self.disk}@@4M", "::vmlinuz", "::initrd", lan.folder)
        lan.introduce(name, HostName="127.0.0.1", Port=2220 + number, User="root")
        self.power_on()

    def power_on(self):
        folder, other = self.lan.folder, 3 - self.number
        arch, machine = {
            "x86": ("amd64", "q35 -cpu qemu64,+aes,+ssse3,+sse4.1,+sse4.2,+rdrand"),
            "aarch64": ("arm64", "virt -cpu cortex-a72"),
        }[self.host]
        qemu = realise(f'{LAB}.pkgs.set "qemu-{arch}"').stdout.strip() + "/bin/qemu"
        options = f"""
            -nodefaults -no-user-config -display none -accel tcg -m 1536 -machine {machine}
            -kernel {folder}/vmlinuz -initrd {folder}/initrd -serial file:{folder}/{self.name}.log
            -drive if=virtio,format=raw,cache=unsafe,file={self.disk}
            -netdev user,id=lan,restrict=on,hostfwd=tcp:127.0.0.1:{2220 + self.number}-:22
            -device virtio-net-pci,netdev=lan,romfile=
            -netdev socket,id=wire,localaddr=127.0.0.1:{3330 + self.number},udp=127.0.0.1:{3330 + other}
            -device virtio-net-pci,netdev=wire,mac=02:00:00:00:01:0{self.number},romfile=
            -monitor unix:{folder}/{self.name}.monitor,server=on,wait=off
        """
        self.process = self.lan.spawn(qemu, *options.split(), "-append", f"{self.cmdline} tare.emulated")

    def power_off(self):
        """What it had not written to its disk is lost."""
        self.process.kill()
        self.process.wait()

    def await_ssh(self):
        first = "-oStrictHostKeyChecking=accept-new"
        wait_for(lambda: self.lan.ssh(self.name, "true", first, status=None).returncode == 0, 900, 2)

    def ssh(self, line, **options):
        return self.lan.ssh(self.name, line, **options).stdout

    def set_link(self, state):
        with socket.socket(socket.AF_UNIX) as monitor:
            monitor.connect(f"{self.lan.folder}/{self.name}.monitor")
            monitor.sendall(f"set_link lan {state}\n".encode())
            answer = b""
            while answer.count(b"(qemu)") < 2:
                answer += monitor.recv(4096)
