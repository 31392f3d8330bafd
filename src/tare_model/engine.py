"""An engine's definition, as Nix gives it. docs/reference/definitions.md describes each field."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from tare_model.commands import Command, expand, fill
from tare_model.errors import UsageError, require_known
from tare_model.serialization import NOT_STORED, decode_fields, require_type, stored_as

# A guest gets this share of the memory of the machine around it, unless the user sets its size.
GUEST_MEMORY_PERCENT = 75


class Kind(StrEnum):
    # It shares the kernel, and starts from the image.
    CONTAINER = "container"
    # A virtual machine that Tare boots.
    GUEST = "guest"
    # A virtual machine that someone else runs. The whole sandbox opens in it, over SSH.
    MANAGED = "managed"
    # It lives outside the sandbox, and makes its own namespaces.
    CLUSTER = "cluster"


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
    # It cannot be met on this kind of host, or in this build.
    IMPOSSIBLE = "impossible"


@dataclass(frozen=True)
class Requirement:
    need: Need
    name: str = ""
    # What to say when it is not met. The usual cause for its need, and the engine's remedy, stand in for these.
    cause: str = ""
    remedy: str = ""


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What a parameter's value does. In a parameter that takes a pattern, $value stands for the user's text."""

    # These go where the engine's `run` has $options.
    options: Command = field(default_factory=list)
    requires: list[Requirement] = field(default_factory=list)
    # Regular expressions, by fact. They must match what is seen from inside, or the setting has not taken effect.
    facts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Parameter(Effect):
    """It takes either one of its named `values`, or any text that matches its `pattern`."""

    description: str
    default: str | None = None
    values: dict[str, Effect] = field(default_factory=dict)
    pattern: str = ""
    example: str = ""

    def effect_of(self, value: str) -> Effect:
        if self.values:
            return self.values[value]
        facts = {name: pattern.replace("$value", re.escape(value)) for name, pattern in self.facts.items()}
        return Effect(options=fill(self.options, {"value": value}), requires=self.requires, facts=facts)


@dataclass(frozen=True)
class Service:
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
    connects: bool = True
    cgroups: str = ""
    eras: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    # It is false for an engine that Tare knows, and that this image or this run's manifest does not hold.
    installed: bool = field(default=True, metadata=NOT_STORED)

    state: str = ""
    enter: Command = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    load: list[Command] = field(default_factory=list)
    run: Command = field(default_factory=list)
    device: str | None = None
    keeps_writes: bool = field(default=False, metadata=stored_as("keepsWrites"))
    cluster: ClusterCommands | None = None
    keeper: KeeperCommands | None = None

    @classmethod
    def from_json(cls, value: Any) -> "Engine":
        """Decode it. In a result folder of the first release, an engine has a flag for each kind instead of `kind`."""
        if "kind" not in require_type(dict, value):
            flagged = [kind for kind in (Kind.MANAGED, Kind.GUEST, Kind.CLUSTER) if value.get(kind)]
            value = value | {"kind": flagged[0] if flagged else Kind.CONTAINER}
        # The catalog says only whether there are commands for a cluster.
        if isinstance(value.get("cluster"), bool):
            value = value | {"cluster": None}
        return decode_fields(cls, value)

    @property
    def is_virtual_machine(self) -> bool:
        return self.kind in (Kind.GUEST, Kind.MANAGED)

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
        return expand(self.run, "$options", (option for effect in self.effects.values() for option in effect.options))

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
            if parameter.values:
                require_known(f"value of {name}", value, parameter.values)
            elif not re.fullmatch(parameter.pattern, value):
                example = f"{name}={parameter.example}"
                raise UsageError(f"{self.name} cannot take {name}={value}. {parameter.description}, as in {example}.")
        return replace(self, settings={**self.settings, **settings}) if settings else self


def name_engines(engines: Mapping[str, Engine]) -> dict[str, Engine]:
    """Give each engine the name that it is listed under."""
    return {name: replace(engine, name=name) for name, engine in engines.items()}
