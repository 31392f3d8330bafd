"""The namespaces that one launch lives in. When their first process dies, the kernel removes all that they held."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from tare_model.commands import Command
from tare_model.gpus import Gpus
from tare_model.machine import Privilege
from tare_model.manifest import Manifest
from tare_runner.machine.cgroups import find_scope_command
from tare_runner.machine.describe import is_emulated, is_root, machine_sizes
from tare_runner.sandbox import ssh
from tare_runner.sandbox.channel import Channel, PlatformBroken, last_lines
from tare_runner.sandbox.gpus import GpuLoan
from tare_runner.sandbox.images import lay_out_images, measure_images
from tare_runner.sandbox.machine_link import MachineLink
from tare_runner.sandbox.macvlan import Macvlan
from tare_runner.sandbox.volumes import mount_machine
from tare_runner.sandbox.workspace import Workspace
from tare_runner.stops import read_running_clock

# These are from the range that RFC 2544 sets aside for benchmarks. No route leads out of the sandbox.
OWN_ADDRESS, PEER_ADDRESS = "198.18.0.1", "198.18.0.2"
START_LIMIT = 120


def first_child(pid: int) -> int:
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0])


@dataclass(frozen=True)
class Sandbox:
    """How to make such namespaces. Each `open` makes new ones."""

    # Whether the next command may depend on what the last one printed. It may not when they are recorded for later.
    IS_INTERACTIVE: ClassVar[bool] = True
    # Whether its agent's answers are real. They are not while a script is recorded.
    HAS_ANSWERS: ClassVar[bool] = True

    manifest: Manifest
    workspace: Workspace
    privilege: Privilege
    # Why there are no namespaces, if there are none.
    problem: str = ""
    # The start of a command line that gives a launch a cgroup of its own, if the machine can.
    scope: Command = field(default_factory=list)
    # A cluster and the user's own engine cannot be reached from inside namespaces, and make their own.
    on_machine: bool = False
    # With this, the launch is on the machine's own network, as the user's own engine is.
    machine_link: MachineLink | None = None
    # The real link to the peer of the network tests. Without one, the peer is a namespace.
    link: Macvlan | None = None
    # The command that opens the sandbox in a managed VM instead of here.
    remote: Command | None = None
    # The `files` of the workload whose images it has.
    files: str = ""
    # The machine's GPUs, in a run that uses them, and whether a tool that can draw without one is to draw on one.
    gpus: Gpus | None = None
    draws_on_gpu: bool = False
    sizes: dict[str, int] = field(default_factory=machine_sizes)
    emulated: bool = field(default_factory=is_emulated)
    # The launch only shows whether its platform can start, so a hang is not waited out.
    is_trial: bool = False
    # For each launch that is open, the process that made its namespaces.
    launchers: dict[Channel, int] = field(default_factory=dict)

    @classmethod
    def best(cls, manifest: Manifest, workspace: Workspace) -> "Sandbox":
        """Return the most private sandbox that really opens here."""
        sandbox = cls(manifest, workspace, Privilege.ROOT if is_root() else Privilege.USER_NAMESPACE)
        if scope := find_scope_command(is_root()):
            with contextlib.suppress(PlatformBroken), replace(sandbox, scope=scope).open():
                return replace(sandbox, scope=scope)
        try:
            with sandbox.open():
                return sandbox
        except PlatformBroken as error:
            workspace.stop_if_full()
            return cls(manifest, workspace, Privilege.NONE, last_lines(error.output) or error.cause)

    @property
    def isolated(self) -> bool:
        return self.privilege != Privilege.NONE and not self.on_machine

    @property
    def working_path(self) -> str:
        return "/scratch/work" if self.privilege != Privilege.NONE else str(self.workspace.scratch / "work")

    @property
    def state_path(self) -> str:
        return "/state" if self.isolated else str(self.workspace.state)

    @property
    def scratch_path(self) -> str:
        return "/scratch" if self.isolated else str(self.workspace.scratch)

    @property
    def own_address(self) -> str:
        if self.machine_link:
            return self.machine_link.own_address
        return OWN_ADDRESS if self.isolated else "127.0.0.1"

    @property
    def values(self) -> dict[str, object]:
        """What a benchmark's command may name, beside its own parameters."""
        uid, gid = (0, 0) if self.privilege != Privilege.NONE else (os.geteuid(), os.getegid())
        link = self.link or self.machine_link
        peer, renderer = link.peer_address if link else PEER_ADDRESS, "gpu" if self.draws_on_gpu else "software"
        return {"peer": peer, "uid": uid, "gid": gid, "renderer": renderer, **self.sizes}

    @property
    def gpu_loan(self) -> GpuLoan | None:
        return GpuLoan(self.gpus, self.manifest) if self.gpus and not self.remote else None

    @property
    def image_mib(self) -> int:
        """The space that each container engine takes for the image. A workload's is there twice for a while."""
        if self.manifest.workload_images:
            return 2 * measure_images(self.workspace) >> 20
        rootfs = self.manifest.paths.get("rootfs")
        return Path(rootfs).stat().st_size >> 20 if rootfs else 0

    def now(self) -> float:
        """Return the time in seconds, by the clock of the machine that the sandbox is on."""
        return read_running_clock()

    def at_peer(self, command: Command) -> Command:
        if self.machine_link:
            return [*self.dies_with_runner(), self.manifest.tools.nsenter, f"--net={self.state_path}/peer", *command]
        return [self.manifest.tools.nsenter, "--net=/run/netns/peer", *command]

    def dies_with_runner(self) -> Command:
        """Return the start of a command line that cleans up even after `kill -9`."""
        return [self.manifest.tools.setpriv, "--pdeathsig=KILL"]

    def command(self) -> Command:
        tools = self.manifest.tools
        if not self.isolated:
            return [*self.dies_with_runner(), *self.manifest.agent]
        as_root = [] if self.privilege == Privilege.ROOT else [tools.unshare, "--map-root-user"]
        cgroup = [*self.scope, "--", tools.delegate] if self.scope else [tools.unshare, "--cgroup"]
        network = [] if self.machine_link else ["--net"]
        private = [*cgroup, tools.unshare, "--mount", *network, "--pid", "--ipc", "--uts", "--kill-child"]
        machine = mount_machine(self.manifest.workload_images) + (self.gpu_loan.mount_driver if self.gpu_loan else [])
        new_root = [tools.enter_root, tools.root, str(self.workspace.state), str(self.workspace.scratch)]
        return [*as_root, *self.dies_with_runner(), *private, *machine, *new_root, *self.manifest.agent]

    def environment(self) -> dict[str, str]:
        # The user's own engine finds its daemon and its settings as it does in the user's shell.
        users = {**os.environ, "TARE_USER_PATH": os.environ.get("PATH", os.defpath)} if self.on_machine else {}
        state = {} if self.isolated else {"TMPDIR": self.state_path, "TARE_STATE": self.state_path}
        return users | {"LC_ALL": "C"} | state

    def open(self, purpose: str = "") -> contextlib.AbstractContextManager[Channel]:
        """Make the namespaces, with an agent in them. `purpose` tells one launch from another in a recording."""
        if self.remote:
            options = [self.workspace.path.name, "cable" if self.link else "", self.files]
            return ssh.reach_agent([*self.dies_with_runner(), *self.remote, *filter(None, options)], START_LIMIT)
        return self.open_here()

    @contextlib.contextmanager
    def open_here(self) -> Iterator[Channel]:
        with subprocess.Popen(
            self.command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=self.environment(),
            start_new_session=True,
        ) as process:
            assert process.stdin and process.stdout
            channel = Channel(process.stdin.fileno(), process.stdout.fileno())
            try:
                # An unprivileged engine must be able to open /dev/stdout.
                os.fchmod(process.stdout.fileno(), 0o666)
                self.wait_until_wired(channel)
                if self.files and self.manifest.workload_images and self.privilege != Privilege.NONE:
                    lay_out_images(self.manifest.workload_images, self.files, channel, self.workspace)
                if self.isolated and self.link:
                    self.link.attach(self.manifest.tools.ip, self.manifest.tools.nsenter, first_child(process.pid))
                self.launchers[channel] = process.pid
                yield channel
            finally:
                self.launchers.pop(channel, None)
                # With a pipe that a workload has filled, the launcher would wait to write its last words.
                process.stdout.close()
                self.kill(process)

    def wait_until_wired(self, channel: Channel) -> None:
        """Wait for the agent, and have it make the network to the peer."""
        channel.expect("ready", START_LIMIT)
        if link := self.machine_link:
            addresses = [link.card, link.own_address, link.peer_address, f"{self.state_path}/peer"]
            command = [*self.dies_with_runner(), self.manifest.tools.machine_link, *addresses]
            channel.serve(command, "linked", START_LIMIT).require_success("linking the machine to a peer")
        elif self.isolated:
            wired = channel.job([self.manifest.tools.network, OWN_ADDRESS, PEER_ADDRESS], START_LIMIT)
            if wired.status:
                raise PlatformBroken("the network could not be made", wired.output)

    def proc_folder(self, channel: Channel) -> str | None:
        """Return the launch's own /proc, which lists its processes and no others."""
        with contextlib.suppress(OSError, LookupError):
            if self.isolated and not self.remote:
                return f"/proc/{first_child(self.launchers[channel])}/root/proc"
        return None

    def kill(self, process: "subprocess.Popen[bytes]") -> None:
        with contextlib.suppress(OSError, IndexError, subprocess.TimeoutExpired):
            if self.isolated:
                # Its parent exits only once every process of the namespace has gone.
                os.kill(first_child(process.pid), signal.SIGKILL)
                process.wait(START_LIMIT)
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
