"""What an engine, or one of its settings, needs of the machine."""

from dataclasses import dataclass
from enum import StrEnum


class Need(StrEnum):
    ROOT = "root"
    # The requirement's name is the path of a device that must open.
    DEVICE = "device"
    # Its name is that of a kernel module.
    MODULE = "module"
    # Its name is that of a setting which the user must give, such as `partition`.
    SETTING = "setting"
    # Its name is that of a hypervisor which the machine must be booted under, so native comes from another boot.
    HYPERVISOR = "hypervisor"
    # A small guest must boot. The outcome is remembered under the requirement's name.
    BOOT_TEST = "boot-test"
    # The run must have a cgroup of its own, in which engines can make theirs.
    CGROUPS = "cgroups"
    # Its name is that of a program which the user has installed.
    PROGRAM = "program"
    # Its name is that of a program which fetches the engine, on the machine that builds.
    DOWNLOAD = "download"
    # It cannot be met on this kind of host, or in this build.
    IMPOSSIBLE = "impossible"


@dataclass(frozen=True)
class Requirement:
    need: Need
    name: str = ""
    # What to say when it is not met. The usual cause for its need, and the engine's remedy, stand in for these.
    cause: str = ""
    remedy: str = ""
    # For a download, its place in the store. Once it is there, nothing needs fetching.
    gives: str = ""
