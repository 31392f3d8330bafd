"""The namespaces that one launch lives in. When their first process dies, the kernel removes all that they held."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from tare_runner import far_lab
from tare_runner.cable import Cable
from tare_runner.channel import Broken, Channel, gist
from tare_runner.machine import is_root
from tare_runner.manifest import Command, Manifest
from tare_runner.needs import sizes
from tare_runner.workspace import Workspace

# From the range that RFC 2544 sets aside for benchmarks. No route leads out of the lab.
OWN_ADDRESS, PEER_ADDRESS = "198.18.0.1", "198.18.0.2"
START_LIMIT = 120


def first_child(pid: int) -> int:
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0])


class Privilege(StrEnum):
    ROOT = "root"
    USER_NAMESPACE = "user namespace"
    NONE = "no namespaces"


@dataclass(frozen=True)
class Lab:
    manifest: Manifest
    workspace: Workspace
    privilege: Privilege
    # Why there are no namespaces, if there are none.
    obstacle: str = ""
    # A cluster cannot be reached from inside namespaces, and makes its own for each pod.
    for_cluster: bool = False
    # The real link to the peer of the network tests. Without one, the peer is a namespace.
    cable: Cable | None = None
    # The command that opens the lab in a managed VM instead of here.
    far: Command | None = None
    # For each launch that is open, the process that made its namespaces.
    launchers: dict[Channel, int] = field(default_factory=dict)

    @classmethod
    def best(cls, manifest: Manifest, workspace: Workspace) -> "Lab":
        lab = cls(manifest, workspace, Privilege.ROOT if is_root() else Privilege.USER_NAMESPACE)
        try:
            with lab.open():
                return lab
        except Broken as error:
            workspace.stop_if_full(error.output)
            return cls(manifest, workspace, Privilege.NONE, gist(error.output) or error.cause)

    @property
    def isolated(self) -> bool:
        return self.privilege != Privilege.NONE and not self.for_cluster

    @property
    def working_path(self) -> str:
        return "/scratch/work" if self.privilege != Privilege.NONE else str(self.workspace.scratch / "work")

    @property
    def state_path(self) -> str:
        return "/state" if self.isolated else str(self.workspace.state)

    @property
    def values(self) -> dict[str, object]:
        """What a benchmark's command may name, beside its own parameters."""
        uid, gid = (0, 0) if self.privilege != Privilege.NONE else (os.geteuid(), os.getegid())
        return {"peer": self.cable.peer if self.cable else PEER_ADDRESS, "uid": uid, "gid": gid, **sizes()}

    def at_peer(self, command: Command) -> Command:
        return [self.manifest.data["lab"]["nsenter"], "--net=/run/netns/peer", *command]

    def command(self) -> Command:
        tools = self.manifest.data["lab"]
        # This is what cleans up after `kill -9`.
        tied = [tools["setpriv"], "--pdeathsig=KILL"]
        if not self.isolated:
            return [*tied, *self.manifest.agent]
        user = [] if self.privilege == Privilege.ROOT else [tools["unshare"], "--map-root-user"]
        private = [tools["unshare"], "--mount", "--net", "--pid", "--ipc", "--uts", "--cgroup", "--kill-child"]
        room = [tools["room"], tools["root"], str(self.workspace.state), str(self.workspace.scratch)]
        return [*user, *tied, *private, *room, *self.manifest.agent]

    def open(self) -> contextlib.AbstractContextManager[Channel]:
        if self.far:
            tied = [self.manifest.data["lab"]["setpriv"], "--pdeathsig=KILL"]
            return far_lab.reach([*tied, *self.far, *["cable"] * bool(self.cable)], START_LIMIT)
        return self.open_here()

    @contextlib.contextmanager
    def open_here(self) -> Iterator[Channel]:
        with subprocess.Popen(
            self.command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={"LC_ALL": "C"} | ({} if self.isolated else {"TMPDIR": self.state_path}),
            start_new_session=True,
        ) as process:
            try:
                assert process.stdin and process.stdout
                # So that an unprivileged engine can open /dev/stdout.
                os.fchmod(process.stdout.fileno(), 0o666)
                channel = Channel(process.stdin.fileno(), process.stdout.fileno())
                channel.expect("ready", START_LIMIT)
                if self.isolated:
                    wired = channel.job([self.manifest.data["lab"]["network"], OWN_ADDRESS, PEER_ADDRESS], START_LIMIT)
                    if wired.status:
                        raise Broken("the network could not be made", wired.output)
                    if self.cable:
                        tools = self.manifest.data["lab"]
                        self.cable.plug(tools["ip"], tools["nsenter"], first_child(process.pid))
                self.launchers[channel] = process.pid
                yield channel
            finally:
                for ended in [one for one, pid in self.launchers.items() if pid == process.pid]:
                    del self.launchers[ended]
                self.end(process)

    def proc(self, channel: Channel) -> str | None:
        """The launch's own /proc, which lists its processes and no others."""
        with contextlib.suppress(OSError, IndexError):
            if self.isolated and not self.far:
                return f"/proc/{first_child(self.launchers[channel])}/root/proc"
        return None

    def end(self, process: "subprocess.Popen[bytes]") -> None:
        with contextlib.suppress(OSError, IndexError, subprocess.TimeoutExpired):
            if self.isolated:
                # Its parent exits only once every process of the namespace has gone.
                os.kill(first_child(process.pid), signal.SIGKILL)
                process.wait(START_LIMIT)
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
