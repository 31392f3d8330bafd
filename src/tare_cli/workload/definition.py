"""A workload of the user's own, before its bytes are pinned, and the benchmark that it becomes."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from tare_cli.workload.compose import ComposeFile
from tare_cli.workload.compose_images import require_startable
from tare_cli.workload.dockerfile import Dockerfile, require_buildable
from tare_cli.workload.http import HttpLoad
from tare_cli.workload.named_images import ImageName, require_meant_as_name
from tare_cli.workload.toolchain import Toolchain
from tare_model.benchmark import SCALES, Application, Benchmark, Combine, Fixed, Metric, Patterns, PeerServer, Slices
from tare_model.errors import UsageError
from tare_model.workload import ContainerCommand, PinnedWorkload, ServiceLoad

# Nothing is known of a workload's length. The time limit is twenty times this.
ASSUMED_SECONDS = 30
COMMAND_SLICES = Slices(seconds=2, turns=50, fixed=Fixed.UNKNOWN)
# Each platform has its own of these top-level folders.
UNMOUNTABLE = ("dev", "nix", "proc", "run", "scratch", "sys")


def anchor_installable(name: str, folder: Path) -> str:
    """Return one that means the same in any folder, if it starts with a relative path."""
    path, mark, output = name.partition("#")
    is_relative = path.startswith(".") or (not mark and (folder / path).exists())
    return f"{os.path.abspath(folder / path)}{mark}{output}" if is_relative else name


@dataclass(frozen=True, kw_only=True)
class Workload:
    image: Path | ImageName | Dockerfile | None
    packages: list[str]
    mounts: list[Path]
    metrics: dict[str, Metric]
    # Those of the mounts that are bind mounts.
    binds: list[Path] = field(default_factory=list)
    # With this, the root is the machine's own programs.
    toolchain: Toolchain | None = None
    # Store paths and flake outputs.
    installables: list[str] = field(default_factory=list)
    command: str | None = None
    # The command as it was typed, before a sweep filled in each {KEY}.
    template: str | None = None
    setup: str = ""
    prepare: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    # One of the mounts is a Git repository, whose files are taken at this commit.
    repository: Path | None = None
    commit: str = ""
    patterns: Patterns = field(default_factory=Patterns)
    # With these, the command is a server.
    service: ServiceLoad | None = None
    port: int | None = None
    http: HttpLoad | None = None
    workdir: Path | None = None
    containers: list[ContainerCommand] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    ready_within: float = 60
    compose: ComposeFile | None = None

    def __post_init__(self) -> None:
        if self.image and self.packages:
            raise UsageError("Debian packages cannot be added to an image. Build them into it")
        if self.toolchain and (self.image or self.packages):
            raise UsageError("--from-machine has this machine's programs, so it takes no image and no --with")
        if odd := [folder for folder in self.binds if re.search("[:$]", str(folder))]:
            raise UsageError(f"{odd[0]} cannot be a bind mount, since its path has : or $. Rename it, or use --mount")
        for archive in self.compose.archives if self.compose else filter(None, [self.image]):
            if isinstance(archive, Path) and not archive.is_file():
                raise UsageError(f"{archive} is not a file. `podman save -o FILE IMAGE` makes one")
        for name in [*self.packages, *(self.service.packages if self.service else [])]:
            if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]", name):
                raise UsageError(f"'{name}' is not the name of a Debian package")
        for folder in self.mounts:
            if not folder.is_dir():
                raise UsageError(f"{folder} is not a folder")
            if folder == Path("/") or folder.parts[1] in UNMOUNTABLE:
                raise UsageError(f"{folder} cannot be mounted, since each platform has its own")
        for device in self.devices:
            if not re.fullmatch(r"/dev/[\w./-]+", device) or not Path(device).is_char_device():
                raise UsageError(f"{device} is not a character device of this machine")

    def require_possible(self, arch: str) -> None:
        """Refuse what depends on the machine that is measured."""
        if isinstance(self.image, ImageName):
            require_meant_as_name(self.image, arch)
        if isinstance(self.image, Dockerfile):
            require_buildable(self.image, arch)
        if self.compose:
            require_startable(self.compose, arch)

    @property
    def name(self) -> str:
        if self.service:
            return "service"
        return "application" if self.containers or self.compose else "command"

    @property
    def slices(self) -> Slices:
        # One run gives a printed percentile. If that is all there is, the time is better spent on more rounds.
        needs_one_run = all(metric.combine == Combine.PERCENTILE for metric in self.metrics.values())
        # Without a warm-up, the first load is what is measured. A second one would find the server warm.
        is_cold = self.service and not self.service.warm_up
        return replace(COMMAND_SLICES, turns=1) if needs_one_run or is_cold else COMMAND_SLICES

    @property
    def definition(self) -> Benchmark:
        """The benchmark as the catalog would have it."""
        command = self.template or self.command or "Its own command"
        description = ", ".join(container.name for container in self.containers) or command
        splits = ["1", str(len(self.containers)), "many"]
        if self.compose:
            description, splits = ", ".join(each.public.name for each in self.compose.services), ["1"]
        is_application = self.name == "application"
        return Benchmark(
            description=f"{description}, in {self.image.name}" if self.image else description,
            tool=self.name,
            metrics=self.metrics,
            scales={scale: {"seconds": ASSUMED_SECONDS, "metrics": list(self.metrics)} for scale in SCALES},
            slices=None if is_application else self.slices,
            patterns=None if is_application else self.patterns,
            peer=PeerServer() if self.service else None,
            port=self.port,
            application=Application(splits, self.devices) if is_application else None,
        )

    @property
    def outline(self) -> PinnedWorkload:
        """All of it that is known with nothing copied or fetched. That decides which platforms can run it."""
        return PinnedWorkload(
            name=self.name,
            definition=self.definition,
            command=self.command or "",
            load_seconds=self.http.length if self.http else 0,
            has_packages=bool(self.packages or (self.service and self.service.packages)),
            setup=self.setup,
            prepare=self.prepare,
            variables=list(self.environment),
            revision=self.commit,
            service=self.service,
            parts=self.containers,
            compose=[each.public for each in self.compose.services] if self.compose else [],
            devices=self.devices,
            ready_within=self.ready_within,
            folder=str(self.workdir or ""),
            binds=sorted({str(each) for each in self.binds if set(self.binds).isdisjoint(each.parents)}),
            machine_folders=list(map(str, self.toolchain.folders)) if self.toolchain else [],
        )
