"""A machine's GPUs, and what a benchmark does with one."""

from dataclasses import dataclass, field
from enum import StrEnum

from tare_model.serialization import stored_as

# The parameter, and the value with which a platform gets the GPUs.
GPUS, ALL = "gpus", "all"


class GpuUse(StrEnum):
    # It needs NVIDIA's driver.
    CUDA = "cuda"
    # It draws on a GPU in a run that gives some platform one, and in software otherwise.
    OPENGL = "opengl"


@dataclass(frozen=True, kw_only=True)
class Gpus:
    # The paths of their device files, and of their driver's libraries.
    devices: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    # The PCI addresses of those that are bound to vfio-pci, and of the devices that must go to a guest with them.
    passable: list[str] = field(default_factory=list)
    # A device file has a GPU's name, but belongs to no GPU's driver.
    is_mock: bool = False


@dataclass(frozen=True, kw_only=True)
class GpuTools:
    """instruments/gpu/default.nix describes these."""

    place: str = ""
    in_containers: str = field(default="", metadata=stored_as("inContainers"))
    mount_driver: str = field(default="", metadata=stored_as("mountDriver"))
    facts: str = ""
