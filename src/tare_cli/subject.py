"""What planning must know of the machine that is measured, which need not be this one."""

import os
from dataclasses import dataclass

from tare_runner import machine


@dataclass(frozen=True)
class Subject:
    architecture: str
    model: str
    memory_mib: int
    root: bool
    under_xen: bool
    # What the user calls it, if it is reached over SSH.
    destination: str = ""

    @classmethod
    def here(cls) -> "Subject":
        under_xen = machine.is_dom0()
        return cls(os.uname().machine, machine.model(), machine.memory_mib(), machine.is_root(), under_xen)
