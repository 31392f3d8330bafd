"""The machines that take part in a run beside the one that started it."""

from dataclasses import dataclass, field

from tare_model.commands import Command
from tare_model.entries import Entry
from tare_model.machine import Machine
from tare_model.serialization import OMIT_IF_EMPTY


@dataclass(frozen=True, kw_only=True)
class Peer:
    """The second machine of the network tests."""

    destination: str
    # The SSH configuration file, if it is not the user's own.
    config: str | None = None
    # Its own address on the link that is measured.
    address: str = ""
    # Runs that share a network keep apart by this.
    subnet: int = 0


@dataclass(frozen=True, kw_only=True)
class ManagedVm:
    destination: str
    config: str | None = None
    # Unless the run takes place in the VM itself: what it is, and the command that opens a sandbox in it.
    machine: Machine | None = field(default=None, metadata=OMIT_IF_EMPTY)
    command: Command = field(default_factory=list, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """Native as an earlier run measured it, for platforms that cannot take turns with it."""

    machine: Machine
    folder: str = ""
    tuning: dict[str, str] | None = None
    started: str | None = None
    # The sizes that followed from its machine. This run takes them too, so that both do the same work.
    sizes: dict[str, int] = field(default_factory=dict)
    # Its plans, launches and samples.
    entries: list[Entry] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class OtherMachines:
    # What the user calls the measured machine, if the run was sent there over SSH.
    ssh: str | None = None
    peer: Peer | None = None
    vm: ManagedVm | None = None
    baseline: Baseline | None = None
