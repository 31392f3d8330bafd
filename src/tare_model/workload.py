"""The user's own workload, once its bytes are pinned. benchmarks/support/workloads/default.nix builds from this."""

from dataclasses import dataclass, field

from tare_model.benchmark import Benchmark
from tare_model.serialization import OMIT_IF_EMPTY, stored_as


@dataclass(frozen=True, kw_only=True)
class PinnedImage:
    file: str
    digest: str
    # Its files, in the store.
    tree: str


@dataclass(frozen=True, kw_only=True)
class ContainerCommand:
    """One process of an application."""

    name: str
    command: str
    # The text that it prints once it is ready.
    ready: str


@dataclass(frozen=True, kw_only=True)
class ServiceLoad:
    """The load generator of a service. The workload's own command is then the server."""

    # A line of shell.
    load: str
    warm_up: bool = field(default=True, metadata=stored_as("warmUp"))
    # The regular expression that finds each single latency, or nothing, and those that find failed requests.
    latencies: str = ""
    failures: list[str] = field(default_factory=list)
    # The Debian packages that the user named for it, and the pins of its whole root.
    packages: list[str] = field(default_factory=list)
    pins: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class PinnedWorkload:
    # The name of the benchmark that it becomes: `command`, `service` or `application`.
    name: str
    definition: Benchmark
    # A line of shell, or an image's own arguments.
    command: str | list[str] = ""
    # The regular expression of a lone --metric, or several by the names of their metrics.
    pattern: str | dict[str, str] | None = None
    service: ServiceLoad | None = field(default=None, metadata=OMIT_IF_EMPTY)
    parts: list[ContainerCommand] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    ready_within: float = field(default=60, metadata=stored_as("readyWithin"))
    environment: dict[str, str] = field(default_factory=dict)
    # The working folder, or nothing.
    folder: str = ""
    image: PinnedImage | None = None
    # The store path that holds the copies of the mounted folders.
    mounts: str | None = None
    # The store paths of --with-nix.
    nix_paths: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # The flags that ask for it again.
    flags: list[str] = field(default_factory=list)
    # By Debian package, its `version`, `file` and `sha256`; and the date of the archive that has them.
    pins: dict[str, dict[str, str]] = field(default_factory=dict)
    snapshot: str = ""
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def store_paths(self) -> list[str]:
        """The user's files. Nothing can rebuild these once they have left the store."""
        return [path for path in (self.mounts, self.image.tree if self.image else None, *self.nix_paths) if path]
