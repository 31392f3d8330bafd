"""The user's own workload, once its bytes are pinned. instruments/workloads/default.nix builds from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tare_model.benchmark import Benchmark
from tare_model.container import Container
from tare_model.serialization import NOT_STORED, OMIT_IF_EMPTY, stored_as

# The image that a platform starts from, and that of a service's load generator.
MAIN_IMAGE, LOAD_IMAGE = "main", "load"


@dataclass(frozen=True, kw_only=True)
class PinnedImage:
    file: str
    digest: str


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

    # A line of shell. Tare's own HTTP load has a description here instead.
    load: str
    is_http: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # Each case gives that load its rate, as a parameter.
    takes_rate: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    warm_up: bool = field(default=True, metadata=stored_as("warmUp"))
    # The Debian packages that the user named for it, and the pins of its whole root.
    packages: list[str] = field(default_factory=list)
    pins: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class PinnedWorkload:
    # The name of the benchmark that it becomes: `command`, `service` or `application`.
    name: str
    definition: Benchmark
    # A line of shell, or nothing if the image's own command runs.
    command: str = ""
    # How long Tare's own load lasts, and whether Debian packages are added. Only the plan needs to know.
    load_seconds: float = field(default=0, compare=False, metadata=NOT_STORED)
    has_packages: bool = field(default=False, compare=False, metadata=NOT_STORED)
    # Lines of shell that are not timed: one that runs once, and one that runs before each run of the command.
    setup: str = field(default="", metadata=OMIT_IF_EMPTY)
    prepare: str = field(default="", metadata=OMIT_IF_EMPTY)
    # The names of --env. Their values may be secrets, and are only in its private files.
    variables: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # The commit of --revisions.
    revision: str = field(default="", metadata=OMIT_IF_EMPTY)
    service: ServiceLoad | None = field(default=None, metadata=OMIT_IF_EMPTY)
    parts: list[ContainerCommand] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    ready_within: float = field(default=60, metadata=stored_as("readyWithin"))
    compose: list[Container] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # The working folder, or nothing.
    folder: str = ""
    image: PinnedImage | None = None
    # The folders of its image that are bind mounts, and those of the machine that it has read-only.
    binds: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    machine_folders: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # Among the private folders, the index of its images' layers. Those also say how each command starts.
    files: str = field(default="", metadata=OMIT_IF_EMPTY)
    # The store paths of --with-nix.
    nix_paths: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # By Debian package, its `version`, `file` and `sha256`, and `essential` if it is installed before the others.
    # Then the date of the archive that has them.
    pins: dict[str, dict[str, str]] = field(default_factory=dict)
    snapshot: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    # By kind, such as `image`, a digest of the user's files that does not depend on where or when they were copied.
    contents: dict[str, str] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)


def describe_workloads(workloads: Mapping[str, PinnedWorkload]) -> str:
    """Return what they run, after their keys if that differs."""
    texts = {key: workload.definition.description for key, workload in workloads.items()}
    if len(set(texts.values())) > 1:
        return "; ".join(f"{key}: {text}" for key, text in texts.items())
    return next(iter(texts.values()), "")


@dataclass(frozen=True, kw_only=True)
class ImageLayers:
    """Tare's own layers of one image, as store paths. The user's come between them."""

    below: list[str]
    # The program that makes one more layer below the user's, by installing packages.
    installer: str | None = None
    above: list[str]


@dataclass(frozen=True, kw_only=True)
class WorkloadImages:
    """What a manifest says of a workload's images."""

    # instruments/workloads/images.sh
    program: str
    images: dict[str, ImageLayers]
    # It runs --setup in the image /state/setup, and adds what has changed to that as a layer.
    setup: list[str] = field(default_factory=list)
    compose: list[Container] = field(default_factory=list)
    # instruments/workloads/machine-folders.sh, and the empty folder that it mounts them below.
    mount_machine: str = field(default="", metadata=stored_as("mountMachine"))
    machine_place: str = field(default="", metadata=stored_as("machinePlace"))
    # These come from the request, so that another project needs no build.
    binds: list[str] = field(default_factory=list)
    machine_folders: list[str] = field(default_factory=list)

    @property
    def inside_platforms(self) -> list[str]:
        return [name for name in self.images if name != LOAD_IMAGE]
