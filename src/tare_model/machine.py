"""One actual computer: what a result folder records of it, and what it lets Tare do."""

from dataclasses import dataclass, field
from enum import StrEnum

from tare_model.gpus import Gpus
from tare_model.serialization import NOT_STORED, OMIT_IF_EMPTY

# Disk benchmarks would measure memory or a file server on these.
NOT_DISKS = ("tmpfs", "ramfs", "rootfs", "devtmpfs", "9p", "virtiofs")


class Privilege(StrEnum):
    ROOT = "root"
    USER_NAMESPACE = "user namespace"
    NONE = "no namespaces"


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    """What decides whether a platform can run. What could not be looked at, as over SSH, is taken to be in order."""

    is_root: bool = True
    # Why no namespaces can be made, or nothing.
    namespace_problem: str = ""
    # Why the run gets no cgroup in which engines can make theirs, or nothing.
    cgroup_problem: str = ""
    memory_mib: int = 0
    # How much of it a run can have without swapping, or 0 if that is not known.
    free_memory_mib: int = 0
    # Sizes in MiB that follow from the machine, and that a benchmark's parameter may name.
    sizes: dict[str, int] = field(default_factory=dict)
    # The hypervisor that this system is the control domain of, or nothing.
    hypervisor: str = ""
    # Why a guest here could not run an accelerated guest of its own, or nothing.
    nesting_problem: str = ""
    # By path, why a device cannot be opened.
    device_problems: dict[str, str] = field(default_factory=dict)
    missing_modules: list[str] = field(default_factory=list)
    missing_programs: list[str] = field(default_factory=list)
    # It is None where they were not looked for.
    gpus: Gpus | None = None
    # By name, why a boot test failed, or nothing if it passed. One that has not run is absent.
    boot_tests: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Machine:
    """Values from machines that differ in a stored field are never mixed. An imported table knows almost none."""

    id: str = ""
    model: str = ""
    architecture: str = ""
    cpu: str = ""
    cpus: int = 0
    memory_gib: float = 0
    kernel: str = ""
    virtual: bool = False
    emulated: bool = False
    dom0: bool = False
    scratch_filesystem: str = ""
    scratch_mount: str = ""
    privilege: Privilege | None = field(default=None, metadata=OMIT_IF_EMPTY)
    capabilities: Capabilities = field(default_factory=Capabilities, compare=False, metadata=NOT_STORED)
    # What the user calls it, if it is reached over SSH.
    destination: str = field(default="", compare=False, metadata=NOT_STORED)

    @property
    def scratch_is_disk(self) -> bool:
        return self.scratch_filesystem not in NOT_DISKS
