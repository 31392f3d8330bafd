"""Another machine: what it is, and the copying of Tare's programs to it."""

import json
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tare_cli.backend import nix
from tare_cli.backend.manifests import manifest_argument
from tare_cli.ssh.link import Link
from tare_model.errors import TareError
from tare_model.machine import Capabilities, Machine
from tare_model.platform import Platform
from tare_model.request import Request
from tare_runner.machine.describe import derive_sizes
from tare_runner.private_files import find_files
from tare_runner.ticker import ticking

HOME = "/var/lib/tare"
# A dropped link costs at most about this many bytes of a copy.
BATCH_BYTES = 200 << 20


@dataclass(frozen=True)
class RemoteBuild:
    """What nix/lib/remote.nix built: the runner, board.sh and the manifest, for the other machine."""

    path: Path
    program: str
    script: str
    manifest: str
    # The names of the private folders with the files of the workloads and the neighbours.
    files: set[str]

    def command(self, *arguments: str) -> list[str]:
        return ["/bin/sh", f"{HOME}/store/{Path(self.script).name}", "enter", self.program, *arguments]


def build_remote(request: Request, platforms: Sequence[Platform], realtime_limit: bool | None = None) -> RemoteBuild:
    path = nix.build("lab.hosts.${given.host}.remote given", manifest_argument(request, platforms, realtime_limit))
    files = {each.files.partition("/")[0] for each in request.pinned}
    return RemoteBuild(path, files=files, **json.loads(path.read_text()))


def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def split_into_batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    for path in sizes:
        batch.append(path)
        if sum(sizes[member] for member in batch) >= BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


@dataclass(frozen=True, kw_only=True)
class Board:
    """A machine as `board.sh describe` tells of it."""

    link: Link
    machine: Machine
    # It is the same for two destinations that are one machine.
    identity: str
    has_systemd: bool
    has_realtime_limit: bool
    free_mib: int
    # The names of the store paths that it has from earlier runs.
    store: frozenset[str]

    @classmethod
    def reach(cls, link: Link) -> "Board":
        facts = dict(line.split("=", 1) for line in link.ask("describe").splitlines())
        memory_mib = int(facts["memory_kib"]) >> 10
        # Its caches are not known yet. These sizes serve only the estimates of a plan.
        sizes = derive_sizes(memory_mib, int(facts["cpus"]))
        machine = Machine(
            architecture=facts["architecture"],
            model=facts["model"],
            capabilities=Capabilities(
                memory_mib=memory_mib,
                free_memory_mib=int(facts["free_memory_kib"]) >> 10,
                sizes=sizes,
                hypervisor=facts["hypervisor"],
            ),
            destination=link.destination,
        )
        return cls(
            link=link,
            machine=machine,
            identity=facts["identity"],
            has_systemd=bool(facts["systemd"]),
            has_realtime_limit=bool(facts["realtime"]),
            free_mib=int(facts["free_kib"]) >> 10,
            store=frozenset(facts["store"].split()),
        )

    def require_systemd(self) -> None:
        if not self.has_systemd:
            raise TareError(
                f"{self.link.destination} does not run systemd, which a run with --ssh or --baseline needs there"
            )

    def install(self, build: RemoteBuild) -> None:
        """Copy the store paths, and the workload's files, that the machine does not have from earlier runs."""
        closure = nix.query_store("--requisites", build.path)
        sizes = dict(zip(closure, map(int, nix.query_store("--size", *closure)), strict=True))
        for folder in map(find_files, build.files):
            sizes[str(folder)] = sum(file.stat().st_size for file in folder.iterdir())
        sizes = {path: size for path, size in sizes.items() if Path(path).name not in self.store}
        total_mib = sum(sizes.values()) >> 20
        if total_mib * 1.1 > self.free_mib:
            raise TareError(
                f"{self.link.destination}: this run's programs take {total_mib} MiB, and {HOME} has "
                f"{self.free_mib} MiB free. While no run is going, {HOME}/store may be removed."
            )
        sent = 0
        for batch in split_into_batches(sizes):
            self.link.say(f"copying {total_mib} MiB, {sent >> 20} done" if sent else f"copying {total_mib} MiB")
            with ticking("copying"), self.link.send_tar("receive") as archive:
                for path in batch:
                    archive.add(path, Path(path).name, filter=owned_by_root)
            sent += sum(sizes[path] for path in batch)
