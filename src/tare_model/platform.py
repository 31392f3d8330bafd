"""A platform's name, such as `kvm:cpus=2+docker:volume@10`, and the rule for which engines stack."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tare_model.engine import Engine
from tare_model.errors import UsageError, require_known
from tare_model.requirement import Need
from tare_model.serialization import require_type


@dataclass(frozen=True)
class Layer:
    """One `engine[:variant][:key=value]...` of a name."""

    # The name that the engine is defined under, which includes its variant.
    engine: str
    settings: tuple[tuple[str, str], ...]

    @classmethod
    def parse(cls, text: str) -> "Layer":
        parts = text.split(":")
        pairs = (part.partition("=") for part in parts if "=" in part)
        return cls(":".join(part for part in parts if "=" not in part), tuple((key, value) for key, _, value in pairs))

    def __str__(self) -> str:
        return ":".join([self.engine, *(f"{key}={value}" for key, value in self.settings)])


@dataclass(frozen=True)
class NamedPlatform:
    """An engine with settings, which a study file has given a name. The name then serves as an engine's does."""

    engine: str
    settings: dict[str, str] = field(default_factory=dict)


def add_named_platforms(engines: Mapping[str, Engine], named: Mapping[str, NamedPlatform]) -> dict[str, Engine]:
    """Return the engines, and one more for each name whose engine is among them."""
    return dict(engines) | {
        name: replace(engines[each.engine].with_settings(each.settings), name=name)
        for name, each in named.items()
        if each.engine in engines
    }


class Platform(str):
    """A name that is parsed once. It is text, so it serves as a key and goes into tables as it is.

    Any text parses, since an imported table may call its platforms anything. `validate` checks a name that is to run.
    """

    @classmethod
    def from_json(cls, value: Any) -> "Platform":
        return cls(require_type(str, value))

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        """Its layers, outermost first. Native has none."""
        stack = str(self).partition("@")[0]
        return () if stack in ("native", "native:control") else tuple(map(Layer.parse, stack.split("+")))

    @property
    def is_native(self) -> bool:
        return not self.layers

    @property
    def engine_names(self) -> list[str]:
        return [layer.engine for layer in self.layers]

    @property
    def container_split(self) -> str:
        """Into how many containers it puts an application, or with no container engine, groups of processes."""
        return self.partition("@")[2] or "1"

    @property
    def outer_stacks(self) -> list["Platform"]:
        """The platforms that its inner layers run in: its first layer, its first two, and so on."""
        return [Platform("+".join(map(str, self.layers[:count]))) for count in range(1, len(self.layers))]

    def with_setting(self, place: int, key: str, value: str | None) -> "Platform":
        """Return it with that value in one layer's name, or with None, without that parameter."""
        layers = list(self.layers)
        settings = (dict(layers[place].settings) | {key: value}).items()
        layers[place] = replace(layers[place], settings=tuple((name, text) for name, text in settings if text))
        _, mark, split = self.partition("@")
        return Platform("+".join(map(str, layers)) + mark + split)

    def launched_names(self, engines: Mapping[str, Engine]) -> list[str]:
        """Return the names of the engines that start. Inside a guest, a name may stand for another engine."""
        names = self.engine_names
        return names[:1] + [engines[name].in_guest or name if name in engines else name for name in names[1:]]

    def is_known(self, engines: Mapping[str, Engine]) -> bool:
        return engines.keys() >= set(self.launched_names(engines))

    def stack(self, engines: Mapping[str, Engine]) -> list[Engine]:
        """Return its engines with their settings, outermost first."""
        layers = zip(self.launched_names(engines), self.layers, strict=True)
        return [engines[name].with_settings(dict(layer.settings)) for name, layer in layers]

    def without_names(self, named: Mapping[str, NamedPlatform]) -> "Platform":
        """Return a platform of the same engines, as Nix knows them."""
        if named.keys().isdisjoint(self.engine_names):
            return self
        return Platform("+".join(named[name].engine if name in named else name for name in self.engine_names))

    def validate(self, engines: Mapping[str, Engine]) -> None:
        """Raise a UsageError if the name is not one that these engines can run."""
        if self.startswith(f"{CONTROL}@"):
            raise UsageError(f"'{self}' cannot be split: the control must be the same as native. Use native@N")
        for layer in self.layers:
            if not layer.engine or layer.engine.isdigit():
                raise UsageError(
                    f"'{self}' names no engine. A comma separates platforms, and a colon parameters, as in "
                    "ENGINE:cpus=1:memory=1g. A value with a comma in it needs [platform.NAME] in a study file."
                )
            if layer.engine in (NATIVE, CONTROL) and layer.settings:
                raise UsageError(f"'{self}' sets a parameter of native, which has none")
            may_be_native = len(self.layers) == 1
            require_known("platform", layer.engine, [*engines, NATIVE, CONTROL] if may_be_native else engines)
            if len(dict(layer.settings)) < len(layer.settings):
                raise UsageError(f"'{self}' sets a parameter of {layer.engine} twice")
        stack = self.stack(engines)
        if "@" in self:
            self.validate_split(stack[-1] if stack else None)
        if stack and stack[-1].publishes and self.container_split != "1":
            raise UsageError(f"'{self}' cannot be split: only one container can publish the port")
        for outer, inner in itertools.pairwise(stack):
            if reason := why_not_stackable(outer, inner):
                raise UsageError(f"'{self}' cannot be stacked: {reason}")

    def validate_split(self, innermost: Engine | None) -> None:
        if not re.fullmatch(r"[1-9]\d*|many", self.partition("@")[2]):
            raise UsageError(f"'{self}' needs a number of containers, or `many`, after its @")
        if innermost and not innermost.connects:
            raise UsageError(f"'{self}' cannot be split: the containers of {innermost.name} cannot reach each other")


NATIVE = Platform("native")
# Native again. Its distance from native is the machine's noise.
CONTROL = Platform("native:control")


def why_not_stackable(outer: Engine, inner: Engine) -> str:
    """Return why one engine cannot run inside another, or nothing if it can."""
    if not outer.is_virtual_machine:
        return f"nothing runs inside the container engine {outer.name}"
    if inner.is_virtual_machine and not (inner.nests and outer.nests):
        return f"{inner.name} cannot boot from the disk of {outer.name}"
    # What the user names, such as a block device or a cluster, exists only on the machine itself.
    if inner.is_users_cluster or inner.on_machine or inner.needs(Need.SETTING):
        return f"{inner.name} must be outermost"
    return ""
