"""Another machine: what it is, and the copying of a closure to it."""

import json
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tare_cli import nix
from tare_cli.catalog import Catalog
from tare_cli.remote.link import Link
from tare_cli.subject import Subject
from tare_model.errors import TareError
from tare_runner.manifest import Manifest
from tare_runner.plan import Request

HOME = "/var/lib/tare"
# What a dropped link can cost of a copy.
BATCH = 200 << 20


@dataclass(frozen=True)
class Outpost:
    """What lib/remote.nix built."""

    path: Path
    program: str
    script: str
    manifest: str

    def command(self, *words: str) -> list[str]:
        return ["/bin/sh", f"{HOME}/store/{Path(self.script).name}", "enter", self.program, *words]

    def read_manifest(self) -> Manifest:
        return Manifest.read(self.manifest)


def build(request: Request, platforms: list[str], realtime_limit: bool | None) -> Outpost:
    path = nix.build("lab.hosts.${given.host}.remote given", nix.choice(request, platforms, realtime_limit))
    return Outpost(path, **json.loads(path.read_text()))


def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    for path in sizes:
        batch.append(path)
        if sum(map(sizes.__getitem__, batch)) >= BATCH:
            yield batch
            batch = []
    yield from [batch] * bool(batch)


@dataclass(frozen=True)
class Board:
    link: Link
    facts: dict[str, str]

    @classmethod
    def reach(cls, link: Link) -> "Board":
        return cls(link, dict(line.split("=", 1) for line in link.ask("describe").splitlines()))

    @property
    def realtime_limit(self) -> bool:
        return bool(self.facts["realtime"])

    def catalog(self, catalog: Catalog) -> Catalog:
        """The catalog as this machine sees it."""
        facts, name = self.facts, self.link.destination
        memory, xen = int(facts["memory_kib"]) >> 10, facts["hypervisor"] == "xen"
        seen = replace(catalog, machine=Subject(facts["architecture"], facts["model"], memory, True, xen, name))
        if not any(map(seen.fits, seen.hosts)):
            raise TareError(f"{name} runs a kernel for {facts['architecture']}. Tare needs 64-bit Linux on x86 or ARM.")
        return seen

    def require_systemd(self) -> None:
        if not self.facts["systemd"]:
            raise TareError(
                f"{self.link.destination} does not run systemd, which a run with --ssh or --baseline needs there"
            )

    def supply(self, outpost: Outpost, say: Callable[[str], None]) -> None:
        """Copies what the machine does not have from earlier runs."""
        held = set(self.facts["store"].split())
        closure = nix.output_of("nix-store", "--query", "--requisites", outpost.path).split()
        if not (lacking := [path for path in closure if Path(path).name not in held]):
            return
        sizes = dict(
            zip(lacking, map(int, nix.output_of("nix-store", "--query", "--size", *lacking).split()), strict=True)
        )
        total, free = sum(sizes.values()) >> 20, int(self.facts["free_kib"]) >> 10
        if total * 1.1 > free:
            raise TareError(
                f"{self.link.destination}: this run's programs take {total} MiB, and {HOME} has {free} MiB free. "
                f"While no run is going, {HOME}/store may be removed."
            )
        sent = 0
        for batch in batches(sizes):
            say(f"copying {total} MiB" + f", {sent >> 20} done" * bool(sent))
            with self.link.sending("receive") as archive:
                for path in batch:
                    archive.add(path, Path(path).name, filter=as_root)
            sent += sum(map(sizes.__getitem__, batch))
