"""An engine's definition, as Nix gives it. docs/reference/definitions.md describes each field."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from tare_model.commands import Command, expand
from tare_model.errors import UsageError, require_known
from tare_model.gpus import ALL, GPUS
from tare_model.mechanism import DEFAULT
from tare_model.parameter import Effect, Parameter
from tare_model.requirement import Need, Requirement
from tare_model.run_options import OF_CONTAINERS, OF_GVISOR
from tare_model.serialization import NOT_STORED, stored_as

# A guest gets this share of the memory of the machine around it, unless the user sets its size.
GUEST_MEMORY_PERCENT = 75


class Kind(StrEnum):
    # It shares the kernel, and starts from the image.
    CONTAINER = "container"
    # A virtual machine that Tare boots.
    GUEST = "guest"
    # A virtual machine that someone else runs. The whole sandbox opens in it, over SSH.
    MANAGED = "managed"
    # It runs pods: on the user's cluster, outside the sandbox, or on a node that is one of its services.
    CLUSTER = "cluster"


@dataclass(frozen=True, kw_only=True)
class StockMechanism:
    """Something that an engine uses when its package sets it up, and that a machine may be unable to give."""

    # Regular expressions, by fact, that match where it is in use.
    facts: dict[str, str]
    # Settings, as KEY or KEY=VALUE, with which the user has chosen otherwise.
    unless: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Daemon:
    command: Command
    # The text that it prints once it is ready.
    ready: str


@dataclass(frozen=True)
class ClusterCommands:
    peer: Command
    address: Command
    undo: Command


@dataclass(frozen=True)
class KeeperCommands:
    start: Command
    undo: Command


@dataclass(frozen=True, kw_only=True)
class Engine:
    """The catalog's engines have their declarations alone. A manifest's also have their commands."""

    kind: Kind
    name: str = field(default="", metadata=NOT_STORED)
    description: str = ""
    requires: list[Requirement] = field(default_factory=list)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    # The values that its variant or the user gave to parameters.
    settings: dict[str, str] = field(default_factory=dict)
    remedy: str = ""
    seconds: float = 0
    emulated: bool = False
    nests: bool = False
    # It is no guest, and yet has a kernel of its own, so a tool in it cannot choose among the machine's CPUs.
    own_kernel: bool = field(default=False, metadata=stored_as("ownKernel"))
    connects: bool = True
    # The engine that its name stands for inside a virtual machine, if that is another.
    in_guest: str = field(default="", metadata=stored_as("inGuest"))
    cgroups: str = ""
    stock: dict[str, StockMechanism] = field(default_factory=dict)
    # It is the user's own, so its commands run on the machine itself and not in a sandbox.
    on_machine: bool = field(default=False, metadata=stored_as("onMachine"))
    eras: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    # It is false for an engine that Tare knows, and that this image or this run's manifest does not hold.
    installed: bool = field(default=True, metadata=NOT_STORED)

    state: str = ""
    enter: Command = field(default_factory=list)
    services: list[Daemon] = field(default_factory=list)
    load: list[Command] = field(default_factory=list)
    # These print facts that cannot be seen from inside, such as the runtime.
    inspect: list[Command] = field(default_factory=list)
    run: Command = field(default_factory=list)
    # It makes all of an application's containers in one call, and prints a name for each, to which `run` attaches.
    create: Command = field(default_factory=list)
    # Options for an instance in which benchmarks will run, as opposed to one whose start is timed.
    staying: Command = field(default_factory=list)
    # It removes what the engine has added outside the workspace.
    undo: Command = field(default_factory=list)
    # The name of the process that only attaches to an instance, and that a detached one would not have.
    client: str = ""
    # Its `run` takes the options of Docker's, and its program also has `network` and `logs`.
    oci_options: bool = field(default=False, metadata=stored_as("ociOptions"))
    device: str | None = None
    # The folder in which it looks for CDI's descriptions of devices, if it reads any.
    cdi: str = ""
    # The option that shows the folder $source at $target inside.
    volume: str | None = None
    read_only_volume: str | None = field(default=None, metadata=stored_as("readOnlyVolume"))
    # The options that let the peer reach a server on $port. With none, the server's own address can be reached.
    publish: Command = field(default_factory=list)
    keeps_writes: bool = field(default=False, metadata=stored_as("keepsWrites"))
    cluster: ClusterCommands | None = None
    keeper: KeeperCommands | None = None

    @property
    def is_virtual_machine(self) -> bool:
        return self.kind in (Kind.GUEST, Kind.MANAGED)

    @property
    def boots_kernel(self) -> bool:
        """Whether each launch starts a kernel of its own, as a guest and gVisor do."""
        return self.kind == Kind.GUEST or self.own_kernel

    @property
    def is_users_cluster(self) -> bool:
        return self.kind == Kind.CLUSTER and (bool(self.cluster) or self.needs(Need.SETTING))

    @property
    def enters_image(self) -> bool:
        """Whether a command in it has an image as its root. Only a manifest's engines can tell."""
        return bool(self.run) and not self.is_virtual_machine

    @property
    def effects(self) -> dict[str, Effect]:
        """By parameter, what its value does. A parameter with no default and no setting does nothing."""
        values = {name: self.settings.get(name, parameter.default) for name, parameter in self.parameters.items()}
        return {name: self.parameters[name].effect_of(value) for name, value in values.items() if value is not None}

    @property
    def requirements(self) -> list[Requirement]:
        """Its own requirements, after those that its settings add."""
        return [*(added for effect in self.effects.values() for added in effect.requires), *self.requires]

    @property
    def run_command(self) -> Command:
        return self.apply_settings(self.run)

    @property
    def has_quota(self) -> bool:
        return any(effect.quota for effect in self.effects.values())

    @property
    def has_gpus(self) -> bool:
        return self.settings.get(GPUS) == ALL

    @property
    def publishes(self) -> bool:
        return any(effect.publishes for effect in self.effects.values())

    def options_to_publish(self, ports: Iterable[int]) -> Command:
        options = [*self.publish, *(word for effect in self.effects.values() for word in effect.publish or [])]
        return [word.replace("$port", str(port)) for port in sorted(ports) for word in options]

    def apply_settings(self, command: Command) -> Command:
        effects = self.effects.values()
        command = expand(command, "$setup", (word for effect in effects for word in effect.setup))
        dropped = tuple(beginning for effect in effects for beginning in effect.drops)
        options = (option for effect in effects for option in effect.options if not option.startswith(dropped))
        return expand(command, "$options", options)

    def find_ineffective_setting(self, facts: Mapping[str, str]) -> str:
        """Return a setting that the facts from inside contradict, with what they show instead, or nothing."""
        for name, value in self.settings.items():
            for fact, pattern in self.effects[name].facts.items():
                if not re.fullmatch(pattern, seen := facts.get(fact, "unknown")):
                    return f"{name}={value} did not take effect: from inside, {fact.replace('_', ' ')} is {seen}"
        return ""

    def find_missing_mechanisms(self, facts: Mapping[str, str]) -> list[str]:
        """Return the stock mechanisms that it runs without, though the user did not choose that."""
        chosen = {*self.settings, *(f"{name}={value}" for name, value in self.settings.items())}
        return [
            name
            for name, mechanism in self.stock.items()
            if chosen.isdisjoint(mechanism.unless)
            if not all(re.fullmatch(pattern, facts.get(fact, "")) for fact, pattern in mechanism.facts.items())
        ]

    def needs(self, need: Need, name: str | None = None) -> bool:
        return any(required.need == need and name in (None, required.name) for required in self.requirements)

    @property
    def needs_own_boot(self) -> bool:
        """Whether it runs only on a machine that was booted for it, where native cannot run."""
        return self.needs(Need.HYPERVISOR)

    @property
    def can_borrow_native(self) -> bool:
        """Whether it may be compared with an earlier run's native, since it may be unable to take turns with it."""
        return self.needs_own_boot or self.kind == Kind.MANAGED

    def with_settings(self, settings: Mapping[str, str]) -> "Engine":
        """Return it as the user set it, or raise a UsageError that says what its parameters take."""
        for name, value in settings.items():
            if not self.parameters:
                raise UsageError(f"{self.name} has no parameters, so it cannot take {name}={value}")
            require_known(f"parameter of {self.name}", name, self.parameters)
            parameter = self.parameters[name]
            if value == DEFAULT:
                continue
            if parameter.values:
                require_known(f"value of {name}", value, parameter.values)
            elif not parameter.fits_pattern(value):
                example = f"{name}={parameter.example}"
                raise UsageError(f"{self.name} cannot take {name}={value}. {parameter.description}, as in {example}.")
        merged = {name: value for name, value in {**self.settings, **settings}.items() if value != DEFAULT}
        return replace(self, settings=merged) if settings else self


def complete_parameters(engine: Engine) -> dict[str, Parameter]:
    """Return its own, and then those that Docker's options allow. Of an option that is given twice, the last counts."""
    shared = OF_GVISOR if engine.own_kernel else OF_CONTAINERS if engine.parameters else {}
    # A container that is replaced leaves its volumes behind, and the user's own engine must stay as it was.
    left_out = {*engine.parameters, *(["volumes"] if engine.on_machine and "--replace" in engine.run else [])}
    return engine.parameters | {key: each for key, each in shared.items() if key not in left_out}


def name_engines(engines: Mapping[str, Engine]) -> dict[str, Engine]:
    """Give each engine the name that it is listed under, and all its parameters."""
    return {
        name: replace(each, name=name, parameters=complete_parameters(each) if each.oci_options else each.parameters)
        for name, each in engines.items()
    }
